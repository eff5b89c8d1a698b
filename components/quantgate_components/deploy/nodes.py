"""Find out at once whether any node could take a pod, and if not, why."""

from collections.abc import Sequence

from kubernetes.utils import parse_quantity

from quantgate_components.deploy.cluster import Cluster
from quantgate_components.deploy.placement import CPU_LABEL, REQUIRED, SPOT_TOLERATIONS, Json
from quantgate_runtime.errors import InputError

_FROM_ZERO = "If a pool of them scales from zero, pass --scale-from-zero."
# These come and go with a node's health, and do not say what it is for.
_PASSING_TAINTS = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "ToBeDeletedByClusterAutoscaler")


def check_nodes(
    cluster: Cluster, affinity: Json, tolerations: Sequence[Json], cpus: int = 0, memory_mib: int = 0
) -> None:
    """It looks at what the nodes are and not at how full they are, which an autoscaler may change."""
    terms = affinity.get(REQUIRED, {}).get("nodeSelectorTerms") or [{}]
    selectors = [",".join(map(_selector, term.get("matchExpressions", ()))) for term in terms]
    matching = [node for selector in selectors for node in cluster.select("Node", selector)]
    if not matching:
        if not cluster.select("Node", f"{CPU_LABEL}AVX2"):
            raise InputError(
                f"No node has Node Feature Discovery's CPU labels: install it, as in manifests/nfd. {_FROM_ZERO}"
            )
        raise InputError(
            f"No node has the labels {selectors[0].replace(CPU_LABEL, '')}: add a pool with AMX, or pass "
            f"--placement prefer-amx. {_FROM_ZERO}"
        )
    if not (usable := [node for node in matching if not _untolerated(node, tolerations)]):
        if any(not _untolerated(node, SPOT_TOLERATIONS) for node in matching):
            raise InputError(f"Every node with the right CPU is a spot node: pass --spot. {_FROM_ZERO}")
        raise InputError(
            f"Every node with the right CPU has a taint, such as {_untolerated(matching[0], tolerations)[0]}: "
            f"add a toleration to the runtime, or another pool. {_FROM_ZERO}"
        )
    sizes = [
        (parse_quantity(room.get("cpu", 0)), parse_quantity(room.get("memory", 0)) // 2**20)
        for room in (node.get("status", {}).get("allocatable", {}) for node in usable)
    ]
    if not any(has_cpus >= cpus and has_mib >= memory_mib for has_cpus, has_mib in sizes):
        raise InputError(
            f"A replica needs {cpus} CPUs and {memory_mib:,} MiB, and the largest node with the right CPU has "
            f"{max(sizes)[0].normalize():f} and {max(sizes)[1]:,}: lower --cpus, or add larger nodes. {_FROM_ZERO}"
        )


def _selector(expression: Json) -> str:
    key, values = expression["key"], ",".join(expression.get("values", ()))
    return {
        "In": f"{key} in ({values})" if "," in values else f"{key}={values}",
        "NotIn": f"{key} notin ({values})",
        "Exists": str(key),
        "DoesNotExist": f"!{key}",
        "Gt": f"{key}>{values}",
        "Lt": f"{key}<{values}",
    }[expression["operator"]]


def _untolerated(node: Json, tolerations: Sequence[Json]) -> list[str]:
    return [
        taint["key"]
        for taint in node["spec"].get("taints", ())
        if taint["effect"] != "PreferNoSchedule"
        and not taint["key"].startswith(_PASSING_TAINTS)
        and not any(_tolerates(toleration, taint) for toleration in tolerations)
    ]


def _tolerates(toleration: Json, taint: Json) -> bool:
    applies = all(toleration.get(field) in (None, "", taint[field]) for field in ("key", "effect"))
    return applies and (toleration.get("operator") == "Exists" or toleration.get("value") == taint.get("value"))
