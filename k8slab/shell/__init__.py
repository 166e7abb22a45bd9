"""A small bash that starts no process: kubectl, text filters, files in one folder, and the nodes' machines."""

from k8slab.shell.session import Outcome, Shell

__all__ = ["Outcome", "Shell"]
