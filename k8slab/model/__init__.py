"""Typed, read-only values parsed from manifests. Nothing here changes a cluster."""
