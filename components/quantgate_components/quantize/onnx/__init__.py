"""Export to ONNX, and rewrite the graph to INT8."""
