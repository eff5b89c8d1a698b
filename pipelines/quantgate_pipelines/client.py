"""The SDK. The command line is a thin layer over it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import JsonValue

from quantgate_components.hub.origins import canonical
from quantgate_components.hub.snapshot import name_for
from quantgate_components.prepare import parse_parameters
from quantgate_components.retrain import CHANGEABLE, NONE, inherit
from quantgate_components.store.staging import local_paths, stage
from quantgate_components.store.store import Store
from quantgate_pipelines.local import LocalExecution
from quantgate_pipelines.releases import PathLike, ReleaseClient
from quantgate_pipelines.run import Execution, Listener, Run
from quantgate_runtime.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from quantgate_pipelines.schedules import Schedule


class Client(ReleaseClient):
    """Works on one store. Bad input raises `InputError`. A run that is refused is an outcome, and raises nothing."""

    def run(
        self,
        model: PathLike,
        *,
        name: str = "",
        revision: str = "",
        task: str = "",
        recipes: Sequence[str] = (),
        gguf: Sequence[PathLike] = (),
        quality: str = "strict",
        optimize: str = "throughput",
        thresholds: Mapping[str, float | str] | None = None,
        prompts: Mapping[str, str] | None = None,
        data: PathLike = "",
        calibration: PathLike = "",
        adapter: PathLike = "",
        train: PathLike = "",
        training: Mapping[str, float] | None = None,
        step_memory_gib: int = 0,
        force: bool = False,
        reindex: bool = False,
        deploy: bool = False,
        namespace: str = "",
        env: str = "",
        placement: str = "",
        deploy_settings: Mapping[str, JsonValue] | None = None,
        wait: bool = True,
        on_event: Listener = lambda _: None,
    ) -> Run:
        """Quantize a model, and release the fastest candidate that still answers like it."""
        parameters = self._parameters(locals())
        parameters["name"] = name or name_for(parameters["model"])
        request, _ = parse_parameters(parameters)
        parsed = {"recipes": ",".join(request.recipes), "thresholds": request.thresholds, "prompts": request.prompts}
        return self._start("run", parameters | parsed, wait, on_event)

    def retrain(
        self,
        name: str,
        *,
        model: PathLike = "",
        revision: str = "",
        data: PathLike = "",
        calibration: PathLike = "",
        adapter: PathLike = "",
        train: PathLike = "",
        force: bool = False,
        reindex: bool = False,
        deploy: bool = False,
        namespace: str = "",
        env: str = "",
        placement: str = "",
        wait: bool = True,
        on_event: Listener = lambda _: None,
    ) -> Run:
        """Repeat the live release's run on the newest source, with these changes. "none" drops a file or adapter."""
        parameters = self._parameters(locals())
        inherited = self._inherited(parameters)
        if self._connection:
            # The cluster needs what the live release read from this machine, too.
            paths = local_paths(inherited)
            parameters |= {key: inherited[key] for key in CHANGEABLE if inherited[key] in paths}
        return self._start("retrain", parameters, wait, on_event)

    def schedule(
        self,
        name: str,
        *,
        cron: str,
        model: str = "",
        data: str = "",
        calibration: str = "",
        adapter: str = "",
        train: str = "",
        deploy: bool = False,
        namespace: str = "",
        env: str = "",
        placement: str = "",
        webhook: str = "",
    ) -> Schedule:
        """Create or replace the model's recurring retrain. It takes the live release's parameters each time."""
        parameters = self._parameters(locals()) | {"requested_by": f"a schedule of {self.user}"}
        from quantgate_pipelines.schedules import kubeflow_cron, put_schedule
        from quantgate_pipelines.webhook import check_webhook

        cron, webhook = kubeflow_cron(parameters.pop("cron")), check_webhook(parameters.pop("webhook", ""))
        if paths := local_paths(self._inherited(parameters)):
            raise InputError(
                f"A schedule could not read {paths[0]}: give a URI in its place, or retrain once with --host."
            )
        return put_schedule(self._kubeflow(), cron, parameters | {"webhook": webhook})

    def schedules(self, name: str = "") -> list[Schedule]:
        from quantgate_pipelines.schedules import list_schedules

        return list_schedules(self._kubeflow(), self.store, name)

    def unschedule(self, name: str) -> None:
        if not (found := name and self.schedules(name)):
            raise NotFoundError(f"{name!r} has no schedule for the store {self.store}: see `schedule --list`.")
        for each in found:
            self._kubeflow().delete_recurring(each.id)

    def _parameters(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """A pipeline's parameters from a method's arguments. Paths become absolute, for a retrain to read."""
        given = {key: value for key, value in arguments.items() if value and key not in ("self", "wait", "on_event")}
        for key in given.keys() & {"model", "adapter", "data", "calibration", "train"}:
            if (text := os.fspath(given[key])) == NONE or "://" in text:
                given[key] = text
            else:
                given[key] = canonical(text)[0] if key in ("model", "adapter") else _absolute(text)
        if "gguf" in given:
            named = [given["gguf"]] if isinstance(given["gguf"], str | os.PathLike) else given["gguf"]
            given["gguf"] = [_absolute(each) if Path(each).expanduser().is_file() else str(each) for each in named]
        given |= {key: dict(given[key]) for key in given.keys() & {"training", "deploy_settings"}}
        required = {key: arguments[key] for key in ("model", "name", "cron") if key in arguments}
        return required | given | {"store": self.store, "requested_by": self.user}

    def _inherited(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        inherited = inherit(Store(self.store, parameters["name"]), parameters)
        parse_parameters({**parameters, **inherited})
        return inherited

    def _start(self, pipeline: str, parameters: Mapping[str, Any], wait: bool, on_event: Listener) -> Run:
        execution: Execution
        if self._connection:
            kubeflow = self._kubeflow()
            # With nothing to upload, a key that only reads the store is enough.
            store = Store.create(self.store, parameters["name"]) if local_paths(parameters) else None
            execution = kubeflow.submit(pipeline, stage(store, parameters) if store else parameters)
        else:
            execution = LocalExecution(pipeline, parameters)
        run = Run(execution, on_event)
        if wait:
            try:
                run.wait()
            finally:
                if not self._connection:
                    run.cancel()
        return run


def _absolute(path: PathLike) -> str:
    return str(Path(path).expanduser().absolute())
