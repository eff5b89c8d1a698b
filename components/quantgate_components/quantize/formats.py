"""What differs between ONNX and GGUF, outside the recipes. Each imports its tools only when it runs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quantgate_components.gate.results import MODEL, Weights
from quantgate_components.plan import Plan
from quantgate_components.quantize.recipes import format_of, recipe_named
from quantgate_runtime.settings import GGUF, ModelSettings, Tuning


@dataclass(frozen=True)
class Format:
    export: Callable[[Plan, Path, Path], None]
    """Write the source, unquantized, into a model folder."""
    calibrate: Callable[[Plan, Path, list[Any]], None]
    """Leave what the recipes need in the convert step's folder."""
    describe: Callable[[Path], Weights]
    tunings: tuple[Tuning, ...]
    """Engine settings to time, in order of preference, which settles near-ties."""


def _export_encoder(plan: Plan, source: Path, folder: Path) -> None:
    from quantgate_components.tasks.embedding.source import EmbeddingSource
    from quantgate_runtime.encoder.session import GRAPH

    EmbeddingSource(source, plan).export_onnx(folder / GRAPH)


def _calibrate_encoder(plan: Plan, converted: Path, rows: list[Any]) -> None:
    from quantgate_components.quantize.onnx.calibrate import calibrate, run_encoder

    calibrate(converted, rows, run_encoder)


def _export_decoder(plan: Plan, source: Path, folder: Path) -> None:
    from quantgate_components.quantize.onnx.decoder import export_decoder
    from quantgate_components.tasks.generation.precision import load_as
    from quantgate_components.tasks.generation.source import context_of
    from quantgate_runtime.encoder.session import GRAPH

    model = load_as(source, "auto")
    export_decoder(model, context_of(model), folder / GRAPH)


def _calibrate_decoder(plan: Plan, converted: Path, rows: list[Any]) -> None:
    from quantgate_components.quantize.onnx.calibrate import calibrate, run_decoder

    calibrate(converted, rows, run_decoder)


def _describe_onnx(folder: Path) -> Weights:
    from quantgate_components.quantize.onnx.graphs import tensor_types

    return Weights(types=tensor_types(folder))


def _export_gguf(plan: Plan, source: Path, folder: Path) -> None:
    from quantgate_components.quantize.gguf.converter import convert

    convert(source, plan.name, folder / GGUF)


def _calibrate_gguf(plan: Plan, converted: Path, rows: list[Any]) -> None:
    from quantgate_components.quantize.gguf.importance import IMPORTANCE, measure_importance

    if any(recipe_named(name).calibrated for name in plan.recipes if format_of(name) == "gguf"):
        measure_importance(converted / MODEL / GGUF, rows, converted / IMPORTANCE)


def _describe_gguf(folder: Path) -> Weights:
    from quantgate_components.quantize.gguf.weights import describe

    return describe(folder)


# A smaller batch keeps others waiting less.
_ENCODER_TUNINGS = tuple({"batch_tokens": tokens} for tokens in (256, 128, 512, 1024))
_DECODER_TUNINGS = ({"batch_tokens": 512},)
_GGUF_TUNINGS = tuple({"batch_tokens": tokens, "repack": repack} for tokens, repack in ((256, 1), (256, 0), (512, 1)))

_FORMATS = {
    ("embedding", "onnx"): Format(_export_encoder, _calibrate_encoder, _describe_onnx, _ENCODER_TUNINGS),
    ("generation", "onnx"): Format(_export_decoder, _calibrate_decoder, _describe_onnx, _DECODER_TUNINGS),
    ("generation", "gguf"): Format(_export_gguf, _calibrate_gguf, _describe_gguf, _GGUF_TUNINGS),
}


def format_for(settings: ModelSettings) -> Format:
    return _FORMATS[settings.task.name, settings.format]
