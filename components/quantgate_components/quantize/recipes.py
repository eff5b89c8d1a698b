"""The table of recipes. Each imports its tools only when it runs."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from quantgate_runtime.settings import FormatName


@dataclass(frozen=True)
class Recipe:
    summary: str
    quantize: Callable[[Path, Path], None] | None
    """Read the convert step's folder, and write weights into the candidate's."""
    shares_batches: bool = True
    calibrated: bool = True
    bits: float = 8
    """About how many each weight takes."""


def _own(converted: Path, out: Path, *, rotate: bool) -> None:
    from quantgate_components.quantize.onnx import int8

    int8.quantize(converted, out, rotate=rotate)


def _stock(converted: Path, out: Path, *, per_channel: bool) -> None:
    from quantgate_components.quantize.onnx import stock

    stock.quantize(converted, out, per_channel=per_channel)


def _gguf(converted: Path, out: Path, *, kind: str, weighted: bool) -> None:
    from quantgate_components.quantize.gguf import weights

    weights.quantize(converted, out, kind, weighted=weighted)


def _gguf_recipe(kind: str, bits: float) -> tuple[str, Recipe]:
    weighted = bits < 8
    summary = f"llama.cpp's {kind}{', with an importance matrix' if weighted else ''}"
    quantize = partial(_gguf, kind=kind, weighted=weighted)
    return f"gguf-{kind.lower()}", Recipe(summary, quantize, calibrated=weighted, bits=bits)


_GGUF_BITS = {
    "Q8_0": 8.5,
    "Q6_K": 6.6,
    "Q5_K_M": 5.7,
    "Q4_K_M": 4.9,
    "Q4_K_S": 4.6,
    "IQ4_XS": 4.4,
    "IQ4_NL": 4.6,
    "Q4_0": 4.6,
}

RECIPES = {
    "onnx-int8": Recipe(
        "Smoothed, with the cheapest scaling that suits each activation. A language model's are all rotated",
        partial(_own, rotate=False),
    ),
    "onnx-int8-rotated": Recipe("Smoothed and rotated, with one scale for each token", partial(_own, rotate=True)),
    # These two scale a whole batch at once, so an answer would depend on its batch-mates.
    "onnx-int8-dynamic": Recipe(
        "Optimum's stock recipe, with one scale for each tensor",
        partial(_stock, per_channel=False),
        shares_batches=False,
    ),
    "onnx-int8-per-channel": Recipe(
        "Optimum's recipe, with one scale for each output channel",
        partial(_stock, per_channel=True),
        shares_batches=False,
    ),
    **dict(itertools.starmap(_gguf_recipe, _GGUF_BITS.items())),
}

READY_MADE = "gguf-ready-made"
_AS_GIVEN = Recipe("A ready-made file, served with the source's tokenizer and template", None, calibrated=False)


def recipe_named(name: str) -> Recipe:
    return _AS_GIVEN if name.startswith(READY_MADE) else RECIPES[name]


def format_of(recipe: str) -> FormatName:
    return "onnx" if recipe.startswith("onnx") else "gguf"
