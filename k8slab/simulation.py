"""A cluster in motion: the API server, its controllers and the loop that runs them on the simulated clock."""

from collections.abc import Mapping

from k8slab.api.server import ApiServer
from k8slab.controllers.machine import Machine


class Simulation:
    api: ApiServer
    machines: Mapping[str, Machine]

    def set_machine(self, name: str, machine: Machine) -> None:
        """Change a node's computer; its kubelet notices."""

    def react(self) -> None:
        """Let the controllers and the scheduler answer what has just changed. No time passes."""

    def settle(self) -> None:
        """Run until nothing is left to do and no pod is starting or stopping: 30 simulated seconds at most."""

    def advance(self, seconds: float) -> None:
        """Let simulated time pass."""
