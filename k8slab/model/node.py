"""A Node, as the scheduler and the controllers read it."""

from functools import cached_property

from k8slab.model.quantity import amount
from k8slab.model.resource import Resource
from k8slab.model.taints import Taint

HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
REGION = "topology.kubernetes.io/region"


class Node(Resource):
    @cached_property
    def taints(self) -> tuple[Taint, ...]:
        return tuple(map(Taint.parse, self.spec.get("taints") or ()))

    @cached_property
    def cordoned(self) -> bool:
        return bool(self.spec.get("unschedulable"))

    @cached_property
    def ready(self) -> bool:
        return self.condition("Ready").get("status") == "True"

    @property
    def address(self) -> str:
        return next((a["address"] for a in self.status.get("addresses") or () if a["type"] == "InternalIP"), "")

    @cached_property
    def allocatable(self) -> dict[str, int]:
        """What pods may request in all: CPU in millicores, memory in bytes."""
        return {name: amount(name, text) for name, text in (self.status.get("allocatable") or {}).items()}

    @cached_property
    def images(self) -> dict[str, int]:
        """The size in bytes of each image that the node reports having."""
        images = self.status.get("images") or ()
        return {name: image.get("sizeBytes", 0) for image in images for name in image.get("names") or ()}
