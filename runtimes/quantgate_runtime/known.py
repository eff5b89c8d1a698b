"""How far an answer is from a known one. A pod checks this as it starts, and a deploy checks it over HTTP."""

import base64
from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from quantgate_runtime.artifact import KnownAnswer


def vector_distance(known: KnownAnswer, found: ArrayLike) -> float:
    expected = np.frombuffer(base64.b64decode(str(known.expected)), "<f4")
    if np.shape(found) != expected.shape:
        return np.inf
    return float(np.linalg.norm(np.asarray(found, float) - expected) / np.linalg.norm(expected))


def logprob_distance(known: KnownAnswer, found: Sequence[float]) -> float:
    expected = cast("list[float]", known.expected)
    return float(np.abs(np.subtract(found, expected)).mean()) if len(found) == len(expected) else np.inf
