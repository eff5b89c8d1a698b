"""Quantize a GGUF file, and describe the weights that one really holds."""

import ctypes
from collections import Counter
from pathlib import Path

import llama_cpp as llama
import numpy as np
from gguf import GGUFReader, ReaderTensor

from quantgate_components.gate.results import MODEL, Weights
from quantgate_components.quantize.gguf.importance import IMPORTANCE
from quantgate_runtime import cpu
from quantgate_runtime.errors import QuantgateError
from quantgate_runtime.generation.llama.library import take_error
from quantgate_runtime.settings import GGUF

# The types that llama.cpp has AMX kernels for. It also needs a multiple of 32 rows.
_AMX_TYPES = {"Q4_0", "Q4_1", "Q8_0", "Q4_K", "Q5_K", "Q6_K", "IQ4_XS"}
_BUFFER_BYTES = 1 << 30


def quantize(converted: Path, out: Path, kind: str, *, weighted: bool) -> None:
    settings = llama.llama_model_quantize_default_params()
    settings.ftype = getattr(llama, f"LLAMA_FTYPE_MOSTLY_{kind}")
    settings.nthread, settings.max_buf_size = cpu.usable_cores(), _BUFFER_BYTES
    # llama.cpp reads these arrays in place, so they must outlive the call.
    importance = dict(np.load(converted / IMPORTANCE)) if weighted else {}
    if importance:
        entry, floats = llama.llama_model_imatrix_data, ctypes.POINTER(ctypes.c_float)
        entries = [entry(name.encode(), means.ctypes.data_as(floats), means.size) for name, means in importance.items()]
        # The extra, empty entry ends the list.
        settings.imatrix = (entry * (len(entries) + 1))(*entries)
    if llama.llama_model_quantize(bytes(converted / MODEL / GGUF), bytes(out / GGUF), ctypes.byref(settings)):
        raise QuantgateError(f"llama.cpp could not quantize to {kind} ({take_error()}).")


def describe(folder: Path) -> Weights:
    """A recipe's name is only its main type: a width that is not a multiple of 256 gets another."""
    tensors = GGUFReader(folder / GGUF).tensors
    types = Counter[str]()
    for tensor in tensors:
        types[tensor.tensor_type.name] += int(tensor.n_elements)
    # With an output matrix of its own, a model only looks rows up in its embedding table.
    looked_up = "token_embd.weight" if any(tensor.name == "output.weight" for tensor in tensors) else ""
    products = [tensor for tensor in tensors if len(tensor.shape) > 1 and tensor.name != looked_up]
    on_amx = sum(int(tensor.n_elements) for tensor in products if _has_amx_kernel(tensor))
    return Weights(types=dict(types.most_common()), amx_share=on_amx / sum(int(t.n_elements) for t in products))


def _has_amx_kernel(tensor: ReaderTensor) -> bool:
    """The experts of a mixture go through another operator, which has none."""
    return tensor.tensor_type.name in _AMX_TYPES and tensor.shape[1] % 32 == 0 and "_exps" not in tensor.name
