"""The half of the SDK that works on releases, with no pipeline."""

import getpass
import json
import os
import socket
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs
from pydantic import JsonValue

from quantgate_components.deploy.draft import Draft, draft_deploy, draft_rollback, superseded
from quantgate_components.deploy.outcome import DeployOutcome
from quantgate_components.deploy.placement import Json
from quantgate_components.deploy.resources import resources
from quantgate_components.deploy.settings import TIMEOUT, Destination
from quantgate_components.prepare import cluster_store
from quantgate_components.report.report import Report
from quantgate_components.store.location import Location
from quantgate_components.store.prune import KEEP, Pruned, prune
from quantgate_components.store.records import Release
from quantgate_components.store.store import LATEST, Store
from quantgate_pipelines.connection import Connection
from quantgate_pipelines.run import Run
from quantgate_runtime.artifact import Artifact
from quantgate_runtime.errors import InputError

if TYPE_CHECKING:
    from quantgate_pipelines.kubeflow import Kubeflow

type PathLike = str | os.PathLike[str]


class ReleaseClient:
    def __init__(
        self,
        store: PathLike | None = None,
        *,
        host: str = "",
        profile: str = "",
        service_account: str = "",
        token: str = "",
        cookie: str = "",
        user: str = "",
    ) -> None:
        """With `host`, runs and rollouts happen in that Kubeflow. `profile` is your namespace in a multi-user one."""
        chosen = store or os.environ.get("QUANTGATE_STORE") or platformdirs.user_data_path("quantgate")
        self.store = str(Location.parse(os.fspath(chosen)))
        self.user = user or _whoami()
        token, cookie = token or os.getenv("QUANTGATE_KFP_TOKEN", ""), cookie or os.getenv("QUANTGATE_KFP_COOKIE", "")
        self._connection = Connection(host, profile, service_account, token.strip(), cookie.strip()) if host else None

    def report(self, name: str, run: str) -> Report:
        """The report of a run, by the `run` field of its outcome or release."""
        return Store(self.store, name).report(run)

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
        reindex: bool = False,
        on_progress: Callable[[str], None] = lambda _: None,
        **settings: JsonValue,
    ) -> DeployOutcome:
        """Roll out, verify and release. `settings` are `DeploySettings`' fields, and change the environment's own."""
        options = {"namespace": namespace, "env": env, "from_env": from_env, "digest": digest, "image": image}
        if self._connection:
            rest = {"canary": canary, "timeout": timeout, "move": move, "reindex": reindex}
            return self._in_kubeflow("deploy", name, options | rest | settings, on_progress)
        from quantgate_components.deploy.promote import promote

        return promote(*self._draft(name, canary, reindex, settings, **options), on_progress, timeout, move=move)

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
        reindex: bool = False,
        **settings: JsonValue,
    ) -> list[Json]:
        """What `deploy` would apply. With `output`, also write it to that folder, for `verify` to conclude."""
        return _render(*self._draft(name, canary, reindex, settings, namespace, env, from_env, digest, image), output)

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
        return verify(Store(self.store, name), destination, self.user, on_progress, timeout, move=move)

    def rollback(
        self,
        name: str,
        env: str = LATEST,
        *,
        to: int | None = None,
        reindex: bool = False,
        timeout: float = TIMEOUT,
        on_progress: Callable[[str], None] = lambda _: None,
    ) -> DeployOutcome:
        """Go back to the release before the live one, or to release `to`, with its image and settings."""
        store = Store(self.store, name)
        release, live = draft_rollback(store, env, self.user, to, reindex=reindex)
        if release.deployment and self._connection:
            options = {"env": env, "to": release.restores, "reindex": reindex, "timeout": timeout}
            return self._in_kubeflow("rollback", name, options, on_progress)
        if release.deployment:
            from quantgate_components.deploy.promote import promote

            return promote(store, Draft.of(store, release, live), on_progress, timeout)
        with store.holding(release.digest):
            store.check_artifact(release.digest)
            if not store.append(release):
                raise superseded(store, env)
        return DeployOutcome.of(name, release, changed=True).registered(store)

    def render_rollback(
        self, name: str, env: str, *, to: int | None = None, reindex: bool = False, output: PathLike | None = None
    ) -> list[Json]:
        """As `render`, for a rollback."""
        store = Store(self.store, name)
        release, live = draft_rollback(store, env, self.user, to, reindex=reindex)
        if not release.deployment:
            raise InputError(f"The environment {env} is not on a cluster, so it has no YAML: name one with --env.")
        return _render(store, Draft.of(store, release, live), output)

    def prune(self, name: str, *, keep: int = KEEP, dry_run: bool = False) -> Pruned:
        """Remove the artifacts that are not among the `keep` newest of any environment."""
        return prune(Store(self.store, name), keep, dry_run=dry_run)

    def _kubeflow(self) -> Kubeflow:
        from quantgate_pipelines.kubeflow import Kubeflow

        if not self._connection:
            raise InputError("Kubeflow keeps the schedules: name its API with --host.")
        kubeflow = Kubeflow(self._connection)
        _ = Location(
            cluster_store(self.store)
        ).folder  # A run's outcome is read from there, so a claim must be mounted.
        return kubeflow

    def _in_kubeflow(
        self, verb: str, name: str, options: Mapping[str, Any], on_progress: Callable[[str], None]
    ) -> DeployOutcome:
        parameters = {
            "verb": verb,
            "store": self.store,
            "name": Store(self.store, name).name,
            "requested_by": self.user,
        }
        run = Run(self._kubeflow().submit("release", parameters | {"options": json.dumps(options)}), lambda _: None)
        on_progress(f"Kubeflow is running it: {run.url}")
        return DeployOutcome.model_validate(run.result())

    def _draft(
        self,
        name: str,
        canary: int | None,
        reindex: bool,
        settings: Mapping[str, JsonValue],
        namespace: str,
        env: str,
        from_env: str,
        digest: str,
        image: str,
    ) -> tuple[Store, Draft]:
        store = Store(self.store, name)
        changes = {key: value for key, value in settings.items() if value is not None}
        destination = Destination(namespace=namespace, environment=env, changes=changes)
        return store, draft_deploy(
            store, destination, self.user, origin=from_env, digest=digest, image=image, canary=canary, reindex=reindex
        )


def _render(store: Store, draft: Draft, output: PathLike | None) -> list[Json]:
    if output:
        from quantgate_components.deploy.gitops import write_out

        write_out(store, draft, Path(output))
    return resources(draft.workload)


def _whoami() -> str:
    if named := os.environ.get("QUANTGATE_USER"):
        return named
    try:
        return f"{getpass.getuser()}@{socket.gethostname()}"
    except OSError:  # A container may run as a user that has no name.
        return f"uid-{os.getuid()}@{socket.gethostname()}"
