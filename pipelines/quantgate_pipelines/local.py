"""Run a pipeline on this machine, with KFP's local runner."""

import json
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from shutil import rmtree
from typing import Any

from filelock import FileLock, Timeout

from quantgate_components import files
from quantgate_pipelines.events import Event, result_of
from quantgate_runtime.errors import QuantgateError

_POLL_SECONDS = 0.1


class LocalExecution:
    """KFP's runner is global and prints as it goes, so it gets a process of its own, and its log a file."""

    url = None

    def __init__(self, pipeline: str, parameters: Mapping[str, Any]) -> None:
        self._events: list[Event] = []
        with ExitStack() as stack:
            workspace = stack.enter_context(_workspace())
            self._log = workspace / "pipeline.log"
            (workspace / "parameters.json").write_text(json.dumps(parameters), encoding="utf-8")
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-u",
                    "-m",
                    "quantgate_pipelines.runner",
                    pipeline,
                    workspace / "parameters.json",
                ],
                # Closing its stdin stops it and every step, whether we cancel it or are killed.
                stdin=subprocess.PIPE,
                stdout=stack.enter_context(self._log.open("wb")),
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            stack.enter_context(self._process)
            self._lines = stack.enter_context(self._log.open("rb"))
            # A run outlives its handle, so only the interpreter's exit calls this by itself.
            self._close = weakref.finalize(LocalExecution, stack.pop_all().close)
        self._cancelled = False

    def has_ended(self, within: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(min(within, _POLL_SECONDS))
        return self._process.returncode is not None

    def events(self) -> list[Event]:
        while not self._lines.closed and (line := self._lines.readline()):
            if not line.endswith(b"\n"):  # The rest is still to be written.
                self._lines.seek(-len(line), 1)
                break
            if event := Event.parse(line.decode(errors="replace")):
                self._events.append(event)
        return self._events

    def result(self) -> dict[str, Any]:
        last = self._events[-1] if self._events else Event("prepare", "started")
        unexplained = not (last.final or last.status > 1)
        if unexplained and self._close.alive:
            self._log = self._log.move(files.cache_folder() / f"failed-{self._log.parent.name}.log")
        self._close()
        if not unexplained and (result := result_of(self._events)):
            return result
        if self._cancelled:
            raise QuantgateError("The run was cancelled.")
        cause = last.text if last.status else f"The pipeline was killed at its {last.step} step, perhaps for memory."
        raise QuantgateError(f"{cause}\nThe log is in {self._log}")

    def cancel(self) -> None:
        self.events()
        self._cancelled = True
        self._close()


@contextmanager
def _workspace() -> Iterator[Path]:
    """A folder for the run's working files. It also clears away those of runs that were killed."""
    root = files.cache_folder() / "work"
    root.mkdir(exist_ok=True)
    with FileLock(root.with_suffix(".lock")):
        for abandoned in root.iterdir():
            with suppress(Timeout, OSError), FileLock(abandoned / "in-use", blocking=False):
                rmtree(abandoned)
        workspace = Path(tempfile.mkdtemp(dir=root, prefix="run-"))
        in_use = FileLock(workspace / "in-use", thread_local=False)
        in_use.acquire()
    try:
        yield workspace
    finally:
        rmtree(workspace, ignore_errors=True)
        in_use.release()
