"""The container images. $QUANTGATE_REGISTRY is the one setting that says where they are."""

import os

from quantgate_runtime import __version__

REGISTRY = (os.environ.get("QUANTGATE_REGISTRY") or "registry.example.com/quantgate").rstrip("/")
PIPELINE_IMAGE = f"{REGISTRY}/pipeline:{__version__}"
CUDA_IMAGE = f"{REGISTRY}/pipeline-cuda:{__version__}"
