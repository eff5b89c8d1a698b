"""Look inside an ONNX file without the product's own helpers."""

import onnx


def product_types(folder):
    """For each per-token product with a stored matrix, that matrix's element type."""
    graph = onnx.load(folder / "model.onnx", load_external_data=False).graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    stored |= {n.output[0]: stored[n.input[0]] for n in graph.node if n.op_type == "Transpose" and n.input[0] in stored}
    return [
        onnx.TensorProto.DataType.Name(stored[node.input[1]].data_type)
        for node in graph.node
        if node.op_type.startswith("MatMul") and node.input[1] in stored
        # The rotation is a product with a fixed matrix, which is not one of the model's weights.
        if not (node.name.startswith("int8_") and node.op_type == "MatMul")
    ]
