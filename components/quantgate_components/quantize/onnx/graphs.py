"""Read, inspect and write the ONNX graphs that the recipes work on."""

import math
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import onnx_ir as ir
from numpy.typing import NDArray
from onnx_ir.passes import common

from quantgate_runtime.encoder.session import GRAPH


def save(model: ir.Model, path: Path) -> None:
    """Weights go in a file of their own, which has no 2 GB limit and is mapped, not read."""
    ir.passes.Sequential(
        common.RemoveUnusedNodesPass(),
        common.TopologicalSortPass(),
        common.NameFixPass(),
        common.RemoveUnusedOpsetsPass(),
        # The exporter records a stack trace for each node, with this machine's paths.
        common.ClearMetadataAndDocStringPass(),
    )(model)
    ir.save(model, path, external_data=f"{path.name}.data", size_threshold_bytes=1024)


def is_decoder(graph: ir.Graph) -> bool:
    """Its tokens are one list, and an encoder's are a padded batch."""
    return len(graph.inputs[0].shape or ()) == 1


def weight_products(graph: ir.Graph) -> dict[ir.Value, list[ir.Node]]:
    """The float products of per-token activations with constant weights, grouped by activation.

    An encoder's head multiplies one pooled row for each text. It costs next to nothing, and stays in float.
    """
    token_axes = 1 if is_decoder(graph) else 2
    products = defaultdict(list)
    for node in graph:
        if node.op_type == "MatMul":
            activation, weight = node.inputs
            assert activation and weight
            stored = _stored(weight)
            per_token = activation.shape is None or len(activation.shape) > token_axes
            if per_token and stored and stored.dtype == ir.DataType.FLOAT and len(stored.shape) == 2:
                products[activation].append(node)
    return dict(products)


def weight_of(product: ir.Node) -> NDArray[np.float32]:
    weight = product.inputs[1]
    assert weight
    stored = _stored(weight)
    assert stored
    return stored.numpy() if weight.const_value is stored else stored.numpy().T


def _stored(value: ir.Value) -> ir.TensorProtocol | None:
    """The exporter leaves a Transpose on a weight that is large, or that several layers share."""
    producer = value.producer()
    if producer and producer.op_type == "Transpose" and (source := producer.inputs[0]):
        return source.const_value
    return value.const_value


def tensor_types(folder: Path) -> dict[str, int]:
    counts = Counter[str]()
    for value in ir.load(folder / GRAPH).graph.initializers.values():
        if (tensor := value.const_value) and tensor.size > 16:
            counts[str(tensor.dtype.numpy())] += math.prod(tensor.shape.numpy())
    return dict(counts.most_common())
