"""The container image that the pipeline's steps run in on a cluster."""

import os

from quantgate_runtime import __version__

REGISTRY = os.environ.get("QUANTGATE_REGISTRY", "registry.example.com/quantgate")
PIPELINE_IMAGE = f"{REGISTRY}/pipeline:{__version__}"
