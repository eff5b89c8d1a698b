"""Decide from the store alone what a deploy or a rollback would release."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from quantgate_components.deploy.settings import DeploySettings, Destination
from quantgate_components.deploy.workload import Workload
from quantgate_components.store.history import rollback_target, withdrawal
from quantgate_components.store.records import Deployment, Release
from quantgate_components.store.store import LATEST, Store
from quantgate_runtime.artifact import Manifest
from quantgate_runtime.errors import InputError, NotFoundError, QuantgateError, RefusedError


@dataclass(frozen=True)
class Site:
    """A destination with its defaults filled in."""

    environment: str
    namespace: str
    settings: DeploySettings
    releases: list[Release]

    @classmethod
    def of(cls, store: Store, destination: Destination) -> Self:
        namespace = destination.namespace
        environment = destination.environment or (namespace := namespace or _default_namespace())
        if environment == LATEST:
            raise InputError(f"The environment {LATEST} is where runs are released: name another with --env.")
        releases = store.releases(environment)
        live = releases[-1].deployment if releases else None
        settings = (live.settings if live else DeploySettings()).changed(destination.changes)
        return cls(environment, namespace or (live.namespace if live else _default_namespace()), settings, releases)


@dataclass(frozen=True)
class Draft:
    """A release that is not yet in the log."""

    release: Release
    manifest: Manifest
    workload: Workload
    live: Release | None

    @classmethod
    def of(cls, store: Store, release: Release, live: Release | None) -> Self:
        deployment = release.deployment
        assert deployment
        manifest = store.check_artifact(release.digest)
        if not (sizing := store.run(release.run).sizing):
            raise InputError(f"The run that built {release.digest:.12} measured no memory: run it again with --force.")
        workload = Workload(
            *(store.name, store.root, release.digest, manifest.settings, sizing, deployment.settings),
            *(deployment.namespace, release.environment, deployment.image, deployment.canary),
        )
        return cls(release, manifest, workload, live)


def draft_deploy(
    store: Store,
    destination: Destination,
    by: str,
    *,
    origin: str = "",
    digest: str = "",
    image: str = "",
    canary: int | None = None,
    reindex: bool = False,
) -> Draft:
    site = Site.of(store, destination)
    if origin and digest:
        raise InputError("Give --from or --digest, not both.")
    if canary is not None and not 0 < canary < 100:
        raise InputError(f"--canary is {canary}: give a percentage from 1 to 99.")
    if canary and site.settings.mode != "knative":
        raise InputError("In Standard mode KServe would ignore --canary and send it all traffic: use --mode knative.")
    if image and not re.fullmatch(r"\w[\w./:@-]*", image):
        raise InputError(f"{image!r} is not the name of an image.")
    chosen = find_release(store, digest) if digest else store.live(origin or LATEST)
    if not digest and (rollback := withdrawal(site.releases, chosen.digest, chosen.source)):
        raise InputError(
            f"Release {rollback.number} of {site.environment} rolled this model back: to bring it back, pass "
            f"--digest {chosen.digest:.12}."
        )
    deployment = Deployment(namespace=site.namespace, settings=site.settings, image=image, canary=canary)
    head = len(site.releases) if destination.head is None else destination.head
    changes = {"origin": None if digest else chosen.environment, "deployment": deployment, "reindex": reindex}
    release = successor(chosen, site.environment, head, by).model_copy(update=changes)
    draft = Draft.of(store, release, site.releases[head - 1] if head else None)
    _check_mixing(store, site.releases[:head], release)
    return draft


def draft_rollback(
    store: Store, environment: str, by: str, number: int | None, *, reindex: bool
) -> tuple[Release, Release]:
    """Return the rollback and the release that it replaces."""
    live = store.live(environment)
    releases = store.releases(environment)[: live.number]
    target = rollback_target(releases, number)
    deployment = target.deployment
    if deployment and live.deployment:
        deployment = live.deployment.model_copy(
            update={"settings": deployment.settings, "image": deployment.image, "canary": None}
        )
    changes = {"restores": target.number, "deployment": deployment, "reindex": reindex}
    release = successor(target, environment, live.number, by).model_copy(update=changes)
    _check_mixing(store, releases, release)
    return release, live


def _check_mixing(store: Store, earlier: list[Release], release: Release) -> None:
    if not earlier or earlier[-1].digest == release.digest:
        return
    from quantgate_components.gate.mixing import mixing_with

    mixing, other = mixing_with(store, earlier, store.sample(release.run)) or (None, release)
    if mixing and mixing.problem:
        if release.deployment and release.deployment.canary:
            raise RefusedError(f"A canary would mix vectors that do not match ({mixing.problem}): leave --canary out.")
        if not release.reindex:
            raise RefusedError(mixing.refusal(other.number, other.environment))


def successor(chosen: Release, environment: str, head: int, by: str) -> Release:
    artifact = chosen.model_dump(include={"digest", "recipe", "source", "run"})
    return Release(number=head + 1, environment=environment, by=by, at=datetime.now(UTC), **artifact)


def find_release(store: Store, digest: str) -> Release:
    """The newest release of an artifact, which may be named by the start of its digest."""
    prefix = digest.lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{8,64}", prefix):
        raise InputError(f"{digest!r} is not a digest: give at least 8 of its digits, from `quantgate history`.")
    found = {release.digest: release for release in store.releases(LATEST) if release.digest.startswith(prefix)}
    if not found:
        raise NotFoundError(f"No artifact of {store.name} that passed the gate has the digest {prefix:.12}.")
    if len(found) > 1:
        raise InputError(f"Several artifacts start with {prefix}: give more of the digest.")
    return found.popitem()[1]


def superseded(store: Store, environment: str) -> QuantgateError:
    live = store.live(environment)
    return QuantgateError(
        f"Release {live.number} of {environment}, by {live.by}, went live in the meantime and was left in place: "
        "repeat the command to replace it."
    )


def _default_namespace() -> str:
    from quantgate_components.deploy.cluster import default_namespace

    return default_namespace()
