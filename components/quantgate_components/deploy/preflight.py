"""Refuse a deploy that cannot work, before anything changes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from quantgate_components.deploy.cluster import KINDS, ApiError, Cluster
from quantgate_components.deploy.nodes import check_nodes
from quantgate_components.deploy.placement import RUNTIMES, SPOT_TOLERATIONS, Json
from quantgate_components.deploy.resources import ENVIRONMENT, MODE
from quantgate_components.deploy.settings import DeploySettings
from quantgate_components.deploy.workload import Workload
from quantgate_components.store.location import Location
from quantgate_components.store.records import Release
from quantgate_runtime.errors import InputError

type Say = Callable[[str], None]

CONTAINER = "kserve-container"

_WRITE = ("get", "create", "patch", "delete")
TO_VERIFY = {"InferenceService": ("get",), "Lease": _WRITE, "Deployment": ("list",), "Pod": ("list",)}
TO_DEPLOY = TO_VERIFY | {"InferenceService": _WRITE, "PodDisruptionBudget": _WRITE, "ScaledObject": _WRITE}
_OLD_MODES = {"rawdeployment": "standard", "serverless": "knative"}


def check_access(cluster: Cluster, rights: dict[str, tuple[str, ...]]) -> None:
    """Undoing a deploy takes rights too, so it is too late to learn of them on the way."""
    if not cluster.serves("InferenceService"):
        raise InputError(f"The cluster at {cluster.address} has no InferenceService CRD: install KServe first.")
    lacking = [
        f"{'/'.join(refused)} {KINDS[kind].plural}"
        for kind, verbs in rights.items()
        if cluster.serves(kind) and (refused := [verb for verb in verbs if not cluster.may(verb, kind)])
    ]
    if not cluster.may("get", "Pod", "portforward"):
        lacking.append("get pods/portforward")
    if lacking:
        raise InputError(
            f"In the namespace {cluster.namespace}, your account may not {', '.join(lacking)}: check the name, "
            "and bind the quantgate-deployer role from manifests/namespace."
        )


def check_cluster(cluster: Cluster, settings: DeploySettings, store: Location, say: Say) -> Json:
    """All that does not depend on the artifact. Return the runtime's spec."""
    check_access(cluster, TO_DEPLOY)
    _ = cluster.namespace_uid
    name = RUNTIMES[settings.placement]
    runtime = cluster.get("ServingRuntime", name)
    if not runtime:
        with if_allowed("for a cluster-wide runtime", lambda _: None):
            runtime = cluster.get("ClusterServingRuntime", name)
    if not runtime or runtime["spec"].get("disabled"):
        raise InputError(
            f"There is no enabled runtime {name} that you can read: apply manifests/cluster, or manifests/overlays/"
            f"namespaced in {cluster.namespace}."
        )
    if settings.uses_keda and not cluster.serves("ScaledObject"):
        raise InputError("Autoscaling needs KEDA, which the cluster lacks: install it, or pass --max-replicas 0.")
    if settings.mode == "knative":
        _check_knative(cluster, settings, say)
    _check_storage(cluster, settings, store, say)
    return dict(runtime["spec"])


def check_placement(cluster: Cluster, runtime: Json, workload: Workload, say: Say) -> None:
    settings = workload.settings
    if not settings.scale_from_zero:
        affinity = runtime.get("affinity", {}).get("nodeAffinity", {})
        tolerations = SPOT_TOLERATIONS if settings.spot else runtime.get("tolerations", ())
        with if_allowed("the nodes", say):
            check_nodes(cluster, affinity, tolerations, settings.cpus, workload.memory_mib)


def check_existing(existing: Json | None, workload: Workload) -> None:
    """Whether the InferenceService that is there may be replaced by this one."""
    if workload.canary and not existing:
        raise InputError("There is no service to keep the other traffic on: deploy once without --canary.")
    if not existing:
        return
    where = f"The InferenceService {workload.name} in {workload.namespace}"
    model = existing["spec"]["predictor"].get("model", {})
    if not model.get("modelFormat", {}).get("name", "").startswith("quantgate-"):
        raise InputError(f"{where} serves something else: delete it, or deploy to another namespace.")
    if (owner := existing["metadata"].get("labels", {}).get(ENVIRONMENT)) not in (None, workload.environment):
        raise InputError(f"{where} belongs to the environment {owner}: pass --env {owner}, or another namespace.")
    if (mode := mode_of(existing)) != workload.settings.mode:
        raise InputError(f"{where} is in {mode} mode, which KServe cannot change: pass --mode {mode}, or delete it.")


def check_same_place(cluster: Cluster, live: Release | None, *, move: bool) -> None:
    """A wrong kubectl context must not deploy one cluster's environment to another."""
    if live and (there := live.deployment) and there.namespace_uid != cluster.namespace_uid and not move:
        raise InputError(
            f"The environment {live.environment} is in the namespace {there.namespace} at {there.cluster}, and this "
            f"{cluster.namespace} at {cluster.address} is another: switch context, name another --env, or pass --move."
        )


def check_readable(store: Location, settings: DeploySettings) -> None:
    if store.is_plain_folder and not settings.pvc:
        raise InputError(
            f"The cluster cannot read the folder {store}: use a store in S3, GCS or Azure, or if a claim holds this "
            "folder at its root, name it with --pvc."
        )


def mode_of(service: Json) -> str:
    named = service.get("status", {}).get("deploymentMode") or service["metadata"].get("annotations", {}).get(MODE)
    mode = str(named or "knative").lower()
    return _OLD_MODES.get(mode, mode)


def image_of(containers: Sequence[Json]) -> str:
    return next((str(each.get("image", "")) for each in containers if each["name"] == CONTAINER), "")


def _claim(store: Location, settings: DeploySettings) -> str | None:
    return settings.pvc if store.is_plain_folder else store.claim


def _check_storage(cluster: Cluster, settings: DeploySettings, store: Location, say: Say) -> None:
    if claim := _claim(store, settings):
        needs = [("PersistentVolumeClaim", claim, "create it, as in manifests/storage/pvc")]
    else:
        needs = [
            ("ServiceAccount", settings.service_account, "apply manifests/namespace, or pass --service-account"),
            (
                "ClusterStorageContainer",
                settings.storage_container,
                "apply manifests/cluster, or pass --storage-container ''",
            ),
        ]
    for kind, name, remedy in needs:
        with if_allowed(f"for the {kind} {name}", say):
            if name and not cluster.get(kind, name):
                raise InputError(f"The cluster cannot read the store, because the {kind} {name} is missing: {remedy}.")


def _check_knative(cluster: Cluster, settings: DeploySettings, say: Say) -> None:
    if not cluster.serves("KnativeService"):
        raise InputError("The cluster has no Knative Serving: install it, or pass --mode standard.")
    features = ["affinity", *(("tolerations", "topologyspreadconstraints") if settings.spot else ())]
    with if_allowed("Knative's features", say):
        if found := cluster.within("knative-serving").get("ConfigMap", "config-features"):
            flags = [f"kubernetes.podspec-{feature}" for feature in features]
            if off := [flag for flag in flags if found.get("data", {}).get(flag, "disabled").lower() == "disabled"]:
                raise InputError(f"Knative would reject the pod: enable {' and '.join(off)} in its config-features.")


@contextmanager
def if_allowed(what: str, say: Say) -> Iterator[None]:
    """An account that is confined to one namespace may still deploy. The rollout then finds what this would have."""
    try:
        yield
    except ApiError as error:
        if error.status != 403:
            raise
        say(f"your account may not check {what}")
