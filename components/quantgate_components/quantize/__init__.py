"""Turn a source model into candidates."""
