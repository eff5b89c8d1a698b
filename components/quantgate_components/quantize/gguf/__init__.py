"""Convert with llama.cpp's own converter, and quantize through its bindings."""
