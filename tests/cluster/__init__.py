"""A package, so that the cluster stops when its last test has run."""
