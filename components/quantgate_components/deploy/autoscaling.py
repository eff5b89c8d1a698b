"""How many replicas run: a fixed number, KEDA's choice in Standard mode, or Knative's."""

import dataclasses

from quantgate_components.deploy.placement import Json
from quantgate_components.deploy.settings import WarmHours
from quantgate_components.deploy.workload import Workload

_BUSY_SHARE = 0.8


def annotations(workload: Workload) -> dict[str, str]:
    settings = workload.settings
    if settings.mode == "knative":
        return {
            "autoscaling.knative.dev/scale-down-delay": f"{settings.cooldown}s",
            # The target already leaves room, and Knative would take 70% of it again.
            "autoscaling.knative.dev/target-utilization-percentage": "100",
        }
    # KServe's own `keda` class would drop the cooldown and the fallback.
    return {"serving.kserve.io/autoscalerClass": "external" if settings.uses_keda else "none"}


def replicas(workload: Workload) -> Json:
    settings = workload.settings
    bounds = {"minReplicas": settings.fewest, "maxReplicas": settings.most}
    if settings.mode == "knative":
        return bounds | {"scaleMetric": "concurrency", "scaleTarget": workload.target}
    return bounds


def scaled_object(workload: Workload) -> Json:
    settings = workload.settings
    triggers = [_on_rate(workload, "in-flight", "quantgate_in_flight_seconds_total", workload.target)]
    if not workload.generates:
        # One request with many texts fills every core. One answer of a language model does too, with room to spare.
        triggers.append(_on_rate(workload, "busy-cores", "quantgate_cpu_seconds_total", _BUSY_SHARE * settings.cpus))
    if settings.warm_hours:
        hours = dataclasses.asdict(WarmHours.parse(settings.warm_hours))
        metadata = hours | {"desiredReplicas": str(settings.warm_replicas)}
        triggers.append({"type": "cron", "name": "warm-hours", "metadata": metadata})
    # KEDA's own cooldownPeriod applies only on the way to zero.
    slowly = {"stabilizationWindowSeconds": settings.cooldown}
    return {
        "apiVersion": "keda.sh/v1alpha1",
        "kind": "ScaledObject",
        "spec": {
            "scaleTargetRef": {"name": workload.predictor},
            "minReplicaCount": settings.fewest,
            "maxReplicaCount": settings.most,
            "fallback": {
                "failureThreshold": 3,
                "replicas": (settings.fewest + settings.most + 1) // 2,
                "behavior": "currentReplicasIfHigher",
            },
            "advanced": {"horizontalPodAutoscalerConfig": {"behavior": {"scaleDown": slowly}}},
            "triggers": triggers,
        },
    }


def _on_rate(workload: Workload, name: str, counter: str, threshold: float) -> Json:
    return {
        "type": "prometheus",
        "name": name,
        "metricType": "AverageValue",
        "metadata": {
            "serverAddress": workload.settings.prometheus,
            "query": f'sum(rate({counter}{{namespace="{workload.namespace}",model="{workload.name}"}}[1m]))',
            "threshold": f"{threshold:g}",
            # Otherwise a broken scrape reads as no load, and the fallback never applies.
            "ignoreNullValues": "false",
        },
    }
