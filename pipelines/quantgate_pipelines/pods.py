"""What each step's pod gets on a cluster. A local run ignores all of it."""

from dataclasses import dataclass
from typing import Any

from kfp import kubernetes
from kfp.dsl import PipelineTask

from quantgate_components.store.location import CLAIMS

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
)


@dataclass(frozen=True)
class Pods:
    claim: str = ""
    """The claim that holds the store. KFP cannot make a mount depend on a parameter."""

    def plain(self, task: PipelineTask) -> PipelineTask:
        """Nothing is cached: KFP's cache key knows neither the node's CPU nor what a branch points to now."""
        kubernetes.set_security_context(task, run_as_user=_USER, run_as_non_root=True)
        return task.set_caching_options(False)

    def with_store(self, task: PipelineTask) -> PipelineTask:
        if self.claim:
            kubernetes.mount_pvc(task, self.claim, f"{CLAIMS}/{self.claim}")
        else:
            kubernetes.use_secret_as_env(task, "quantgate-store", {key: key for key in _STORE_KEYS}, optional=True)
            kubernetes.use_config_map_as_volume(task, "quantgate-ca", _CA_FOLDER, optional=True)
        return self.plain(task)


def place(task: PipelineTask, affinity: Any, tolerations: Any) -> PipelineTask:
    kubernetes.add_node_affinity_json(task, affinity)
    return kubernetes.add_toleration_json(task, tolerations)
