"""A workload's InferenceService, and the resources that go with it."""

import hashlib
import json
from collections.abc import Sequence

import yaml

from quantgate_components.deploy import autoscaling
from quantgate_components.deploy.placement import RUNTIMES, Json, spot_scheduling
from quantgate_components.deploy.workload import Workload

MODE = "serving.kserve.io/deploymentMode"
POD_LABEL = "serving.kserve.io/inferenceservice"
ENVIRONMENT, DIGEST, REVISION = (f"quantgate.dev/{key}" for key in ("environment", "digest", "revision"))
MANAGED = {"app.kubernetes.io/managed-by": "quantgate"}

# Requests keep arriving until the pod's endpoint has been removed everywhere.
_ENDPOINT_SECONDS = 5
# With that, a language model gets the two minutes of AWS's spot notice.
_FINISH_SECONDS = {False: 25, True: 115}


def resources(workload: Workload) -> list[Json]:
    """The InferenceService comes first."""
    settings = workload.settings
    others = [
        *([autoscaling.scaled_object(workload)] if settings.uses_keda else ()),
        *([_disruption_budget(workload)] if settings.spot or settings.most > 1 else ()),
    ]
    metadata = {"name": workload.predictor, "namespace": workload.namespace, "labels": MANAGED}
    return [
        inference_service(workload),
        *({"apiVersion": each["apiVersion"], "kind": each["kind"], "metadata": metadata} | each for each in others),
    ]


def short_service(workload: Workload) -> Json:
    """The least that serves it well, for people who write their own YAML."""
    settings = workload.settings
    # Equal requests and limits, in whole CPUs, give Guaranteed QoS and let the CPU Manager pin the cores.
    size = {"cpu": str(settings.cpus), "memory": f"{workload.memory_mib}Mi"}
    downloads = {"serviceAccountName": settings.service_account, "storageContainerName": settings.storage_container}
    return {
        "apiVersion": "serving.kserve.io/v1beta1",
        "kind": "InferenceService",
        "metadata": {"name": workload.name, "annotations": {MODE: settings.mode.title()}},
        "spec": {
            "predictor": {
                **{key: value for key, value in downloads.items() if value and not workload.source.claim},
                "model": {
                    "modelFormat": {"name": f"quantgate-{workload.model.format}"},
                    "runtime": RUNTIMES[settings.placement],
                    "storageUri": workload.storage_uri,
                    "resources": {"requests": size, "limits": size},
                },
            }
        },
    }


def inference_service(workload: Workload) -> Json:
    service, settings = short_service(workload), workload.settings
    metadata, predictor = service["metadata"], service["spec"]["predictor"]
    if workload.image:
        predictor["model"]["image"] = workload.image
    if settings.spot:
        predictor |= spot_scheduling(settings, _pods(workload))
    if settings.mode == "standard":
        _add_what_knative_forbids(workload, predictor)
    annotations = metadata["annotations"] | autoscaling.annotations(workload) | {DIGEST: workload.digest}
    # KServe copies annotations to the pods. This one changes exactly when they must be replaced.
    pod_shape = json.dumps([annotations, predictor], sort_keys=True).encode()
    service["metadata"] = {
        "name": workload.name,
        "namespace": workload.namespace,
        "labels": MANAGED | {ENVIRONMENT: workload.environment},
        "annotations": annotations | {REVISION: hashlib.sha256(pod_shape).hexdigest()[:16]},
    }
    predictor |= autoscaling.replicas(workload)
    if workload.canary:
        predictor["canaryTrafficPercent"] = workload.canary
    return service


def to_yaml(documents: Sequence[Json]) -> str:
    """By way of JSON, so that a value that appears twice gets no anchor."""
    return yaml.safe_dump_all(json.loads(json.dumps(documents)), sort_keys=False, width=1000)


def _add_what_knative_forbids(workload: Workload, predictor: Json) -> None:
    """Knative allows one port, and drains its pods itself."""
    predictor["terminationGracePeriodSeconds"] = _ENDPOINT_SECONDS + _FINISH_SECONDS[workload.generates]
    # By default, a quarter of the old replicas would stop before any new one had proved itself.
    surge = {"maxUnavailable": 0, "maxSurge": "25%"}
    predictor["deploymentStrategy"] = {"type": "RollingUpdate", "rollingUpdate": surge}
    predictor["model"]["ports"] = [
        {"name": name, "containerPort": port, "protocol": "TCP"} for name, port in (("http", 8080), ("grpc", 8081))
    ]
    if workload.settings.spot:
        # The hook takes the place of the runtime's own delay. Both together would use up a short notice.
        predictor["model"]["lifecycle"] = {"preStop": {"sleep": {"seconds": _ENDPOINT_SECONDS}}}
        predictor["model"]["args"] = ["--drain-seconds=0"]


def _disruption_budget(workload: Workload) -> Json:
    spec = {"maxUnavailable": 1, "unhealthyPodEvictionPolicy": "AlwaysAllow", "selector": _pods(workload)}
    return {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "spec": spec}


def _pods(workload: Workload) -> Json:
    return {"matchLabels": {POD_LABEL: workload.name}}
