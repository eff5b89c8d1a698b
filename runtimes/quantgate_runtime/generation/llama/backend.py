"""The generation backend for GGUF files."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import llama_cpp as llama
import numpy as np

from quantgate_runtime.errors import InputError, QuantgateError
from quantgate_runtime.generation.backend import Chunk, Logits, Room
from quantgate_runtime.generation.llama.context import Context
from quantgate_runtime.generation.llama.library import File
from quantgate_runtime.generation.room import Footprint, fit
from quantgate_runtime.limits import Limits
from quantgate_runtime.settings import Tuning

# From this many rows on, llama.cpp's attention works in tiles over the cells of every sequence in the batch.
_TILED_ROWS = 64


class LlamaBackend:
    row_cost = 0.6

    def __init__(self, path: Path, context: int, tuning: Tuning, limits: Limits) -> None:
        self._path, self._limits, self._longest = path, limits, context
        self._repack = bool(tuning.get("repack", 1))
        _on_a_passing_thread(self._start)
        self._window = max(1, llama.llama_model_n_swa(self._file.model))

    @property
    def kernels(self) -> str:
        return self._file.kernels

    def run(self, chunks: Sequence[Chunk]) -> Logits:
        first, *rest = _batches(chunks)
        if not rest:
            return self._context.run(first)
        return np.concatenate([self._context.run(batch).copy() for batch in (first, *rest)])

    def can_resume(self, slot: int, length: int) -> bool:
        """The earliest position that a recurrent model still has is its latest."""
        memory = self._context.memory
        whole = length == llama.llama_memory_seq_pos_max(memory, slot) + 1
        return bool(whole or llama.llama_memory_seq_pos_min(memory, slot) <= max(0, length - self._window))

    def truncate(self, slot: int, length: int) -> None:
        if not llama.llama_memory_seq_rm(self._context.memory, slot, length, -1):
            raise QuantgateError("llama.cpp could not cut a cached prompt short.")

    def copy(self, source: int, target: int) -> None:
        """No data moves: both slots now name the same cells."""
        llama.llama_memory_seq_cp(self._context.memory, source, target, -1, -1)

    def free(self, slot: int) -> None:
        llama.llama_memory_seq_rm(self._context.memory, slot, -1, -1)

    def tune(self, tuning: Tuning) -> None:
        if self._repack != bool(tuning.get("repack", 1)):
            self.close()
            self._repack = not self._repack
            _on_a_passing_thread(self._start)

    def close(self) -> None:
        self._context.close()
        self._file.close()

    def _start(self) -> None:
        # Repacking lays the weights out for this CPU's kernels, and is the only way to AMX.
        self._file = File(self._path, use_extra_bufts=self._repack)
        try:
            self.room = self._fit()
            self._context = Context(self._file, self.room.slots, self.room.capacity, self._limits.threads)
        except QuantgateError:
            self._file.close()
            raise

    def _fit(self) -> Room:
        room = fit(self._footprint(), self._longest, self._limits)
        original = int(self._file.metadata("{}.rope.scaling.original_context_length") or 0)
        # llama.cpp switches LongRoPE to its long factors by the size of the whole cache, not of one text.
        if self._file.metadata("{}.rope.scaling.attn_factor") and room.context <= original < room.capacity:
            return replace(room, capacity=original)
        return room

    def _footprint(self) -> Footprint:
        """Run two tokens and weigh the state, since every architecture has a formula of its own."""
        model = self._file.model
        if llama.llama_model_has_encoder(model) or llama.llama_model_is_diffusion(model):
            raise InputError(f"{self._path} is not a model that writes a token at a time: give a chat model.")
        sizes = []
        with closing(Context(self._file, 1, 256, self._limits.threads)) as trial:
            if not trial.memory or llama.llama_pooling_type(trial.handle) > llama.LLAMA_POOLING_TYPE_NONE:
                raise InputError(f"{self._path} is an embedding model: pass its source to `quantgate run`.")
            for position in range(2):
                trial.run([Chunk(0, position, [0], 1)])
                sizes.append(llama.llama_state_seq_get_size(trial.handle, 0))
        return Footprint(
            weights=llama.llama_model_size(model),
            per_token=sizes[1] - sizes[0],
            per_slot=2 * sizes[0] - sizes[1],
            vocabulary=llama.llama_vocab_n_tokens(self._file.vocabulary),
        )


def _on_a_passing_thread(work: Callable[[], None]) -> None:
    """A thread keeps its OpenMP team for life. With two teams, libgomp sleeps at each barrier, at half the speed."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(work).result()


def _batches(chunks: Sequence[Chunk]) -> list[list[Chunk]]:
    """A long chunk runs alone. With seven answers beside it, a 200-token prompt takes a quarter longer."""
    batches: list[list[Chunk]] = [[]]
    for chunk in chunks:
        lengths = [len(each.tokens) for each in (*batches[-1], chunk)]
        if batches[-1] and max(lengths) > 1 and sum(lengths) >= _TILED_ROWS:
            batches.append([])
        batches[-1].append(chunk)
    return batches
