"""The table of recipes. Each imports its tools only when it runs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path


@dataclass(frozen=True)
class Recipe:
    summary: str
    quantize: Callable[[Path, Path], None]
    """Read the convert step's folder, and write weights into the candidate's."""
    shares_batches: bool = True


def _per_token(converted: Path, out: Path, *, rotate: bool) -> None:
    from quantgate_components.quantize.onnx import int8

    int8.quantize(converted, out, rotate=rotate)


def _stock(converted: Path, out: Path, *, per_channel: bool) -> None:
    from quantgate_components.quantize.onnx import stock

    stock.quantize(converted, out, per_channel=per_channel)


RECIPES = {
    "onnx-int8": Recipe(
        "Smoothed, with one scale for each token and each output channel",
        partial(_per_token, rotate=False),
    ),
    "onnx-int8-rotated": Recipe(
        "As onnx-int8, with outliers spread by a Hadamard rotation",
        partial(_per_token, rotate=True),
    ),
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
}
