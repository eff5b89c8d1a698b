"""Rewrite a graph's weight products as uint8 x int8, the one pairing that ONNX Runtime sends to AMX."""

from collections.abc import Hashable, Sequence
from pathlib import Path

import numpy as np
import onnx_ir as ir
from numpy.typing import NDArray

from quantgate_components.gate.results import MODEL
from quantgate_components.quantize.onnx import graphs
from quantgate_components.quantize.onnx.calibrate import RANGES
from quantgate_components.quantize.onnx.schemes import BLOCK, HADAMARD, Scheme, Site, lean, rotated
from quantgate_components.quantize.onnx.tape import Tape
from quantgate_runtime.encoder.session import GRAPH, Floats


def quantize(converted: Path, out: Path, *, rotate: bool) -> None:
    model, ranges = ir.load(converted / MODEL / GRAPH), np.load(converted / RANGES)
    model.opset_imports["com.microsoft"] = 1
    # A decoder's outliers are thousands of times the rest, and need the rotation.
    choose = rotated if rotate or graphs.is_decoder(model.graph) else lean
    writer = _Writer(model.graph)
    # Every scheme is chosen first, because a rewrite changes what produces the next activation.
    chosen = [
        (products, choose(Site(activation, ranges[activation.name], [*map(graphs.weight_of, products)])))
        for activation, products in graphs.weight_products(model.graph).items()
    ]
    folded = [writer.fold_smoothing(products, scheme) for products, scheme in chosen]
    for (products, scheme), is_smoothed in zip(chosen, folded, strict=True):
        writer.replace_products(products, scheme, is_smoothed)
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


def _is_flat(activation: ir.Value) -> bool:
    return len(activation.shape or ()) == 2


