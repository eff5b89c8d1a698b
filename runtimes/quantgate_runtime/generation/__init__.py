"""Models that answer a token at a time: one scheduler, one sampler and one text layer, over a backend."""
