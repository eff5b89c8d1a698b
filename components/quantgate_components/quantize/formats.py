"""What differs between ONNX and GGUF, outside the recipes. Each imports its tools only when it runs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from quantgate_components.gate.results import MODEL, Weights
from quantgate_components.plan import Plan
from quantgate_components.quantize.recipes import recipe_named
from quantgate_runtime.settings import GGUF, Tuning


@dataclass(frozen=True)
class Format:
    name: Literal["onnx", "gguf"]
    export: Callable[[Plan, Path, Path], None]
    """Write the source, unquantized, into a model folder."""
    calibrate: Callable[[Plan, Path, list[Any]], None]
    """Leave what the recipes need in the convert step's folder."""
    describe: Callable[[Path], Weights]
    tunings: tuple[Tuning, ...]
    """Engine settings to time, in order of preference, which settles near-ties."""


def _export_onnx(plan: Plan, source: Path, folder: Path) -> None:
    from quantgate_components.tasks.embedding.source import EmbeddingSource
    from quantgate_runtime.encoder.session import GRAPH

    EmbeddingSource(source, plan).export_onnx(folder / GRAPH)


def _calibrate_onnx(plan: Plan, converted: Path, rows: list[Any]) -> None:
    from quantgate_components.quantize.onnx.calibrate import calibrate

    calibrate(converted, rows)


def _describe_onnx(folder: Path) -> Weights:
    from quantgate_components.quantize.onnx.graphs import tensor_types

    return Weights(types=tensor_types(folder))


def _export_gguf(plan: Plan, source: Path, folder: Path) -> None:
    from quantgate_components.quantize.gguf.converter import convert

    convert(source, plan.name, folder / GGUF)


def _calibrate_gguf(plan: Plan, converted: Path, rows: list[Any]) -> None:
    from quantgate_components.quantize.gguf.importance import IMPORTANCE, measure_importance

    if any(recipe_named(name).calibrated for name in plan.recipes):
        measure_importance(converted / MODEL / GGUF, rows, converted / IMPORTANCE)


def _describe_gguf(folder: Path) -> Weights:
    from quantgate_components.quantize.gguf.weights import describe

    return describe(folder)


# A smaller batch keeps others waiting less.
_ONNX_TUNINGS = tuple({"batch_tokens": tokens} for tokens in (256, 128, 512, 1024))
_GGUF_TUNINGS = tuple({"batch_tokens": tokens, "repack": repack} for tokens, repack in ((256, 1), (256, 0), (512, 1)))

FORMATS = {
    "onnx": Format("onnx", _export_onnx, _calibrate_onnx, _describe_onnx, _ONNX_TUNINGS),
    "gguf": Format("gguf", _export_gguf, _calibrate_gguf, _describe_gguf, _GGUF_TUNINGS),
}
