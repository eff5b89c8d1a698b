"""Append named nodes and constants to a graph."""

import itertools
from collections.abc import Hashable
from typing import Any

import numpy as np
import onnx_ir as ir
from numpy.typing import ArrayLike


class Tape:
    def __init__(self, graph: ir.Graph, prefix: str) -> None:
        self._graph, self._prefix = graph, prefix
        self._numbers = itertools.count()
        self._small: dict[Hashable, ir.Value] = {}

    def op(self, op_type: str, *inputs: ir.Value | None, domain: str = "", **attributes: Any) -> ir.Value:
        return self.outputs(1, op_type, *inputs, domain=domain, **attributes)[0]

    def outputs(
        self, count: int, op_type: str, *inputs: ir.Value | None, domain: str = "", **attributes: Any
    ) -> list[ir.Value]:
        """Saving the graph sorts its nodes."""
        name = f"{self._prefix}_{op_type}_{next(self._numbers)}"
        node = ir.node(op_type, inputs, attributes, domain=domain, name=name, num_outputs=count)
        for number, output in enumerate(node.outputs):
            output.name = f"{name}_{number}"
        self._graph.append(node)
        return list(node.outputs)

    def constant(self, values: ArrayLike) -> ir.Value:
        return self.tensor(ir.tensor(np.asarray(values)))

    def tensor(self, tensor: ir.TensorProtocol) -> ir.Value:
        name = f"{self._prefix}_constant_{next(self._numbers)}"
        self._graph.register_initializer(value := ir.val(name, tensor.dtype, tensor.shape.numpy(), const_value=tensor))
        return value

    def small(self, values: ArrayLike) -> ir.Value:
        """A constant that is stored once, however often it is asked for."""
        array = np.asarray(values)
        if (key := (array.dtype.str, array.shape, array.tobytes())) not in self._small:
            self._small[key] = self.constant(array)
        return self._small[key]
