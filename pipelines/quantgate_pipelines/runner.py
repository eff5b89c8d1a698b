"""The process in which KFP's local runner executes the pipeline: `python -m ... PIPELINE PARAMETERS_FILE`."""

import json
import os
import shlex
import signal
import sys
import threading
from pathlib import Path

from kfp import local
from kfp.local import subprocess_task_handler

from quantgate_pipelines.pipeline import PIPELINES
from quantgate_pipelines.pods import Pods


def _use_this_python(full_command: list[str], new_executable: str) -> list[str]:
    """KFP's own replaces "python3" in the user's parameters too, and breaks on a path with a space."""
    launcher = f"{shlex.quote(new_executable)} -P -m kfp"
    first_argument = full_command.index("--executor_input")
    command = [part.replace("python3 -m kfp", launcher) for part in full_command[:first_argument]]
    return command + full_command[first_argument:]


def _stop_with_parent() -> None:
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def init_local(workspace: Path) -> None:
    os.environ["TMPDIR"] = str(workspace)
    subprocess_task_handler.replace_python_executable = _use_this_python
    local.init(
        local.SubprocessRunner(use_venv=False),
        pipeline_root=str(workspace / "outputs"),
        workspace_root=str(workspace / "workspace"),
    )


if __name__ == "__main__":
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    parameters = Path(sys.argv[2])
    init_local(parameters.parent)
    PIPELINES[sys.argv[1]](Pods(local=True))(**json.loads(parameters.read_bytes()))
