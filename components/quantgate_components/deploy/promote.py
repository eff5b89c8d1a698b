"""Roll a draft out, prove it, and only then append it to the log. If any of that fails, put back what was there."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from quantgate_components.deploy import preflight
from quantgate_components.deploy.answers import ask_pods
from quantgate_components.deploy.changes import SERVICE, Changes
from quantgate_components.deploy.cluster import Cluster
from quantgate_components.deploy.draft import Draft, superseded
from quantgate_components.deploy.lease import Lease, LeaseLostError
from quantgate_components.deploy.outcome import DeployOutcome
from quantgate_components.deploy.placement import Json
from quantgate_components.deploy.preflight import Say
from quantgate_components.deploy.resources import resources
from quantgate_components.deploy.rollout import Rollout, wait_for_rollout
from quantgate_components.deploy.settings import TIMEOUT
from quantgate_components.store.history import serves_the_same
from quantgate_components.store.records import Release
from quantgate_components.store.store import Store
from quantgate_runtime.errors import QuantgateError


def promote(store: Store, draft: Draft, say: Say, timeout: float = TIMEOUT, *, move: bool = False) -> DeployOutcome:
    """It is safe to repeat: a draft that is live already is checked again, and adds no release."""
    workload = draft.workload
    preflight.check_readable(store.root, workload.settings)
    cluster = Cluster.connect(workload.namespace)
    runtime = preflight.check_cluster(cluster, workload.settings, store.root, say)
    preflight.check_same_place(cluster, draft.live, move=move)
    preflight.check_placement(cluster, runtime, workload, say)
    # Naming the image keeps a change of the runtime from replacing pods unverified, and lets a rollback restore it.
    workload = dataclasses.replace(workload, image=workload.image or preflight.image_of(runtime["containers"]))
    wanted = resources(workload)
    with store.holding(workload.digest), Lease(cluster, store.name, draft.release.by, timeout, say) as lease:
        store.check_artifact(workload.digest)
        draft = _rebase(store, draft, _placed(draft.release, cluster, workload.image))
        changes = Changes(cluster, workload)
        preflight.check_existing(changes.before[SERVICE], workload)
        changes.check(wanted)
        try:
            rollout = wait_for_rollout(cluster, changes.start(wanted), timeout, say)
            outcome = conclude(store, cluster, lease, draft, rollout, say, lambda: changes.finish(wanted))
        except LeaseLostError:
            raise
        except BaseException as error:
            say("putting back what was there")
            lease.renew()
            undone = _undo(store, cluster, changes, draft.live, timeout, say)
            if isinstance(error, QuantgateError):
                raise QuantgateError(f"{error} {undone}") from None
            say(undone)
            raise
    return outcome.registered(store)


def conclude(
    store: Store,
    cluster: Cluster,
    lease: Lease,
    draft: Draft,
    rollout: Rollout,
    say: Say,
    when_proved: Callable[[], None] = lambda: None,
) -> DeployOutcome:
    """Ask the pods their known answers, and append the release."""
    release, live = _placed(draft.release, cluster, rollout.image), draft.live
    proved_before = live and live.deployment and (live.digest, live.deployment.image) == (release.digest, rollout.image)
    if not (rollout.pods or proved_before):
        raise QuantgateError("The service was unreachable: it has scaled to zero, so send it a request and repeat.")
    say("asking for the known answers")
    cpus = ask_pods(cluster, rollout.pods, store.name, release.digest, draft.manifest)
    lease.renew()
    when_proved()
    if live and serves_the_same(live, release):
        release = live
    elif not store.append(release):
        raise superseded(store, release.environment)
    with suppress(QuantgateError):  # The release stands, and all that this leaves is an artifact that is not pruned.
        store.drop_pending(release)
    found = {"url": rollout.url or None, "cpus": sorted(cpus)}
    return DeployOutcome.of(store.name, release, changed=release is not live).model_copy(update=found)


def _placed(release: Release, cluster: Cluster, image: str) -> Release:
    assert release.deployment
    place = {"image": image, "cluster": cluster.address, "namespace_uid": cluster.namespace_uid}
    return release.model_copy(
        update={"at": datetime.now(UTC), "deployment": release.deployment.model_copy(update=place)}
    )


def _rebase(store: Store, draft: Draft, placed: Release) -> Draft:
    """The log may have grown while we waited for the lease. That is harmless only if it released the same."""
    if store.head(placed.environment) < placed.number:
        return draft
    live = store.live(placed.environment)
    if not serves_the_same(live, placed):
        raise superseded(store, placed.environment)
    return dataclasses.replace(draft, live=live)


def _undo(store: Store, cluster: Cluster, changes: Changes, live: Release | None, timeout: float, say: Say) -> str:
    """Return a sentence on how things now stand."""
    try:
        released = _released(store, cluster, live)
        if released and changes.left_by_a_crash(released[0]):
            restored: Json | None = changes.start(released)
            changes.finish(released)
        else:
            restored = changes.undo()
    except QuantgateError as error:
        return f"It could not be undone, so repeat the command or deploy the live digest. {error}"
    if not restored:
        return "The new InferenceService was removed, and no release was added."
    try:
        wait_for_rollout(cluster, restored, timeout, say)
    except QuantgateError as error:
        return f"What was there before was put back, and is not healthy either. {error}"
    return "What was there before is serving again, and no release was added."


def _released(store: Store, cluster: Cluster, live: Release | None) -> list[Json] | None:
    """What the log says is here, if its artifact is still whole."""
    if live and live.deployment and live.deployment.namespace_uid == cluster.namespace_uid:
        with suppress(QuantgateError):
            return resources(Draft.of(store, live, None).workload)
    return None
