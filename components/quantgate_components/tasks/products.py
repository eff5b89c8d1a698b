"""Quicker FP32 products for the source model, which take most of a run's time."""

from collections.abc import Callable
from typing import Any, override

import torch
from torch.overrides import TorchFunctionMode

# With fewer rows the time goes on reading the weights, whichever library does it.
_MANY_ROWS = 32


class OneDnnProducts(TorchFunctionMode):
    """Inside this block, linear layers run in oneDNN. Torch's default, MKL, has half the speed on AMD CPUs."""

    @override
    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.nn.functional.linear and len(args) == 3 and torch.backends.mkldnn.is_available():
            inputs, weight, bias = args
            if inputs.dtype == weight.dtype == torch.float32 and inputs.shape[:-1].numel() >= _MANY_ROWS:
                return torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), weight, bias, "none", [], "")
        return func(*args, **kwargs or {})
