"""A real control plane on loopback, with stand-ins for KServe's controller and the kubelet."""
