"""The InferenceService for a released artifact."""

import math
from typing import Any

from quantgate_runtime.artifact import Artifact
from quantgate_runtime.settings import EmbeddingSettings

RUNTIME = "quantgate"
DIGEST_ANNOTATION = "quantgate.dev/digest"

_BASE_MIB, _PER_CORE_MIB, _CACHE_MIB, _STEP_MIB = 512, 256, 1024, 256


def inference_service(
    name: str, artifact: Artifact, storage_uri: str, namespace: str | None, cpus: int
) -> dict[str, Any]:
    # Equal requests and limits, in whole CPUs, give Guaranteed QoS and let the CPU Manager pin the cores.
    size = {"cpu": str(cpus), "memory": f"{_memory_mib(artifact, cpus)}Mi"}
    return {
        "apiVersion": "serving.kserve.io/v1beta1",
        "kind": "InferenceService",
        "metadata": {
            "name": name,
            **({"namespace": namespace} if namespace else {}),
            "annotations": {"serving.kserve.io/deploymentMode": "Standard", DIGEST_ANNOTATION: artifact.digest},
        },
        "spec": {
            "predictor": {
                "model": {
                    "modelFormat": {"name": f"quantgate-{artifact.manifest.settings.format}"},
                    "runtime": RUNTIME,
                    "storageUri": storage_uri,
                    "resources": {"requests": size, "limits": dict(size)},
                }
            }
        },
    }


def _memory_mib(artifact: Artifact, cpus: int) -> int:
    """An estimate. ONNX weights are mapped once and packed twice, and a tokenizer grows as it loads."""
    files, task = artifact.manifest.files, artifact.manifest.settings.task
    tokenizer = 20 * sum(file.size for name, file in files.items() if name.endswith(".json")) / 2**20
    weights = sum(file.size for name, file in files.items() if not name.endswith(".json")) / 2**20
    if isinstance(task, EmbeddingSettings):
        working = 2 * weights + cpus * _PER_CORE_MIB * max(1, task.text.max_tokens / 2048)
    else:
        # The runtime fits its cache to whatever limit it is given.
        working = _CACHE_MIB + weights / 4
    return _STEP_MIB * math.ceil((_BASE_MIB + tokenizer + weights + working) / _STEP_MIB)
