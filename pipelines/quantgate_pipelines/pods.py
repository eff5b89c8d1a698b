"""What each step's pod gets on a cluster."""

from dataclasses import dataclass
from typing import Any

from kfp import dsl, kubernetes
from kfp.dsl import PipelineTask
from kfp.dsl.structures import ResourceSpec

from quantgate_components.store.location import CLAIMS

GPU = "nvidia.com/gpu"

_USER = 10001
_CA_FOLDER = "/etc/quantgate/ca"
_STORE_KEYS = (
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_DEFAULT_REGION",
    "AWS_ENDPOINT_URL",
    "GOOGLE_SERVICE_ACCOUNT_KEY",
    "AZURE_STORAGE_ACCESS_KEY",
    "AZURE_CLIENT_ID",
    "AZURE_CLIENT_SECRET",
    "AZURE_TENANT_ID",
    "QUANTGATE_CA_BUNDLE",
    "QUANTGATE_STORE",
    "QUANTGATE_MODEL_REGISTRY",
    "QUANTGATE_MODEL_REGISTRY_TOKEN",
)


@dataclass(frozen=True)
class Size:
    """A pod like a replica: the same kind of CPU, and as many cores. Each field is an earlier step's output."""

    affinity: Any
    tolerations: Any
    cpus: Any
    memory: Any


@dataclass(frozen=True)
class Pods:
    claim: str = ""
    """The claim that holds the store. KFP cannot make a mount depend on a parameter."""
    local: bool = False

    @property
    def job(self) -> str:
        return "" if self.local else str(dsl.PIPELINE_JOB_ID_PLACEHOLDER)

    def small(self, task: PipelineTask, title: str) -> PipelineTask:
        """Nothing is cached: KFP's cache key knows neither the node's CPU nor what a branch points to now."""
        task.set_display_name(title).set_caching_options(False)
        # KFP's setters each walk the whole stack, which takes seconds in all once torch is imported.
        task.container_spec.resources = ResourceSpec(cpu_request="250m", memory_request="512Mi", memory_limit="4Gi")
        if not self.local:
            # Only for a pod that was lost with its node. Bad input would fail again, and the local runner repeats that.
            task.set_retry(2, backoff_duration="30s", policy="OnError")
        kubernetes.set_security_context(task, run_as_user=_USER, run_as_non_root=True)
        kubernetes.use_config_map_as_volume(task, "quantgate-ca", _CA_FOLDER, optional=True)
        if self.claim:
            kubernetes.mount_pvc(task, self.claim, f"{CLAIMS}/{self.claim}")
        return with_secret(task, "quantgate-store", *_STORE_KEYS)

    def large(self, task: PipelineTask, title: str, size: Size) -> PipelineTask:
        # Otherwise KFP would not pass an outer step's output into a branch.
        task.register_pipeline_channels([size.cpus, size.memory])
        cpus, memory = str(size.cpus), str(size.memory)
        resources = ResourceSpec(cpu_request=cpus, cpu_limit=cpus, memory_request=memory, memory_limit=memory)
        self.small(task, title).container_spec.resources = resources
        return task

    def placed(self, task: PipelineTask, title: str, size: Size) -> PipelineTask:
        return place(self.large(task, title, size), size.affinity, size.tolerations)


def place(task: PipelineTask, affinity: Any, tolerations: Any) -> PipelineTask:
    kubernetes.add_node_affinity_json(task, affinity)
    return kubernetes.add_toleration_json(task, tolerations)


def with_hub(task: PipelineTask) -> PipelineTask:
    return with_secret(task, "quantgate-hub", "HF_TOKEN", "HF_ENDPOINT")


def with_gpus(task: PipelineTask, count: Any, image: Any) -> PipelineTask:
    task.register_pipeline_channels([count, image])
    kubernetes.add_toleration(task, key=GPU, operator="Exists", effect="NoSchedule")
    return task.set_accelerator_type(GPU).set_accelerator_limit(count).set_container_image(image)


def with_secret(task: PipelineTask, secret: str, *keys: str) -> PipelineTask:
    return kubernetes.use_secret_as_env(task, secret, {key: key for key in keys}, optional=True)
