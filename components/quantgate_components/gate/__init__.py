"""Judge candidates against the source, and pick the fastest that passes."""
