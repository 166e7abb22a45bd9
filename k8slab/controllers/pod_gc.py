"""Removes pods that no kubelet ever will: on a node that does not exist, or on one declared out of service."""

from k8slab.api.controller import Controller
from k8slab.api.store import Change
from k8slab.model.pod import Pod
from k8slab.model.removal import Removal, Why
from k8slab.model.resource import Key
from k8slab.model.taints import OUT_OF_SERVICE

PERIOD = 20
QUARANTINE = 40  # a missing node gets this long to register


class PodGarbageCollector(Controller):
    """Its tasks are node names."""

    watches = ("Node", "Pod")

    def notice(self, change: Change) -> None:
        subject = change.subject
        name = subject.node_name if isinstance(subject, Pod) else subject.name
        if name and self.verdict(name):
            self.wake(("", name), at=(self.clock.now // PERIOD + 1) * PERIOD)

    def verdict(self, node_name: str) -> Why | None:
        if not (node := self.store.node(node_name)):
            return None if self.leaves_alone(node_name) else Why.NODE_MISSING
        return Why.OUT_OF_SERVICE if not node.ready and any(t.key == OUT_OF_SERVICE for t in node.taints) else None

    def sync(self, key: Key) -> None:
        why, pods, missing_since = self.verdict(key[1]), self.store.pods_on(key[1]), self.table("missing")
        if (
            why is Why.NODE_MISSING
            and pods
            and not self.reached(key, missing_since.setdefault(key, self.clock.now) + QUARANTINE)
        ):
            return
        missing_since.pop(key, None)
        for pod in pods:
            if why and (why is Why.NODE_MISSING or pod.terminating):
                self.api.delete(pod, grace_seconds=0, cause=Removal(why, key[1]))
