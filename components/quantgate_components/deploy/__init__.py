"""Turn a released artifact into Kubernetes resources."""