class _Writer:
    def __init__(self, graph: ir.Graph) -> None:
        self._tape = Tape(graph, "int8")
        self._products = {product for group in graphs.weight_products(graph).values() for product in group}
        self._divisors: dict[ir.Node, Floats] = {}
        self._shared: dict[Hashable, ir.Value] = {}

    def fold_smoothing(self, products: Sequence[ir.Node], scheme: Scheme) -> bool:
        """Have an earlier constant divide the channels, which saves a pass. Return whether one could."""
        activation = products[0].inputs[0]
        assert activation
        producer = activation.producer()
        if scheme.factors is None or not producer or len(activation.consumers()) != len(products):
            return False
        if producer.op_type == "RMSNormalization" and (weight := producer.inputs[1]) and weight.const_value:
            producer.replace_input_with(1, self._tape.constant(weight.const_value.numpy() / scheme.factors))
            return True
        for factor in producer.inputs if producer.op_type == "Mul" else ():
            if factor and len(factor.uses()) == 1 and (earlier := factor.producer()) in self._products:
                self._divisors[earlier] = scheme.factors
                return True
        return False

    def replace_products(self, products: Sequence[ir.Node], scheme: Scheme, is_smoothed: bool) -> None:
        """Quantize the activation once, for all the products that read it."""
        activation = products[0].inputs[0]
        assert activation
        rows = activation
        if scheme.factors is not None and not is_smoothed:
            rows = self._tape.op("Mul", rows, self._tape.constant(1 / scheme.factors))
        quantized, scales = self._quantize(activation, rows, len(graphs.weight_of(products[0])), scheme)
        for product in products:
            integers, weight_scales = to_int8(scheme.transform(graphs.weight_of(product)), axis=0)
            width = integers.shape[1]
            inputs = [
                quantized,
                self._tape.constant(integers),
                scales,
                self._tape.constant(weight_scales[0] / self._divisors.get(product, np.float32(1))),
            ]
            inputs += [self._tape.small(np.uint8(scheme.zero_point)), self._tape.constant(np.int8(0))]
            # The operator adds its bias before it applies a token's scale, so only a fixed scale can use that.
            if scheme.scaling == "fixed" and (biased := _bias_after(product, width)):
                product, bias = biased
                inputs.append(bias)
            result = self._tape.op("MatMulIntegerToFloat", *inputs, domain="com.microsoft")
            if scheme.scaling != "fixed" and not _is_flat(activation):
                result = self._tape.op("Reshape", result, self._shape(activation, width))
            self._replace(product, result)

    def _quantize(self, activation: ir.Value, rows: ir.Value, width: int, scheme: Scheme) -> tuple[ir.Value, ir.Value]:
        """Return the uint8 values and their scales. With a scale for each token, they are [tokens, width]."""
        if scheme.scaling == "fixed":
            scale = self._tape.constant(np.float32(scheme.scale))
            return self._tape.op("QuantizeLinear", rows, scale, self._tape.small(np.uint8(scheme.zero_point))), scale
        if scheme.rotate:
            rows = self._tape.op(
                "MatMul", self._tape.op("Reshape", rows, self._tape.small([-1, BLOCK])), self._tape.small(HADAMARD)
            )
        if scheme.rotate or not _is_flat(activation):
            rows = self._tape.op("Reshape", rows, self._tape.small([-1, width]))
        one_sided = scheme.scaling == "token maximum"
        largest = self._tape.op(
            "ReduceMax", rows if one_sided else self._tape.op("Abs", rows), self._tape.small([1]), keepdims=0
        )
        # A row of zeros may get scale 0. Whatever it quantizes to, its product is multiplied by that 0.
        scales = self._tape.op("Mul", largest, self._tape.small(np.float32(1 / (255 - scheme.zero_point))))
        if one_sided:
            scales = self._tape.op("Max", scales, self._tape.constant(np.float32(scheme.scale)))
        zero_points = self._zero_points(activation, scheme.zero_point)
        quantized = self._tape.op("QuantizeLinear", rows, scales, zero_points, axis=0)
        return quantized, self._tape.op("Unsqueeze", scales, self._tape.small([1]))

    def replace_lookup(self, lookup: ir.Node) -> None:
        """Store the embedding table as int8 too. In a small multilingual model it is most of the weights."""
        table, ids = lookup.inputs
        assert table and ids
        if table.const_value and table.const_value.dtype == ir.DataType.FLOAT:
            integers, scales = to_int8(table.const_value.numpy(), axis=1)
            rows = self._tape.op(
                "Cast", self._tape.op("Gather", self._tape.constant(integers), ids), to=ir.DataType.FLOAT
            )
            self._replace(lookup, self._tape.op("Mul", rows, self._tape.op("Gather", self._tape.constant(scales), ids)))

    def _leading_shape(self, activation: ir.Value) -> ir.Value:
        """Nearly every activation starts with [batch, tokens], so what depends on that is computed once."""
        shape = activation.shape
        key = activation if shape is None or shape.has_unknown_dim() else tuple(shape[:-1])
        if key not in self._shared:
            self._shared[key] = self._tape.op("Shape", activation, end=-1)
        return self._shared[key]

    def _zero_points(self, activation: ir.Value, zero_point: int) -> ir.Value:
        leading = self._leading_shape(activation)
        if (key := ("zero points", zero_point, leading)) not in self._shared:
            value = ir.tensor(np.array([zero_point], np.uint8))
            self._shared[key] = self._tape.op("ConstantOfShape", self._tape.op("ReduceProd", leading), value=value)
        return self._shared[key]

    def _shape(self, activation: ir.Value, width: int) -> ir.Value:
        leading = self._leading_shape(activation)
        if (key := (width, leading)) not in self._shared:
            self._shared[key] = self._tape.op("Concat", leading, self._tape.small([width]), axis=0)
        return self._shared[key]

    def _replace(self, node: ir.Node, value: ir.Value) -> None:
        old = node.outputs[0]
        value.type, value.shape = old.type, old.shape
        if old.is_graph_output():
            value.name = old.name
        old.replace_all_uses_with(value, replace_graph_outputs=True)
