"""Decoder graphs, run by ONNX Runtime."""
