"""What the scheduler needs from an engine that runs a decoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from quantgate_runtime.settings import Tuning

# Each row of logits takes up to a megabyte.
MAX_SCORED_ROWS = 64

type Logits = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Chunk:
    """Tokens to add to a slot that holds `start` of them. The last `outputs` need their logits."""

    slot: int
    start: int
    tokens: list[int]
    outputs: int


@dataclass(frozen=True)
class Room:
    slots: int
    context: int
    """Tokens in one slot."""
    capacity: int
    """Tokens in all slots together."""
    memory: int = 0
    """The least memory limit that gives this much room, in bytes."""


class Backend(Protocol):
    """A slot holds the model's memory of one run of tokens. Only one thread at a time calls a backend."""

    @property
    def room(self) -> Room: ...

    @property
    def kernels(self) -> str:
        """The instruction set that its products run on."""

    @property
    def row_cost(self) -> float:
        """About what one more row adds to the time of a step that has one, as a share of it."""

    def run(self, chunks: Sequence[Chunk]) -> Logits:
        """Return the wanted rows in order. They may be written to, and last until the next call."""

    def can_resume(self, slot: int, length: int) -> bool:
        """Whether the slot can go on from its first `length` tokens.

        A recurrent layer keeps only its latest state, and a sliding window forgets early tokens.
        """

    def truncate(self, slot: int, length: int) -> None: ...

    def copy(self, source: int, target: int) -> None:
        """Give an empty slot all that another holds."""

    def free(self, slot: int) -> None: ...

    def tune(self, tuning: Tuning) -> None:
        """Apply other settings, while every slot is empty."""

    def close(self) -> None: ...
