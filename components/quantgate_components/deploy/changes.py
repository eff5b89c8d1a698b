"""Change a service's resources, and put them back exactly as they were."""

from collections.abc import Sequence

from quantgate_components.deploy.cluster import MANAGER, Cluster
from quantgate_components.deploy.placement import Json
from quantgate_components.deploy.resources import MANAGED, REVISION
from quantgate_components.deploy.workload import Workload
from quantgate_runtime.errors import InputError

SERVICE = "InferenceService"


class Changes:
    def __init__(self, cluster: Cluster, workload: Workload) -> None:
        self._cluster = cluster
        others = [kind for kind in ("ScaledObject", "PodDisruptionBudget") if cluster.serves(kind)]
        self._names = {SERVICE: workload.name} | dict.fromkeys(others, workload.predictor)
        self.before = {kind: cluster.get(kind, name) for kind, name in self._names.items()}

    def check(self, resources: Sequence[Json]) -> None:
        """Have the API server and KServe's webhook judge the InferenceService, without storing it."""
        for kind in (each["kind"] for each in resources[1:]):
            if (existing := self.before[kind]) and not _is_ours(existing):
                raise InputError(
                    f"A {kind} named {self._names[kind]} exists, and quantgate did not make it: delete it."
                )
        self._cluster.apply(resources[0], trial=True)

    def left_by_a_crash(self, released: Json) -> bool:
        """Whether a deploy applied what is there, and died before it could record or undo that."""
        metadata = (self.before[SERVICE] or {}).get("metadata", {})
        applied = any(
            entry["manager"] == MANAGER and f"f:{REVISION}" in str(entry.get("fieldsV1"))
            for entry in metadata.get("managedFields", ())
        )
        return applied and metadata["annotations"][REVISION] != released["metadata"]["annotations"][REVISION]

    def start(self, resources: Sequence[Json]) -> Json:
        """Apply the InferenceService. A scaler that is no longer wanted goes first, or it would fight KServe."""
        for kind in self._names.keys() - {each["kind"] for each in resources}:
            if (existing := self._cluster.get(kind, self._names[kind])) and _is_ours(existing):
                self._cluster.delete(kind, self._names[kind])
        return self._cluster.apply(resources[0])

    def finish(self, resources: Sequence[Json]) -> None:
        """Apply the rest. KEDA needs the Deployment to exist, with no other autoscaler on it."""
        for resource in resources[1:]:
            self._cluster.apply(resource)

    def undo(self) -> Json | None:
        """Return the InferenceService, if there was one."""
        return {kind: self._restore(kind, before) for kind, before in self.before.items()}[SERVICE]

    def _restore(self, kind: str, before: Json | None) -> Json | None:
        name = self._names[kind]
        if not before:
            self._cluster.delete(kind, name)
            return None
        metadata = {key: before["metadata"].get(key, {}) for key in ("labels", "annotations")}
        if self._cluster.get(kind, name):
            fields = {"/spec": before["spec"]} | {f"/metadata/{key}": value for key, value in metadata.items()}
            self._cluster.patch(kind, name, [{"op": "add", "path": p, "value": v} for p, v in fields.items()])
        else:
            self._cluster.create({"kind": kind, "metadata": {"name": name} | metadata, "spec": before["spec"]})
        # That write took over the fields that it changed, and a later apply could then never remove them.
        owners = before["metadata"].get("managedFields") or [{}]
        return self._cluster.patch(kind, name, [{"op": "add", "path": "/metadata/managedFields", "value": owners}])


def _is_ours(resource: Json) -> bool:
    return bool(MANAGED.items() <= resource["metadata"].get("labels", {}).items())
