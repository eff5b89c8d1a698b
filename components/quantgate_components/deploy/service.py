"""The InferenceService for a released artifact."""

import math
from typing import Any

from quantgate_runtime.artifact import Artifact

RUNTIME = "quantgate"
DIGEST_ANNOTATION = "quantgate.dev/digest"

_BASE_MIB, _PER_CORE_MIB, _STEP_MIB = 512, 256, 256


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
    """An estimate. Weights are mapped once and packed twice, and a tokenizer grows as it loads."""
    files = artifact.manifest.files
    loaded = sum(file.size * (20 if name.endswith(".json") else 3) for name, file in files.items()) / 2**20
    working = cpus * _PER_CORE_MIB * max(1, artifact.manifest.settings.task.text.max_tokens / 2048)
    return _STEP_MIB * math.ceil((_BASE_MIB + loaded + working) / _STEP_MIB)
