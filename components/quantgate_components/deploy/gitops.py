"""Write a draft out for Argo CD or Flux to apply, and record it once it has rolled out."""

import re
from pathlib import Path

from quantgate_components.deploy import preflight
from quantgate_components.deploy.changes import SERVICE
from quantgate_components.deploy.cluster import Cluster
from quantgate_components.deploy.draft import Draft, Site, find_release, successor
from quantgate_components.deploy.lease import Lease
from quantgate_components.deploy.outcome import DeployOutcome
from quantgate_components.deploy.placement import RUNTIMES, Json
from quantgate_components.deploy.preflight import Say
from quantgate_components.deploy.promote import conclude
from quantgate_components.deploy.resources import ENVIRONMENT, resources, to_yaml
from quantgate_components.deploy.rollout import wait_for_rollout
from quantgate_components.deploy.settings import TIMEOUT, Destination
from quantgate_components.store.records import Deployment, Release
from quantgate_components.store.store import Store
from quantgate_runtime.errors import InputError, NotFoundError


def write_out(store: Store, draft: Draft, folder: Path) -> Path:
    """One file, so that a resource that is no longer wanted leaves the repository too."""
    preflight.check_readable(store.root, draft.workload.settings)
    path, partial = folder / f"{store.name}.yaml", folder / f".{store.name}.partial"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        partial.write_text(to_yaml(resources(draft.workload)), encoding="utf-8")
        store.put_pending(draft.release)
        store.check_artifact(draft.release.digest)  # Only now is it safe from `prune`.
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}): pick another folder.") from None
    finally:
        if partial.is_file():
            partial.unlink()
    return path


def verify(
    store: Store, destination: Destination, by: str, say: Say, timeout: float = TIMEOUT, *, move: bool = False
) -> DeployOutcome:
    """It changes no resource, since whatever applied them would change them back."""
    site = Site.of(store, destination)
    cluster = Cluster.connect(site.namespace)
    preflight.check_access(cluster, preflight.TO_VERIFY)
    with Lease(cluster, store.name, by, timeout, say) as lease:
        site = Site.of(store, destination)
        live = site.releases[-1] if site.releases else None
        preflight.check_same_place(cluster, live, move=move)
        if not (service := cluster.get(SERVICE, store.name)):
            raise NotFoundError(
                f"{site.namespace} has no InferenceService {store.name}: apply it, or check --namespace."
            )
        if (owner := service["metadata"].get("labels", {}).get(ENVIRONMENT, site.environment)) != site.environment:
            raise InputError(f"The InferenceService belongs to the environment {owner}: pass --env {owner}.")
        draft = Draft.of(store, _as_applied(store, site, service, by), live)
        outcome = conclude(store, cluster, lease, draft, wait_for_rollout(cluster, service, timeout, say), say)
    return outcome.registered(store)


def _as_applied(store: Store, site: Site, service: Json, by: str) -> Release:
    predictor = service["spec"]["predictor"]
    model = predictor.get("model", {})
    if not (found := re.search(rf"/{store.name}/artifacts/([0-9a-f]{{64}})/?$", model.get("storageUri", ""))):
        raise InputError(f"The InferenceService's storageUri is not one of {store.name}'s artifacts in a store.")
    pending = store.pending(site.environment, found[1])
    earlier = next((each for each in reversed(site.releases) if each.digest == found[1]), None)
    chosen = pending or earlier or find_release(store, found[1])
    # The YAML may have been written or edited by hand, so whatever it says itself comes first.
    cpus = str(model.get("resources", {}).get("limits", {}).get("cpu", ""))
    placement = next((key for key, runtime in RUNTIMES.items() if runtime == model.get("runtime")), None)
    stated = {
        "mode": preflight.mode_of(service),
        "cpus": int(cpus) if cpus.isdecimal() else None,
        "placement": placement,
        "pvc": model["storageUri"].split("/")[2] if store.root.is_plain_folder else None,
    }
    settings = chosen.deployment.settings if chosen.deployment else site.settings
    deployment = Deployment(
        namespace=site.namespace,
        settings=settings.changed({key: value for key, value in stated.items() if value}),
        canary=predictor.get("canaryTrafficPercent"),
    )
    intent = pending.model_dump(include={"origin", "restores", "reindex", "by"}) if pending else {}
    release = successor(chosen, site.environment, len(site.releases), by)
    return release.model_copy(update=intent | {"deployment": deployment})
