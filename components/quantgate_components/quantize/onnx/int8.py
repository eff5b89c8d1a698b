"""Rewrite a graph's weight products as uint8 x int8, the one pairing that ONNX Runtime sends to AMX."""

import itertools
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx_ir as ir
from numpy.typing import ArrayLike, NDArray

from quantgate_components.gate.results import MODEL
from quantgate_components.quantize.onnx import graphs
from quantgate_components.quantize.onnx.calibrate import RANGES
from quantgate_components.quantize.onnx.schemes import BLOCK, HADAMARD, Scheme, Site
from quantgate_runtime.encoder.session import GRAPH, Floats


def quantize(converted: Path, out: Path, choose: Callable[[Site], Scheme]) -> None:
    model, ranges = ir.load(converted / MODEL / GRAPH), np.load(converted / RANGES)
    model.opset_imports["com.microsoft"] = 1
    writer = _Writer(model.graph)
    # Every scheme is chosen first, because a rewrite changes what produces the next activation.
    chosen = [
        (products, choose(Site(activation, ranges[activation.name], [*map(graphs.weight_of, products)])))
        for activation, products in graphs.weight_products(model.graph).items()
    ]
    for products, scheme in chosen:
        writer.replace_products(products, scheme)
    for node in list(model.graph):
        if node.op_type == "Gather" and (ids := node.inputs[1]) and ids.name == "input_ids":
            writer.replace_lookup(node)
    graphs.save(model, out / GRAPH)


def to_int8(values: Floats, axis: int) -> tuple[NDArray[np.int8], Floats]:
    """Symmetric, with the largest magnitude along `axis` at 127."""
    scales = np.maximum(np.abs(values).max(axis=axis, keepdims=True), np.float32(1e-30)) / np.float32(127)
    return np.ascontiguousarray(np.rint(values / scales), np.int8), scales


def _bias_after(product: ir.Node, width: int) -> tuple[ir.Node, ir.Value] | None:
    """The Add that is the product's only reader, and its constant, if it has such a bias."""
    match product.outputs[0].consumers():
        case [add] if add.op_type == "Add" and (bias := add.inputs[1]) and bias.const_value:
            return (add, bias) if bias.const_value.shape == (width,) else None
    return None


class _Writer:
    def __init__(self, graph: ir.Graph) -> None:
        self._graph = graph
        self._numbers = itertools.count()
        self._shared: dict[Hashable, ir.Value] = {}

    def replace_products(self, products: Sequence[ir.Node], scheme: Scheme) -> None:
        """Quantize the activation once, for all the products that read it."""
        activation = products[0].inputs[0]
        assert activation
        quantized, scales = self._quantize(activation, len(graphs.weight_of(products[0])), scheme)
        for product in products:
            integers, weight_scales = to_int8(scheme.transform(graphs.weight_of(product)), axis=0)
            width = integers.shape[1]
            inputs = [quantized, self._constant(integers), scales, self._constant(weight_scales[0])]
            inputs += [self._small(np.uint8(scheme.zero_point)), self._constant(np.int8(0))]
            # The operator adds its bias before it applies a token's scale, so only a fixed scale can use that.
            if scheme.scaling == "fixed" and (biased := _bias_after(product, width)):
                product, bias = biased
                inputs.append(bias)
            result = self._op("MatMulIntegerToFloat", *inputs, domain="com.microsoft")
            if scheme.scaling != "fixed":
                result = self._op("Reshape", result, self._shape(activation, width))
            self._replace(product, result)

    def _quantize(self, activation: ir.Value, width: int, scheme: Scheme) -> tuple[ir.Value, ir.Value]:
        """Return the uint8 values and their scales. With a scale for each token, they are [tokens, width]."""
        rows = activation
        if scheme.factors is not None:
            rows = self._op("Mul", rows, self._constant(1 / scheme.factors))
        if scheme.scaling == "fixed":
            scale = self._constant(np.float32(scheme.scale))
            return self._op("QuantizeLinear", rows, scale, self._small(np.uint8(scheme.zero_point))), scale
        if scheme.rotate:
            rows = self._op("MatMul", self._op("Reshape", rows, self._small([-1, BLOCK])), self._small(HADAMARD))
        rows = self._op("Reshape", rows, self._small([-1, width]))
        one_sided = scheme.scaling == "token maximum"
        largest = self._op("ReduceMax", rows if one_sided else self._op("Abs", rows), self._small([1]), keepdims=0)
        # A row of zeros may get scale 0. Whatever it quantizes to, its product is multiplied by that 0.
        scales = self._op("Mul", largest, self._small(np.float32(1 / (255 - scheme.zero_point))))
        if one_sided:
            scales = self._op("Max", scales, self._constant(np.float32(scheme.scale)))
        zero_points = self._zero_points(activation, scheme.zero_point)
        quantized = self._op("QuantizeLinear", rows, scales, zero_points, axis=0)
        return quantized, self._op("Unsqueeze", scales, self._small([1]))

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

    def _zero_points(self, activation: ir.Value, zero_point: int) -> ir.Value:
        leading = self._leading_shape(activation)
        if (key := ("zero points", zero_point, leading)) not in self._shared:
            value = ir.tensor(np.array([zero_point], np.uint8))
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
        value = ir.val(f"int8_constant_{next(self._numbers)}", tensor.dtype, tensor.shape.numpy(), const_value=tensor)
        self._graph.register_initializer(value)
        return value

    def _small(self, values: ArrayLike) -> ir.Value:
        array = np.asarray(values)
        if (key := (array.dtype.str, array.shape, array.tobytes())) not in self._shared:
            self._shared[key] = self._constant(array)
        return self._shared[key]
