"""The importance matrix: for each weight, the mean square of each input channel on the calibration rows."""

import ctypes
import itertools
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import llama_cpp as llama
import numpy as np
from numpy.typing import NDArray

from quantgate_runtime import cpu
from quantgate_runtime.generation.backend import Chunk
from quantgate_runtime.generation.llama.context import MAX_BATCH, Context
from quantgate_runtime.generation.llama.library import File

IMPORTANCE = "importance.npz"

_F32 = 0


class _Tensor(ctypes.Structure):
    """ggml's `struct ggml_tensor`, up to its name. The bindings do not declare it."""


_Tensor._fields_ = [
    ("type", ctypes.c_int),
    ("buffer", ctypes.c_void_p),
    ("ne", ctypes.c_int64 * 4),
    ("nb", ctypes.c_size_t * 4),
    ("op", ctypes.c_int),
    ("op_params", ctypes.c_int32 * 16),
    ("flags", ctypes.c_int32),
    ("src", ctypes.POINTER(_Tensor) * 10),
    ("view_src", ctypes.c_void_p),
    ("view_offs", ctypes.c_size_t),
    ("data", ctypes.c_void_p),
    ("name", ctypes.c_char * 64),
]


def measure_importance(model: Path, rows: Sequence[list[int]], out: Path) -> None:
    collector = _Collector()
    callback = llama.ggml_backend_sched_eval_callback(collector.on_node)
    with (
        # Repacked weights would take other kernels, and a second copy of the model.
        closing(File(model, use_extra_bufts=False)) as file,
        closing(Context(file, 1, max(map(len, rows)), cpu.usable_cores(), cb_eval=callback)) as context,
    ):
        for row in rows:
            llama.llama_memory_clear(context.memory, False)
            for number, part in enumerate(itertools.batched(row, MAX_BATCH, strict=False)):
                # The last layer runs only where logits are asked for.
                context.run([Chunk(0, number * MAX_BATCH, list(part), min(len(part), 32))])
                if collector.failure:
                    raise collector.failure
    np.savez(out, allow_pickle=False, **collector.means())


class _Collector:
    def __init__(self) -> None:
        self.failure: Exception | None = None
        # For each weight, a row for each of its experts.
        self._squares: dict[str, NDArray[np.float64]] = {}
        self._counts: dict[str, NDArray[np.int64]] = {}
        self._op_name = llama.llama_cpp._lib.ggml_op_name
        self._op_name.restype = ctypes.c_char_p

    def on_node(self, address: int, asking: bool, _: object) -> bool:
        """llama.cpp asks about each node of the graph, and calls again when one that we want has run."""
        node = _Tensor.from_address(address)
        if asking:
            is_product = self._op_name(node.op) in (b"MUL_MAT", b"MUL_MAT_ID")
            return is_product and node.src[0].contents.name.endswith(b".weight") and node.src[1].contents.type == _F32
        try:
            self._add(node)
        except Exception as error:  # ctypes would only print it.
            self.failure = error
        return True

    def means(self) -> dict[str, NDArray[np.float32]]:
        """An expert that no row reached gets an even weighting."""
        means = {}
        for name, squares in self._squares.items():
            counts = self._counts[name][:, None]
            means[name] = np.where(counts, squares / np.maximum(counts, 1), 1).astype(np.float32).ravel()
        return means

    def _add(self, node: _Tensor) -> None:
        weight, inputs = node.src[0].contents, np.square(_view(node.src[1].contents, np.float32))
        name, width, matrices = weight.name.decode(), weight.ne[0], weight.ne[2]
        squares = self._squares.setdefault(name, np.zeros((matrices, width)))
        counts = self._counts.setdefault(name, np.zeros(matrices, np.int64))
        if self._op_name(node.op) == b"MUL_MAT_ID":
            chosen = _view(node.src[2].contents, np.int32)[0, 0]
            routed = np.broadcast_to(inputs[0], (*chosen.shape, width))
            groups = {int(expert): routed[chosen == expert] for expert in np.unique(chosen)}
        else:
            groups = {matrix: inputs[:, matrix::matrices].reshape(-1, width) for matrix in range(matrices)}
        for matrix, rows in groups.items():
            squares[matrix] += rows.sum(axis=0)
            counts[matrix] += len(rows)


def _view(tensor: _Tensor, kind: type[np.generic]) -> NDArray[Any]:
    """llama.cpp owns the memory, and reuses it once the callback returns."""
    shape, strides = tensor.ne[::-1], tensor.nb[::-1]
    size = 4 + sum((count - 1) * stride for count, stride in zip(shape, strides, strict=True))
    return np.ndarray(shape, kind, (ctypes.c_char * size).from_address(tensor.data), strides=strides)
