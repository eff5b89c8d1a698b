"""Choose a token from a row of logits."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from quantgate_runtime.errors import QuantgateError
from quantgate_runtime.generation.backend import Logits
from quantgate_runtime.generation.options import GenerationOptions
from quantgate_runtime.settings import Sampling

_GREEDY_BELOW = 1e-4


def log_softmax(logits: Logits) -> Logits:
    shifted: Logits = logits - logits.max(axis=-1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return shifted


class Sampler:
    """The order is transformers': bias and penalties, temperature, top-k, top-p, min-p."""

    def __init__(self, options: GenerationOptions, defaults: Sampling, prompt: list[int], index: int) -> None:
        asked = {name: value for name in Sampling.model_fields if (value := getattr(options, name)) is not None}
        self._settings = defaults.model_copy(update=asked)
        self._options = options
        self._seen = set(prompt) if self._settings.repetition_penalty != 1 else None
        self._counts = Counter[int]()
        self._biased = np.fromiter(options.logit_bias, np.intp)
        # OpenAI documents -100 as a ban.
        self._bias = np.array([-1e30 if b == -100 else b for b in options.logit_bias.values()], np.float32)
        self._random = np.random.default_rng(None if options.seed is None else [options.seed % 2**64, index])

    def choose(self, logits: Logits, allowed: NDArray[np.bool] | None) -> int:
        """It overwrites `logits`."""
        self._adjust(logits)
        if allowed is not None:
            logits = np.where(allowed, logits, np.float32(-np.inf))
        token = int(logits.argmax())
        if not np.isfinite(logits[token]):
            raise QuantgateError("The model gave logits that are not finite.")
        if self._settings.temperature >= _GREEDY_BELOW and self._settings.top_k != 1:
            token = self._draw(logits, logits[token])
        self._counts[token] += 1
        if self._seen is not None:
            self._seen.add(token)
        return token

    def _adjust(self, logits: Logits) -> None:
        if self._seen:
            seen, penalty = np.fromiter(self._seen, np.intp), self._settings.repetition_penalty
            logits[seen] *= np.where(logits[seen] > 0, 1 / penalty, penalty)
        frequency, presence = self._options.frequency_penalty, self._options.presence_penalty
        if (frequency or presence) and self._counts:
            counts = np.fromiter(self._counts.values(), np.float32)
            logits[np.fromiter(self._counts, np.intp)] -= frequency * counts + presence
        if len(self._biased):
            logits[self._biased] += self._bias

    def _draw(self, logits: Logits, best: np.float32) -> int:
        settings, tokens = self._settings, None
        if 0 < settings.top_k < len(logits):
            tokens = np.flatnonzero(logits >= np.partition(logits, -settings.top_k)[-settings.top_k])
            logits = logits[tokens]
        # The likeliest token gets a weight of 1.
        weights = np.exp((logits - best) / np.float32(settings.temperature))
        floor = max(settings.min_p, _nucleus_floor(weights, settings.top_p), 1e-12)
        kept = np.flatnonzero(weights >= floor)
        totals = np.cumsum(weights[kept], dtype=np.float64)
        place = kept[min(int(np.searchsorted(totals, self._random.random() * totals[-1])), len(kept) - 1)]
        return int(place if tokens is None else tokens[place])


def _nucleus_floor(weights: Logits, top_p: float) -> float:
    """The weight of the last token that top-p keeps."""
    if top_p >= 1:
        return 0
    total = weights.sum()
    # All the tokens under this bound together are within the share that is dropped, so they need no sorting.
    descending = np.sort(weights[weights >= min(1, total * (1 - top_p) / len(weights))])[::-1]
    last = np.searchsorted(np.cumsum(descending, dtype=np.float64), top_p * total)
    return float(descending[min(int(last), len(descending) - 1)])
