"""The SDK. The command line is a thin layer over it."""

import getpass
import os
import socket
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import platformdirs
from pydantic import JsonValue

from quantgate_components.deploy.draft import Draft, draft_deploy, draft_rollback, superseded
from quantgate_components.deploy.outcome import DeployOutcome
from quantgate_components.deploy.placement import Json
from quantgate_components.deploy.resources import resources
from quantgate_components.deploy.settings import TIMEOUT, Destination
from quantgate_components.prepare import parse_parameters
from quantgate_components.report.report import REPORT_JSON, Report
from quantgate_components.store.location import Location
from quantgate_components.store.publish import RunOutcome
from quantgate_components.store.records import Release
from quantgate_components.store.store import LATEST, Store
from quantgate_pipelines.events import Event
from quantgate_runtime.artifact import Artifact
from quantgate_runtime.errors import InputError

type PathLike = str | os.PathLike[str]


class Client:
    """Runs the pipeline against one store. Bad input raises `InputError`; a refusal is an outcome."""

    def __init__(self, store: PathLike | None = None) -> None:
        chosen = store or os.environ.get("QUANTGATE_STORE") or platformdirs.user_data_path("quantgate")
        self.store = str(Location.parse(os.fspath(chosen)))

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
        thresholds: Mapping[str, float | str] | None = None,
        prompts: Mapping[str, str] | None = None,
        data: PathLike = "",
        calibration: PathLike = "",
        force: bool = False,
        deploy: bool = False,
        namespace: str = "",
        env: str = "",
        placement: str | None = None,
        deploy_settings: Mapping[str, JsonValue] | None = None,
        on_event: Callable[[Event], None] = lambda _: None,
    ) -> RunOutcome:
        from quantgate_pipelines.local import run_locally

        parameters = {
            "model": os.fspath(model),
            "store": self.store,
            "name": name,
            "revision": revision,
            "task": task,
            "recipes": recipes,
            "gguf": [os.fspath(file) for file in ([gguf] if isinstance(gguf, str | os.PathLike) else gguf)],
            "quality": quality,
            "thresholds": thresholds or {},
            "prompts": prompts or {},
            "data": _absolute(data),
            "calibration": _absolute(calibration),
            "force": force,
            "requested_by": _whoami(),
            "placement": placement or "",
            "deploy": deploy,
            "namespace": namespace,
            "env": env,
            "deploy_settings": dict(deploy_settings or {}),
        }
        request, _ = parse_parameters(parameters)
        parsed = {"recipes": ",".join(request.recipes), "thresholds": request.thresholds, "prompts": request.prompts}
        return run_locally(parameters | parsed, on_event)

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

    def deploy(
        self,
        name: str,
        *,
        namespace: str = "",
        env: str = "",
        from_env: str = "",
        digest: str = "",
        image: str = "",
        canary: int | None = None,
        timeout: float = TIMEOUT,
        move: bool = False,
        on_progress: Callable[[str], None] = lambda _: None,
        **settings: JsonValue,
    ) -> DeployOutcome:
        """Roll out, verify and release. `settings` are `DeploySettings`' fields, and change the environment's own."""
        from quantgate_components.deploy.promote import promote

        store, draft = self._draft(name, namespace, env, from_env, digest, image, canary, settings)
        return promote(store, draft, on_progress, timeout, move=move)

    def render(
        self,
        name: str,
        *,
        namespace: str = "",
        env: str = "",
        from_env: str = "",
        digest: str = "",
        image: str = "",
        canary: int | None = None,
        output: PathLike | None = None,
        **settings: JsonValue,
    ) -> list[Json]:
        """What `deploy` would apply. With `output`, also write it to that folder, for `verify` to conclude."""
        return _render(*self._draft(name, namespace, env, from_env, digest, image, canary, settings), output)

    def verify(
        self,
        name: str,
        *,
        namespace: str = "",
        env: str = "",
        timeout: float = TIMEOUT,
        move: bool = False,
        on_progress: Callable[[str], None] = lambda _: None,
    ) -> DeployOutcome:
        """Wait for a rollout that something else started, check its answers, and release it."""
        from quantgate_components.deploy.gitops import verify

        destination = Destination(namespace=namespace, environment=env)
        return verify(Store(self.store, name), destination, _whoami(), on_progress, timeout, move=move)

    def rollback(
        self,
        name: str,
        env: str = LATEST,
        *,
        to: int | None = None,
        timeout: float = TIMEOUT,
        on_progress: Callable[[str], None] = lambda _: None,
    ) -> DeployOutcome:
        """Go back to the release before the live one, or to release `to`, with its image and settings."""
        store = Store(self.store, name)
        release, live = draft_rollback(store, env, _whoami(), to)
        if release.deployment:
            from quantgate_components.deploy.promote import promote

            return promote(store, Draft.of(store, release, live), on_progress, timeout)
        store.check_artifact(release.digest)
        if not store.append(release):
            raise superseded(store, env)
        return DeployOutcome.of(name, release, changed=True)

    def render_rollback(
        self, name: str, env: str, *, to: int | None = None, output: PathLike | None = None
    ) -> list[Json]:
        """As `render`, for a rollback."""
        store = Store(self.store, name)
        release, live = draft_rollback(store, env, _whoami(), to)
        if not release.deployment:
            raise InputError(f"The environment {env} is not on a cluster, so it has no YAML: name one with --env.")
        return _render(store, Draft.of(store, release, live), output)

    def _draft(
        self,
        name: str,
        namespace: str,
        env: str,
        origin: str,
        digest: str,
        image: str,
        canary: int | None,
        settings: Mapping[str, JsonValue],
    ) -> tuple[Store, Draft]:
        store = Store(self.store, name)
        changes = {key: value for key, value in settings.items() if value is not None}
        destination = Destination(namespace=namespace, environment=env, changes=changes)
        return store, draft_deploy(
            store, destination, _whoami(), origin=origin, digest=digest, image=image, canary=canary
        )


def _render(store: Store, draft: Draft, output: PathLike | None) -> list[Json]:
    if output:
        from quantgate_components.deploy.gitops import write_out

        write_out(store, draft, Path(output))
    return resources(draft.workload)


def _absolute(location: PathLike) -> str:
    return str(Path(location).expanduser().absolute()) if location else ""


def _whoami() -> str:
    if named := os.environ.get("QUANTGATE_USER"):
        return named
    try:
        return f"{getpass.getuser()}@{socket.gethostname()}"
    except OSError:  # A container may run as a user that has no name.
        return f"uid-{os.getuid()}@{socket.gethostname()}"
