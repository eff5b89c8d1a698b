"""The generation backend for ONNX graphs."""

import itertools
import mmap
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from quantgate_runtime import cpu, memory
from quantgate_runtime.encoder.session import GRAPH
from quantgate_runtime.generation.backend import Chunk, Logits
from quantgate_runtime.generation.onnx.cache import Cache
from quantgate_runtime.generation.onnx.session import DecoderSession
from quantgate_runtime.generation.room import Footprint, fit
from quantgate_runtime.limits import Limits
from quantgate_runtime.settings import Tuning

# Every slot in the short lane is padded to its longest chunk.
_SHORT_TOKENS = 12


class OnnxBackend:
    row_cost = 0.12

    def __init__(self, folder: Path, context: int, limits: Limits) -> None:
        weights = (folder / f"{GRAPH}.data").stat().st_size
        # A large model's FP32 graph is only checked and calibrated, straight from its file.
        mapped = weights > 0.7 * limits.memory
        self._session = DecoderSession(folder / GRAPH, limits.threads, prepack=not mapped)
        # Packing the weights leaves gaps of over half their size.
        memory.give_back()
        geometry, self._width = self._session.geometry, self._session.results[0].shape[1]
        last_pages = geometry.tensors * geometry.heads * mmap.PAGESIZE
        footprint = Footprint(0 if mapped else weights, geometry.bytes_per_token, last_pages, self._width)
        self.room = fit(footprint, context, limits)
        self.kernels = cpu.kernel_class()
        self._cache = Cache(geometry, self.room.slots, self.room.context)

    def run(self, chunks: Sequence[Chunk]) -> Logits:
        """The answers in progress travel with the first prompt's chunk, and any other gets a pass of its own."""
        short = [chunk for chunk in chunks if len(chunk.tokens) <= _SHORT_TOKENS]
        long = [chunk for chunk in chunks if len(chunk.tokens) > _SHORT_TOKENS]
        logits = [self._pass(short, long[:1]), *(self._pass([], [chunk]) for chunk in long[1:])]
        order = [*short, *long]
        if len(logits) == 1 and order == list(chunks):
            return logits[0]
        parts = np.split(np.concatenate(logits), np.cumsum([chunk.outputs for chunk in order])[:-1])
        by_slot = {chunk.slot: part for chunk, part in zip(order, parts, strict=True)}
        return np.concatenate([by_slot[chunk.slot] for chunk in chunks])

    def can_resume(self, slot: int, length: int) -> bool:
        return True

    def truncate(self, slot: int, length: int) -> None:
        self._cache.truncate(slot, length)

    def copy(self, source: int, target: int) -> None:
        self._cache.copy(source, target)

    def free(self, slot: int) -> None:
        self._cache.truncate(slot, 0)

    def tune(self, tuning: Tuning) -> None:
        """Its only setting is the scheduler's."""

    def close(self) -> None:
        del self._session, self._cache

    def _pass(self, short: Sequence[Chunk], long: Sequence[Chunk]) -> Logits:
        chunks = (*short, *long)
        ends = itertools.accumulate(len(chunk.tokens) for chunk in chunks)
        wanted = [place for chunk, end in zip(chunks, ends, strict=True) for place in range(end - chunk.outputs, end)]
        # The graph needs a row to work on.
        [logits] = self._session.run(self._cache, short, long, wanted or [0])
        return logits[: len(wanted)]
