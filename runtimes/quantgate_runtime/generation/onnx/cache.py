"""The keys and values of every slot. Each has addresses for a whole context, and memory only for what it holds."""

import math
import mmap
from dataclasses import dataclass

import numpy as np

from quantgate_runtime.encoder.session import Floats


@dataclass(frozen=True)
class Geometry:
    tensors: int
    """Two for each layer."""
    heads: int
    width: int

    @property
    def bytes_per_token(self) -> int:
        return 4 * self.tensors * self.heads * self.width


class Cache:
    def __init__(self, geometry: Geometry, slots: int, context: int) -> None:
        # A head then starts on a page of its own.
        positions = -(-context // 1024) * 1024
        shape = geometry.tensors, slots, geometry.heads, positions, geometry.width
        flags = mmap.MAP_PRIVATE | getattr(mmap, "MAP_NORESERVE", 0)
        self._memory = mmap.mmap(-1, 4 * math.prod(shape), flags)
        if hasattr(mmap, "MADV_NOHUGEPAGE"):  # One token would take 2 MB in every head.
            self._memory.madvise(mmap.MADV_NOHUGEPAGE)
        self.values: Floats = np.frombuffer(self._memory, np.float32).reshape(shape)
        self.lengths = np.zeros(slots, np.int32)

    def copy(self, source: int, target: int) -> None:
        length = self.lengths[target] = self.lengths[source]
        for tensor in self.values:
            tensor[target, :, :length] = tensor[source, :, :length]

    def truncate(self, slot: int, length: int) -> None:
        """Give the system back the pages past that length, unless they are too few to be worth it."""
        dropped, self.lengths[slot] = self.lengths[slot] - length, length
        if dropped < 32:
            return
        per_tensor, per_slot, per_head, per_token, _ = self.values.strides
        kept = -(-length * per_token // mmap.PAGESIZE) * mmap.PAGESIZE
        step = per_head if kept else per_slot
        for first in range(slot * per_slot, len(self._memory), per_tensor):
            for start in range(first, first + per_slot, step):
                self._memory.madvise(mmap.MADV_DONTNEED, start + kept, step - kept)
