"""Run the pipeline on this machine, with KFP's local runner."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree
from typing import Any

from filelock import FileLock, Timeout

from quantgate_components import files
from quantgate_components.store.publish import RunOutcome
from quantgate_pipelines.events import Event
from quantgate_runtime.errors import InputError, QuantgateError


def run_locally(parameters: dict[str, Any], on_event: Callable[[Event], None]) -> RunOutcome:
    """KFP's runner is global and prints as it goes, so it gets a process of its own, and its log a file."""
    events: list[Event] = []
    with _workspace() as workspace:
        log_path = workspace / "pipeline.log"
        with log_path.open("w", encoding="utf-8") as log, _runner(parameters, workspace) as lines:
            for line in lines:
                log.write(line)
                if event := Event.parse(line):
                    events.append(event)
                    on_event(event)
        last = events[-1] if events else Event("prepare", "started")
        result = {key: value for event in events for key, value in (event.result or {}).items()}
        if last.result and (last.step == "deploy" or not (parameters["deploy"] and result["digest"])):
            return RunOutcome.model_validate(result)
        if last.status == 2:
            raise InputError(last.text)
        kept = log_path.move(files.cache_folder() / f"failed-{workspace.name}.log")
    if last.state == "failed":
        raise QuantgateError(f"{last.text}\nThe log is in {kept}")
    raise QuantgateError(f"The pipeline was killed at its {last.step} step, perhaps for memory. The log is in {kept}")


@contextmanager
def _runner(parameters: dict[str, Any], workspace: Path) -> Iterator[Iterator[str]]:
    (workspace / "parameters.json").write_text(json.dumps(parameters), encoding="utf-8")
    with subprocess.Popen(
        [sys.executable, "-P", "-u", "-m", "quantgate_pipelines.runner", workspace / "parameters.json"],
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
