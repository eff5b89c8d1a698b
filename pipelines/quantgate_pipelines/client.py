"""The SDK. The command line is a thin layer over it."""

import getpass
import os
import socket
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import platformdirs

from quantgate_components.deploy.service import inference_service
from quantgate_components.report.report import REPORT_JSON, Report
from quantgate_components.request import Request
from quantgate_components.store.publish import RunOutcome
from quantgate_components.store.records import Release
from quantgate_components.store.store import LATEST, Store, store_folder
from quantgate_pipelines.events import Event
from quantgate_runtime.artifact import Artifact

type Location = str | os.PathLike[str]


class Client:
    """Runs the pipeline against one store. Bad input raises `InputError`; a refusal is an outcome."""

    def __init__(self, store: Location | None = None) -> None:
        chosen = store or os.environ.get("QUANTGATE_STORE") or platformdirs.user_data_path("quantgate")
        self.store = str(store_folder(os.fspath(chosen)))

    def run(
        self,
        model: Location,
        *,
        name: str = "",
        revision: str = "",
        task: str = "",
        recipes: Sequence[str] = (),
        gguf: Sequence[Location] = (),
        quality: str = "strict",
        thresholds: Mapping[str, float | str] | None = None,
        prompts: Mapping[str, str] | None = None,
        data: Location = "",
        calibration: Location = "",
        force: bool = False,
        on_event: Callable[[Event], None] = lambda _: None,
    ) -> RunOutcome:
        from quantgate_pipelines.local import run_locally

        request = Request.parse(
            model=os.fspath(model),
            store=self.store,
            name=name,
            revision=revision,
            task=task,
            recipes=recipes,
            gguf=[os.fspath(file) for file in ([gguf] if isinstance(gguf, str | os.PathLike) else gguf)],
            quality=quality,
            thresholds=thresholds or {},
            prompts=prompts or {},
            data=_absolute(data),
            calibration=_absolute(calibration),
            force=force,
            requested_by=_whoami(),
        )
        return run_locally(request, on_event)

    def report(self, name: str, run: str) -> Report:
        """The report of a run, by the `run` field of its outcome or release."""
        return Store(self.store, name).read(Report, f"runs/{run}/{REPORT_JSON}")

    def history(self, name: str, env: str = LATEST) -> list[Release]:
        """Oldest first."""
        return Store(self.store, name).releases(env)

    def artifact(self, name: str, env: str = LATEST) -> Artifact:
        """The artifact that is live in an environment."""
        store = Store(self.store, name)
        return store.open_artifact(store.live(env).digest)

    def inference_service(
        self, name: str, *, namespace: str | None = None, pvc: str = "quantgate-store", cpus: int = 4
    ) -> dict[str, Any]:
        """The InferenceService for the live artifact, read from the claim that holds the store."""
        artifact = self.artifact(name)
        artifact.verify_files()
        uri = f"pvc://{pvc}/{name}/artifacts/{artifact.digest}/"
        return inference_service(name, artifact, uri, namespace, cpus)


def _absolute(location: Location) -> str:
    return str(Path(location).expanduser().absolute()) if location else ""


def _whoami() -> str:
    try:
        return f"{getpass.getuser()}@{socket.gethostname()}"
    except OSError:  # A container may run as a user that has no name.
        return f"uid-{os.getuid()}@{socket.gethostname()}"
