"""The KServe runtime that serves quantgate artifacts on CPUs."""

import os

__version__ = "0.1.0"

# Every entry point passes through here before it imports the libraries that read these.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# Their pools are sized from the host's cores. Ours follow the container's limit.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
