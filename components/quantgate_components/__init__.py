"""What the pipeline's steps do, as plain functions over folders."""

import os

import quantgate_runtime  # noqa: F401  (turns library telemetry off)

os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
