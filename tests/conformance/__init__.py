"""Holds k8slab against real Kubernetes: record what the real programs do, then compare. See `__main__.py`."""
