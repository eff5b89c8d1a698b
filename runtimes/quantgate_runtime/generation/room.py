"""Fit the slots and the context to the container's memory."""

from dataclasses import dataclass

from quantgate_runtime.errors import InputError
from quantgate_runtime.generation.backend import MAX_SCORED_ROWS, Room
from quantgate_runtime.limits import Limits

SLOTS, CONTEXT = 16, 16384
_TOKENS_PER_SLOT = 1024
_SHORTEST_CONTEXT = 512
_STEP = 256
# Python, its libraries, the tokenizer, and the engine's working buffers.
_BASE_BYTES = 550 << 20


@dataclass(frozen=True)
class Footprint:
    """In bytes, except for the vocabulary's size."""

    weights: int
    per_token: int
    per_slot: int
    vocabulary: int

    def total(self, slots: int, capacity: int) -> int:
        logits = 3 * 4 * self.vocabulary * (slots + MAX_SCORED_ROWS)
        return _BASE_BYTES + self.weights + logits + slots * self.per_slot + capacity * self.per_token


def fit(footprint: Footprint, longest: int, limits: Limits) -> Room:
    """Slots draw on one pool of tokens. What was asked for is given in full or refused, and defaults shrink."""
    if limits.context and limits.context > longest:
        raise InputError(f"--context is {limits.context}, and this model has at most {longest}: ask for less.")
    least = _round_up(limits.context or min(longest, _SHORTEST_CONTEXT))
    slots = limits.slots or SLOTS
    # A recurrent state is paid for by the slot, so fewer slots leave more for the context.
    while (
        not limits.slots and slots > 1 and slots * footprint.per_slot > (limits.memory - footprint.total(0, least)) / 2
    ):
        slots //= 2
    if (needed := footprint.total(slots, least)) > limits.memory:
        raise InputError(
            f"The model needs {needed >> 20:,} MiB for a context of {least} tokens, and the memory limit is "
            f"{limits.memory >> 20:,} MiB: raise the limit, or ask for less with --context or --slots."
        )
    context = limits.context or min(longest, CONTEXT)
    wanted = _round_up(max(context, limits.cache or slots * min(context, _TOKENS_PER_SLOT)))
    affordable = (limits.memory - footprint.total(slots, 0)) // max(1, footprint.per_token) // _STEP * _STEP
    capacity = min(wanted, affordable)
    return Room(slots, min(context, capacity), capacity, footprint.total(slots, capacity))


def _round_up(tokens: int) -> int:
    return -(-tokens // _STEP) * _STEP
