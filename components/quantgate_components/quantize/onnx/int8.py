"""Rewrite a graph's weight products as uint8 x int8, the one pairing that ONNX Runtime sends to AMX.

Each token has its own scale, so no answer depends on its batch or its padding.
"""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx_ir as ir
from numpy.typing import ArrayLike, NDArray

from quantgate_components.gate.results import MODEL
from quantgate_components.quantize.onnx import graphs
from quantgate_components.quantize.onnx.calibrate import PEAKS
from quantgate_runtime.encoder.session import GRAPH, Floats

_ZERO_POINT = 128
_BLOCK = 64
# The orthonormal Hadamard matrix. It is its own inverse.
_HADAMARD = ((-1.0) ** np.bitwise_count(np.arange(_BLOCK)[:, None] & np.arange(_BLOCK)) / 8).astype(
    np.float32
)


def quantize(converted: Path, out: Path, *, rotate: bool) -> None:
    model = ir.load(converted / MODEL / GRAPH)
    rewrite(model, np.load(converted / PEAKS), rotate=rotate)
    graphs.save(model, out / GRAPH)


def rewrite(model: ir.Model, peaks: Mapping[str, Floats], *, rotate: bool) -> None:
    model.opset_imports["com.microsoft"] = 1
    writer = _Writer(model.graph)
    for activation, products in graphs.weight_products(model.graph).items():
        writer.replace_products(activation, products, peaks[str(activation.name)], rotate)
    for node in list(model.graph):
        if node.op_type == "Gather" and (ids := node.inputs[1]) and ids.name == "input_ids":
            writer.replace_lookup(node)


def smoothing(peaks: Floats, weights: Sequence[Floats]) -> Floats:
    """Per-channel factors that move half of each outlier from the activations into the weights.

    The floors keep a channel that calibration happened to find quiet from being magnified.
    """
    weight_peaks = np.max([np.abs(weight).max(axis=1) for weight in weights], axis=0)
    ours, theirs = (np.maximum(side, max(np.median(side), 1e-8)) for side in (peaks, weight_peaks))
    factors: Floats = np.sqrt(ours / theirs).astype(np.float32)
    return factors


def to_int8(values: Floats, axis: int) -> tuple[NDArray[np.int8], Floats]:
    """Symmetric, with the largest magnitude along `axis` at 127."""
    scales = np.maximum(np.abs(values).max(axis=axis, keepdims=True), np.float32(1e-30)) / np.float32(127)
    return np.ascontiguousarray(np.rint(values / scales), np.int8), scales


class _Writer:
    def __init__(self, graph: ir.Graph) -> None:
        self._graph = graph
        self._numbers = itertools.count()
        self._shared: dict[Hashable, ir.Value] = {}

    def replace_products(
        self, activation: ir.Value, products: Sequence[ir.Node], peaks: Floats, rotate: bool
    ) -> None:
        """Quantize `activation` once, for all the products that read it."""
        width = len(peaks)
        rotate = rotate and width % _BLOCK == 0
        factors = smoothing(peaks, [graphs.weight_of(product) for product in products])
        rows = self._op("Mul", activation, self._constant(1 / factors))
        if rotate:
            blocks = self._op("Reshape", rows, self._small([-1, _BLOCK]))
            rows = self._op("MatMul", blocks, self._small(_HADAMARD))
        rows = self._op("Reshape", rows, self._small([-1, width]))
        largest = self._op("ReduceMax", self._op("Abs", rows), self._small([1]), keepdims=0)
        # A row of zeros gets scale 0. Whatever it quantizes to, its product is multiplied by that 0.
        scales = self._op("Mul", largest, self._small(np.float32(1 / 127)))
        quantized = self._op("QuantizeLinear", rows, scales, self._zero_points(activation), axis=0)
        scales = self._op("Unsqueeze", scales, self._small([1]))
        for product in products:
            weight = graphs.weight_of(product) * factors[:, None]
            if rotate:
                weight = (_HADAMARD @ weight.reshape(-1, _BLOCK, weight.shape[1])).reshape(weight.shape)
            integers, weight_scales = to_int8(weight, axis=0)
            result = self._op(
                "MatMulIntegerToFloat",
                *(quantized, self._constant(integers), scales, self._constant(weight_scales[0])),
                *(self._small(np.uint8(_ZERO_POINT)), self._constant(np.int8(0))),
                domain="com.microsoft",
            )
            self._replace(product, self._op("Reshape", result, self._shape(activation, weight.shape[1])))

    def replace_lookup(self, lookup: ir.Node) -> None:
        """Store the embedding table as int8 too. In a small multilingual model it is most of the weights."""
        table, ids = lookup.inputs
        assert table and ids
        if table.const_value and table.const_value.dtype == ir.DataType.FLOAT:
            integers, scales = to_int8(table.const_value.numpy(), axis=1)
            rows = self._op("Cast", self._op("Gather", self._constant(integers), ids), to=ir.DataType.FLOAT)
            self._replace(lookup, self._op("Mul", rows, self._op("Gather", self._constant(scales), ids)))

    def _leading_shape(self, activation: ir.Value) -> ir.Value:
        """Nearly every activation starts with [batch, tokens], so what depends on that is computed once."""
        shape = activation.shape
        key = activation if shape is None or shape.has_unknown_dim() else tuple(shape[:-1])
        if key not in self._shared:
            self._shared[key] = self._op("Shape", activation, end=-1)
        return self._shared[key]

    def _zero_points(self, activation: ir.Value) -> ir.Value:
        leading = self._leading_shape(activation)
        if (key := ("zero points", leading)) not in self._shared:
            value = ir.tensor(np.array([_ZERO_POINT], np.uint8))
            self._shared[key] = self._op("ConstantOfShape", self._op("ReduceProd", leading), value=value)
        return self._shared[key]

    def _shape(self, activation: ir.Value, width: int) -> ir.Value:
        leading = self._leading_shape(activation)
        if (key := (width, leading)) not in self._shared:
            self._shared[key] = self._op("Concat", leading, self._small([width]), axis=0)
        return self._shared[key]

    def _replace(self, node: ir.Node, value: ir.Value) -> None:
        old = node.outputs[0]
        value.type, value.shape = old.type, old.shape
        old.replace_all_uses_with(value)

    def _op(self, op_type: str, *inputs: ir.Value, domain: str = "", **attributes: Any) -> ir.Value:
        """Append a node. Saving the graph sorts it."""
        name = f"int8_{op_type}_{next(self._numbers)}"
        node = ir.node(op_type, inputs, attributes, domain=domain, name=name)
        node.outputs[0].name = name
        self._graph.append(node)
        return node.outputs[0]

    def _constant(self, values: ArrayLike) -> ir.Value:
        tensor = ir.tensor(np.asarray(values))
        value = ir.val(f"int8_constant_{next(self._numbers)}", tensor.dtype, tensor.shape, const_value=tensor)
        self._graph.register_initializer(value)
        return value

    def _small(self, values: ArrayLike) -> ir.Value:
        array = np.asarray(values)
        if (key := (array.dtype.str, array.shape, array.tobytes())) not in self._shared:
            self._shared[key] = self._constant(array)
        return self._shared[key]
