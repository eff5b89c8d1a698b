"""The quantgate pipeline, and the SDK and command line that run it."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quantgate_pipelines.client import Client
    from quantgate_pipelines.graph import quantize_and_gate
    from quantgate_pipelines.run import Run

__all__ = ["Client", "Run", "quantize_and_gate"]

_MODULES = {"Client": "client", "Run": "run", "quantize_and_gate": "graph"}


def __getattr__(name: str) -> object:
    """Import the SDK on first use, so that `--help` and each step's process do not wait for it."""
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
