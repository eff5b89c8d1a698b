"""Models that answer in one pass: tokenizer, batcher, ONNX session, and a module for each task."""
