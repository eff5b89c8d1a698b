"""Which nodes a pod may run on, by Node Feature Discovery's labels and each cloud's marks for spot."""

from typing import Any

from quantgate_components.deploy.settings import DeploySettings, Placement

type Json = dict[str, Any]

CPU_LABEL = "feature.node.kubernetes.io/cpu-cpuid."
RUNTIMES: dict[Placement, str] = {"amx": "quantgate", "prefer-amx": "quantgate-prefer-amx"}
REQUIRED, PREFERRED = (
    "requiredDuringSchedulingIgnoredDuringExecution",
    "preferredDuringSchedulingIgnoredDuringExecution",
)

_SPOT = {
    "cloud.google.com/gke-spot": "true",
    "eks.amazonaws.com/capacityType": "SPOT",
    "karpenter.sh/capacity-type": "spot",
    "kubernetes.azure.com/scalesetpriority": "spot",
}
SPOT_TOLERATIONS = [{"key": key, "operator": "Equal", "value": _SPOT[key], "effect": "NoSchedule"} for key in _SPOT]


def node_affinity(placement: Placement) -> Json:
    """The runtimes in manifests/ carry the same, and a test holds them to it."""
    amx = [_has("AMXTILE"), _has("AMXINT8")]
    if placement == "amx":
        return {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": amx}]}}
    # A node with AMX has VNNI too, so it scores twice. The last term keeps one with both kinds of VNNI from that.
    only_short_vnni = [_has("AVXVNNI"), _has("AVX512VNNI") | {"operator": "NotIn"}]
    return {
        REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [_has("AVX2")]}]},
        PREFERRED: [_prefer(100, amx), _prefer(100, [_has("AVX512VNNI")]), _prefer(100, only_short_vnni)],
    }


def spot_scheduling(settings: DeploySettings, pods: Json) -> Json:
    """KServe replaces a runtime's lists with the service's, so the CPU preferences are repeated beside spot's."""
    spot = [_prefer(60, [{"key": key, "operator": "In", "values": [value]}]) for key, value in _SPOT.items()]
    return {
        "affinity": {"nodeAffinity": {PREFERRED: [*node_affinity(settings.placement).get(PREFERRED, ()), *spot]}},
        "tolerations": SPOT_TOLERATIONS,
        "topologySpreadConstraints": [
            # A zone that has no spot capacity must not hold a replica back.
            {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": pods}
            for key in ("topology.kubernetes.io/zone", "kubernetes.io/hostname")
        ],
    }


def _has(feature: str) -> Json:
    return {"key": CPU_LABEL + feature, "operator": "In", "values": ["true"]}


def _prefer(weight: int, expressions: list[Json]) -> Json:
    return {"weight": weight, "preference": {"matchExpressions": expressions}}
