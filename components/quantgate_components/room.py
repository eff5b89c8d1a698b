"""The memory and disk that a run needs, known before its weights are downloaded."""

import math
import shutil
from pathlib import Path

from quantgate_components.plan import Plan
from quantgate_components.quantize.recipes import recipe_named
from quantgate_components.tasks.task import Task
from quantgate_runtime import memory
from quantgate_runtime.errors import TooLargeError

_LIBRARY_BYTES = 3 << 29


def step_memory(plan: Plan) -> str:
    """For a pod, with room for a reference in FP32. Training adds gradients and the optimizer's two moments."""
    factor = 8 if plan.request.train and not plan.request.training.gpus else 3
    needed = plan.request.step_memory_gib or 4 + math.ceil(factor * plan.snapshot.weight_bytes / 2**30)
    return f"{1 if plan.idle else needed}Gi"


def check_room(plan: Plan, task: Task, work: Path) -> None:
    """The estimates are the least that could work, and take the source to be stored in 16 bits or more."""
    snapshot = plan.snapshot
    stored = snapshot.weight_bytes
    if (needed := task.memory_factor * stored + _LIBRARY_BYTES) > (limit := memory.limit()):
        raise TooLargeError(
            f"{snapshot.source.model} needs about {needed / 1e9:,.1f} GB of memory to be gated, and "
            f"{limit / 1e9:,.1f} GB is at hand: use a larger machine or a smaller model."
        )
    config = snapshot.read_config("config.json")
    weights = stored / (4 if config.get("dtype", config.get("torch_dtype")) == "float32" else 2)
    candidates = [weights * recipe_named(name).bits / 8 for name in plan.recipes if name not in plan.ready_made]
    candidates += [file.size for file in plan.ready_made.values()]
    converted = weights * sum(4 if name == "onnx" else 2 for name in plan.formats)
    # The winner is written once more, into the store.
    if (needed := stored + converted + sum(candidates) + max(candidates)) > (free := shutil.disk_usage(work).free):
        raise TooLargeError(
            f"{snapshot.source.model} needs about {needed / 1e9:,.1f} GB of disk for these recipes, and "
            f"{free / 1e9:,.1f} GB is free: make room, name fewer --recipes, or move XDG_CACHE_HOME."
        )
