"""Run the pipeline on this machine, with KFP's local runner."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree

from filelock import FileLock, Timeout

from quantgate_components import files
from quantgate_components.request import Request
from quantgate_components.store.publish import RunOutcome
from quantgate_pipelines.events import Event
from quantgate_runtime.errors import InputError, QuantgateError


def run_locally(request: Request, on_event: Callable[[Event], None]) -> RunOutcome:
    """KFP's runner is global and prints as it goes, so it gets a process of its own, and its log a file."""
    events: list[Event] = []
    with _workspace() as workspace:
        log_path = workspace / "pipeline.log"
        with log_path.open("w", encoding="utf-8") as log, _runner(request, workspace) as lines:
            for line in lines:
                log.write(line)
                if event := Event.parse(line):
                    events.append(event)
                    on_event(event)
        last = events[-1] if events else Event("resolve", "started")
        if last.result:
            return RunOutcome.model_validate(last.result)
        if last.status == 2:
            raise InputError(last.text)
        kept = log_path.move(files.cache_folder() / f"failed-{workspace.name}.log")
    if last.state == "failed":
        raise QuantgateError(f"{last.text}\nThe log is in {kept}")
    raise QuantgateError(f"The pipeline was killed at its {last.step} step, perhaps for memory. The log is in {kept}")


@contextmanager
def _runner(request: Request, workspace: Path) -> Iterator[Iterator[str]]:
    files.save(request, workspace, "request.json")
    with subprocess.Popen(
        [sys.executable, "-P", "-u", "-m", "quantgate_pipelines.runner", workspace / "request.json"],
        # Closing its stdin stops it and every step, whether we leave the block or are killed.
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        assert process.stdout
        yield process.stdout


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
        in_use = FileLock(workspace / "in-use")
        in_use.acquire()
    try:
        yield workspace
    finally:
        rmtree(workspace, ignore_errors=True)
        in_use.release()
