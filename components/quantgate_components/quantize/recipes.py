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


def _own(converted: Path, out: Path, *, rotate: bool) -> None:
    from quantgate_components.quantize.onnx import int8, schemes

    int8.quantize(converted, out, schemes.rotated if rotate else schemes.lean)


def _stock(converted: Path, out: Path, *, per_channel: bool) -> None:
    from quantgate_components.quantize.onnx import stock

    stock.quantize(converted, out, per_channel=per_channel)


RECIPES = {
    "onnx-int8": Recipe(
        "Smoothed, with fixed scales after norms and attention, and one for each token elsewhere",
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
}
