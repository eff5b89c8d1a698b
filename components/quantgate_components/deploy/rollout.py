"""Wait until the pods that an InferenceService asks for are the ones that serve.

Its `Ready` condition is not enough: it stays true while old pods serve and new ones crash.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass

from quantgate_components.deploy.cluster import Cluster
from quantgate_components.deploy.placement import Json
from quantgate_components.deploy.preflight import CONTAINER, image_of, mode_of
from quantgate_components.deploy.resources import DIGEST, POD_LABEL, REVISION
from quantgate_runtime.errors import QuantgateError

_SOURCE = "internal.serving.kserve.io/storage-initializer-sourceuri"
_KNATIVE_REVISION = "serving.knative.dev/revision"
_HOPELESS = ("ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "CreateContainerConfigError")
_POLL_SECONDS = 0.5
# KServe's status does not say which spec it is about, so a complaint that was there before gets this long to clear.
_STALE_SECONDS = 30


@dataclass(frozen=True)
class Rollout:
    pods: list[str]
    image: str
    url: str


class _NotYet(Exception):
    pass


def wait_for_rollout(cluster: Cluster, service: Json, seconds: float, say: Callable[[str], None]) -> Rollout:
    """`service` is the InferenceService as the API server returned it."""
    began, last = time.monotonic(), ""
    while True:
        waited = time.monotonic() - began
        try:
            return _inspect(cluster, service, trust_status=waited > _STALE_SECONDS)
        except _NotYet as state:
            if waited > seconds:
                raise QuantgateError(f"The rollout was not done in {seconds:g} seconds: {state}.") from None
            if str(state) != last:
                say(last := str(state))
        time.sleep(_POLL_SECONDS)


def _inspect(cluster: Cluster, wanted: Json, *, trust_status: bool) -> Rollout:
    name, knative = wanted["metadata"]["name"], mode_of(wanted) == "knative"
    service = cluster.get("InferenceService", name)
    if not service or _marks(service) != _marks(wanted):
        raise QuantgateError("Something else changed or deleted the InferenceService during the rollout.")
    status = service.get("status", {})
    model = status.get("modelStatus", {})
    fresh = trust_status or model != wanted.get("status", {}).get("modelStatus", {})
    if fresh and model.get("transitionStatus") == "InvalidSpec":
        raise QuantgateError(f"KServe rejected the service ({model.get('lastFailureInfo', {}).get('message')}).")

    predictor = status.get("components", {}).get("predictor", {})
    revision = predictor.get("latestCreatedRevision", "")
    labels = f"{POD_LABEL}={name},component=predictor" + (f",{_KNATIVE_REVISION}={revision}" if knative else "")
    deployment = next((d for d in cluster.select("Deployment", labels) if _is(d["spec"]["template"], wanted)), None)
    if not deployment:
        raise _NotYet(f"waiting for KServe's controller{_complaint(status)}")
    pods = [p for p in cluster.select("Pod", labels) if _is(p, wanted) and "deletionTimestamp" not in p["metadata"]]
    for pod in pods:
        _check_pod(pod)
    _check_deployment(deployment, pods, may_be_empty=knative)
    if knative:
        share = wanted["spec"]["predictor"].get("canaryTrafficPercent", 100)
        routed = sum(
            each.get("percent", 0) for each in predictor.get("traffic", ()) if each["revisionName"] == revision
        )
        if predictor.get("latestReadyRevision") != revision or routed < share:
            raise _NotYet(f"waiting for Knative to send {share}% of the traffic to {revision}")
    if _condition(status, "Ready").get("status") != "True":
        raise _NotYet(f"waiting for the InferenceService to turn ready{_complaint(status)}")
    ready = sorted(
        pod["metadata"]["name"] for pod in pods if _condition(pod["status"], "Ready").get("status") == "True"
    )
    image = wanted["spec"]["predictor"]["model"].get("image")
    return Rollout(
        ready, image or image_of(deployment["spec"]["template"]["spec"]["containers"]), status.get("url", "")
    )


def _check_deployment(deployment: Json, pods: list[Json], *, may_be_empty: bool) -> None:
    status, wanted = deployment.get("status", {}), deployment["spec"]["replicas"]
    if status.get("observedGeneration", 0) < deployment["metadata"]["generation"]:
        raise _NotYet("waiting for Kubernetes to start the rollout")
    if (refusal := _condition(status, "ReplicaFailure")).get("status") == "True" and not pods:
        raise QuantgateError(f"The cluster refused to create a pod ({refusal.get('message')}).")
    updated, available, total = (status.get(f, 0) for f in ("updatedReplicas", "availableReplicas", "replicas"))
    if wanted == updated == available == total and (total or may_be_empty):
        return
    unplaced = (_condition(pod["status"], "PodScheduled") for pod in pods)
    reason = next((each.get("message") for each in unplaced if each.get("status") == "False"), None)
    ready = sum(_condition(pod["status"], "Ready").get("status") == "True" for pod in pods)
    state = f"{ready} of {wanted} new pods are ready" + (f", and one has no node ({reason})" if reason else "")
    if _condition(status, "Progressing").get("reason") == "ProgressDeadlineExceeded":
        raise QuantgateError(f"The rollout stopped making progress: {state}.")
    raise _NotYet(state)


def _check_pod(pod: Json) -> None:
    """KServe's BlockedByFailedLoad comes from the same fields, but of any one pod, old or new."""
    status = pod["status"]
    for container in (*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())):
        state = container.get("state", {})
        if (waiting := state.get("waiting", {})).get("reason") in _HOPELESS:
            raise QuantgateError(f"The new pod cannot start ({waiting.get('message') or waiting['reason']}).")
        ended = state.get("terminated") or (waiting and container.get("lastState", {}).get("terminated"))
        # A first failure may be the network's, so the kubelet gets to try again.
        if ended and ended["exitCode"] and container["restartCount"]:
            if ended.get("reason") == "OOMKilled":
                raise QuantgateError(f"The new pod's {container['name']} ran out of memory: raise --memory-mib.")
            cause = ended.get("message", "").strip().rpartition("\n")[2].removeprefix("Error: ")[-600:]
            what = {CONTAINER: "The new pod keeps stopping", "storage-initializer": "The cluster cannot read the store"}
            subject = what.get(container["name"], f"The new pod's {container['name']} keeps stopping")
            raise QuantgateError(f"{subject} ({cause.rstrip('.') or f'exit status {ended["exitCode"]}'}).")


def _marks(service: Json) -> dict[str, str]:
    """The annotations by which the pods of this very spec are known."""
    own = service["metadata"].get("annotations", {})
    source = service["spec"]["predictor"].get("model", {}).get("storageUri", "")
    return {key: own[key] for key in (DIGEST, REVISION) if key in own} | {_SOURCE: source}


def _is(pod: Json, service: Json) -> bool:
    annotations = pod["metadata"].get("annotations", {})
    return {key: annotations[key] for key in (DIGEST, REVISION, _SOURCE) if key in annotations} == _marks(service)


def _condition(status: Json, kind: str) -> Json:
    return next((each for each in status.get("conditions", ()) if each["type"] == kind), {})


def _complaint(status: Json) -> str:
    return f" ({message})" if (message := _condition(status, "Ready").get("message")) else ""
