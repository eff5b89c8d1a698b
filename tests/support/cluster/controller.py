"""A stand-in for KServe's controller and pod webhook, and for as much of Knative as a deploy can see.

It follows upstream's source in how it merges a runtime with a service, and in what it writes to the status.
"""

import hashlib
import json

POD_LABEL = "serving.kserve.io/inferenceservice"
SOURCE = "internal.serving.kserve.io/storage-initializer-sourceuri"
NOT_THE_PODS = {"model", "minReplicas", "maxReplicas", "scaleMetric", "scaleTarget", "canaryTrafficPercent"}
NOT_THE_PODS |= {"deploymentStrategy", "storageContainerName"}
DEFAULT_INITIALIZER = {
    "name": "storage-initializer",
    "image": "kserve/storage-initializer",
    "resources": {"requests": {"cpu": "100m", "memory": "100Mi"}, "limits": {"cpu": "1", "memory": "1Gi"}},
}


def merged(base, over):
    """As a strategic merge treats the fields in use here: maps merge, and lists are replaced."""
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: merged(base.get(key), value) for key, value in over.items()}
    return over


class Controller:
    def __init__(self, plane):
        self._plane = plane
        self._applied = {}
        self._revisions = {}

    def reconcile(self):
        for service in self._plane.all("InferenceService"):
            metadata = service["metadata"]
            status = self._reconcile(service)
            if any(service.get("status", {}).get(key) != value for key, value in status.items()):
                path = self._plane.path("InferenceService", metadata["namespace"], metadata["name"])
                self._plane.merge(f"{path}/status", {"status": status})

    def _reconcile(self, service):
        metadata, predictor = service["metadata"], service["spec"]["predictor"]
        namespace, wanted = metadata["namespace"], predictor.get("model", {}).get("runtime", "none")
        mode = metadata.get("annotations", {}).get("serving.kserve.io/deploymentMode", "Knative")
        runtime = self._plane.get("ServingRuntime", namespace, wanted)
        runtime = runtime or self._plane.get("ClusterServingRuntime", "", wanted)
        formats = [each["name"] for each in runtime["spec"]["supportedModelFormats"]] if runtime else []
        if predictor.get("model", {}).get("modelFormat", {}).get("name") not in formats:
            failure = {"message": "Specified runtime does not support specified framework/version"}
            return {"modelStatus": {"transitionStatus": "InvalidSpec", "lastFailureInfo": failure}}
        template = self._template(service, runtime["spec"])
        status = (self._standard if mode == "Standard" else self._knative)(service, template)
        return status | {"deploymentMode": mode, "url": f"http://{metadata['name']}-{namespace}.example.com"}

    def _template(self, service, runtime):
        metadata, predictor = service["metadata"], service["spec"]["predictor"]
        own = {k: v for k, v in predictor["model"].items() if k not in ("modelFormat", "runtime", "storageUri")}
        [base] = runtime["containers"]
        arguments = [each.replace("{{.Name}}", metadata["name"]) for each in (*base["args"], *own.get("args", ()))]
        spec = merged(
            {key: runtime[key] for key in ("affinity", "tolerations") if key in runtime},
            {key: value for key, value in predictor.items() if key not in NOT_THE_PODS},
        )
        spec["containers"] = [merged(base, own) | {"args": arguments}]
        if not (source := predictor["model"]["storageUri"]).startswith("pvc://"):
            custom = self._plane.get("ClusterStorageContainer", "", predictor.get("storageContainerName", "default"))
            spec["initContainers"] = [merged(DEFAULT_INITIALIZER, custom["spec"]["container"] if custom else {})]
        labels = (
            runtime["labels"] | metadata.get("labels", {}) | {POD_LABEL: metadata["name"], "component": "predictor"}
        )
        annotations = runtime["annotations"] | metadata.get("annotations", {}) | {SOURCE: source}
        annotations.pop("kubectl.kubernetes.io/last-applied-configuration", None)
        return {"metadata": {"labels": labels, "annotations": annotations}, "spec": spec}

    def _standard(self, service, template):
        """Ready follows the Deployment's Available, which old pods keep true."""
        predictor, spec = service["spec"]["predictor"], {}
        if template["metadata"]["annotations"].get("serving.kserve.io/autoscalerClass") == "none":
            spec["replicas"] = predictor["minReplicas"]
        if "deploymentStrategy" in predictor:
            spec["strategy"] = predictor["deploymentStrategy"]
        available = self._deploy(service, f"{service['metadata']['name']}-predictor", template, spec)
        return {"conditions": [{"type": "Ready", "status": str(available)}]}

    def _knative(self, service, template):
        [container] = template["spec"]["containers"]
        if (
            "lifecycle" in container
            or len(container["ports"]) > 1
            or "terminationGracePeriodSeconds" in template["spec"]
        ):
            return {"conditions": [{"type": "Ready", "status": "False", "message": "must not set the field(s)"}]}
        shapes = self._revisions.setdefault(service["metadata"]["uid"], [])
        if not shapes or shapes[-1] != json.dumps(template, sort_keys=True):
            shapes.append(json.dumps(template, sort_keys=True))
        revision = f"{service['metadata']['name']}-predictor-{len(shapes):05}"
        template["metadata"]["labels"]["serving.knative.dev/revision"] = revision
        status = service.get("status", {}).get("components", {}).get("predictor", {}) | {
            "latestCreatedRevision": revision
        }
        if ready := self._deploy(service, f"{revision}-deployment", template, {"replicas": 1}):
            before = status.get("latestRolledoutRevision")
            share = service["spec"]["predictor"].get("canaryTrafficPercent", 100) if before else 100
            status["traffic"] = [{"revisionName": revision, "percent": share, "latestRevision": True}]
            if share < 100:
                status["traffic"].append({"revisionName": before, "percent": 100 - share, "tag": "prev"})
            status |= {"latestReadyRevision": revision, "latestRolledoutRevision": before if share < 100 else revision}
        ready = {"type": "Ready", "status": "True" if ready else "Unknown"}
        return {"components": {"predictor": status}, "conditions": [ready]}

    def _deploy(self, service, name, template, spec):
        metadata = service["metadata"]
        template["metadata"]["labels"]["app"] = f"isvc.{name}"
        owner = {"apiVersion": "serving.kserve.io/v1beta1", "kind": "InferenceService", "controller": True}
        deployment = {
            "kind": "Deployment",
            "metadata": {
                "name": name,
                "labels": template["metadata"]["labels"],
                "ownerReferences": [owner | {"name": metadata["name"], "uid": metadata["uid"]}],
            },
            "spec": spec | {"selector": {"matchLabels": {"app": f"isvc.{name}"}}, "template": template},
        }
        shape = hashlib.sha256(json.dumps(deployment, sort_keys=True).encode()).digest()
        if self._applied.get((metadata["uid"], name)) != shape:
            self._plane.apply(deployment, metadata["namespace"], "kserve")
            self._applied[metadata["uid"], name] = shape
        found = self._plane.get("Deployment", metadata["namespace"], name) or {}
        conditions = found.get("status", {}).get("conditions", ())
        return any(each["type"] == "Available" and each["status"] == "True" for each in conditions)
