"""GGUF files, run by llama.cpp through its low-level bindings."""
