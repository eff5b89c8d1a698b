"""A llama.cpp context: the memory of every slot, in one pool of cells that slots can share."""

import ctypes
from collections.abc import Sequence
from typing import Any

import llama_cpp as llama
import numpy as np

from quantgate_runtime.errors import QuantgateError
from quantgate_runtime.generation.backend import MAX_SCORED_ROWS, Chunk, Logits
from quantgate_runtime.generation.llama.library import File, take_error

MAX_BATCH = 512


class Context:
    """Owns the context and its batch until `close`, which must come before the file's."""

    def __init__(self, file: File, slots: int, capacity: int, threads: int, **parameters: Any) -> None:
        settings = llama.llama_context_default_params()
        settings.n_ctx, settings.n_seq_max = capacity, slots
        settings.n_batch = settings.n_ubatch = MAX_BATCH
        settings.n_outputs_max = slots + MAX_SCORED_ROWS
        settings.n_threads = settings.n_threads_batch = threads
        settings.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_ENABLED
        # Shared cells are never overwritten, so a cache that is only a window wide could run out.
        settings.kv_unified = settings.swa_full = settings.no_perf = True
        for name, value in parameters.items():
            setattr(settings, name, value)
        handle = llama.llama_init_from_model(file.model, settings)
        if not handle:
            raise QuantgateError(f"llama.cpp could not start the model ({take_error()}).")
        self.handle = handle
        self.memory: Any = llama.llama_get_memory(handle)
        self._batch: Any = llama.llama_batch_ext_init(handle)
        self._width = llama.llama_vocab_n_tokens(file.vocabulary)
        # Models with multimodal RoPE read only the first of these for a text token.
        self._position = (ctypes.c_int32 * 4)()

    def run(self, chunks: Sequence[Chunk]) -> Logits:
        """The rows are a view of llama.cpp's buffer."""
        batch, position = self._batch, self._position
        llama.llama_batch_ext_clear(batch)
        for chunk in chunks:
            for position[0], token in enumerate(chunk.tokens, chunk.start):
                place = llama.llama_batch_ext_add_token(batch, chunk.slot, token)
                if place < 0:
                    raise QuantgateError(f"The GGUF has {self._width:,} tokens, fewer than the tokenizer.")
                llama.llama_batch_ext_set_pos(batch, place, position)
            for back in range(chunk.outputs):
                llama.llama_batch_ext_set_output_logits(batch, place - back, True)
        if status := llama.llama_process(self.handle, llama.LLAMA_PROCESS_TYPE_DECODE, batch):
            raise QuantgateError(f"llama.cpp failed with status {status} ({take_error()}).")
        if not (rows := sum(chunk.outputs for chunk in chunks)):
            return np.empty((0, self._width), np.float32)
        logits: Logits = np.ctypeslib.as_array(llama.llama_get_logits(self.handle), (rows, self._width))
        return logits

    def close(self) -> None:
        llama.llama_batch_ext_free(self._batch)
        llama.llama_free(self.handle)
