"""Choose how one activation becomes uint8.

A scale is either fixed or set by each token for itself, so no answer depends on its batch or its padding.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import onnx_ir as ir

from quantgate_runtime.encoder.session import Floats

BLOCK = 64
# The orthonormal Hadamard matrix. It is its own inverse.
HADAMARD = ((-1.0) ** np.bitwise_count(np.arange(BLOCK)[:, None] & np.arange(BLOCK)) / 8).astype(np.float32)

# Room for text that goes further than the calibration rows did.
_HEADROOM = 1.1
_FIXED_STRENGTH = 0.75
_LOWEST = {"Gelu": -0.171, "Relu": -1e-6}
_LOW_ZERO_POINT = 32


@dataclass(frozen=True)
class Site:
    activation: ir.Value
    ranges: Floats
    weights: Sequence[Floats]


@dataclass(frozen=True)
class Scheme:
    scaling: Literal["fixed", "token maximum", "token magnitude"]
    factors: Floats | None = None
    """Smoothing: channels are divided by these, and the weights' rows multiplied."""
    zero_point: int = 128
    scale: float = 0
    """The fixed scale, or the least that a token may have."""
    rotate: bool = False

    def transform(self, weight: Floats) -> Floats:
        if self.factors is not None:
            weight = weight * self.factors[:, None]
        if self.rotate:
            weight = (HADAMARD @ weight.reshape(-1, BLOCK, weight.shape[1])).reshape(weight.shape)
        return weight


def rotated(site: Site) -> Scheme:
    """The most accurate scheme, whatever it costs."""
    factors = _smoothing(site, 0.5)
    return Scheme("token magnitude", factors, rotate=len(factors) % BLOCK == 0)


def lean(site: Site) -> Scheme:
    """As few passes over the activation as its kind allows. In a small model they rival the products."""
    producer = site.activation.producer()
    if producer and producer.op_type in _LOWEST:
        # Bounded below, so nearly the whole range can go to positive values. Its outliers belong to a few
        # tokens, not to channels, and smoothing them makes every other token worse.
        least = -_LOWEST[producer.op_type] / _LOW_ZERO_POINT
        return Scheme("token maximum", zero_point=_LOW_ZERO_POINT, scale=least)
    if producer and producer.op_type == "Mul" and not any(v and v.const_value for v in producer.inputs):
        # A gated product, which nothing bounds.
        return Scheme("token magnitude", _smoothing(site, 0.5))
    # A norm's output, or attention's average of values. Every token has about the same size.
    factors = _smoothing(site, _FIXED_STRENGTH)
    smoothed = _HEADROOM * site.ranges / factors
    low, high = min(float(smoothed.min()), 0), max(float(smoothed.max()), 1e-20)
    return Scheme("fixed", factors, round(255 * low / (low - high)), (high - low) / 255)


def _smoothing(site: Site, strength: float) -> Floats:
    """Per-channel factors that move a share of each outlier from the activations into the weights.

    The floors keep a channel that calibration happened to find quiet from being magnified.
    """
    peaks = np.abs(site.ranges).max(axis=0), np.max([np.abs(w).max(axis=1) for w in site.weights], axis=0)
    ours, theirs = (np.maximum(side, max(np.median(side), 1e-8)) for side in peaks)
    factors: Floats = (ours**strength / theirs ** (1 - strength)).astype(np.float32)
    return factors
