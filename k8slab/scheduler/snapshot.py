"""The cluster as the scheduler sees it: nodes, and what already runs on each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import zip_longest

from k8slab.api.store import Change, Store
from k8slab.model.node import REGION, ZONE, Node
from k8slab.model.pod import Pod
from k8slab.model.resource import Key, Labels
from k8slab.model.versions import Version


class NodeInfo:
    """A node with its pods and the sum of their requests. 一个节点、它上面的 Pod，以及这些 Pod 的请求总和。"""

    def __init__(self, node: Node, version: Version, pods: Iterable[Pod]) -> None:
        self._version = version
        self.node = node
        self.name = node.name
        self.labels = node.labels
        self.taints = node.taints
        self.allocatable = defaultdict(int, node.allocatable)
        self.requested: defaultdict[str, int] = defaultdict(int)
        self.scoring_requested: defaultdict[str, int] = defaultdict(int)
        self.pods: list[Pod] = []
        self.pods_with_affinity = 0
        self._lookalikes: dict[object, list[Pod]] = {}
        for pod in pods:
            self.add(pod)

    def groups(self) -> Iterable[list[Pod]]:
        """The pods, with replicas that no rule can tell apart together: test the first and you have tested all."""
        return self._lookalikes.values()

    def add(self, pod: Pod) -> None:
        self.pods.append(pod)
        self._lookalikes.setdefault(pod.likeness, []).append(pod)
        self._count(pod, +1)

    def remove(self, pod: Pod) -> None:
        self.pods.remove(pod)
        self._lookalikes[pod.likeness].remove(pod)
        if not self._lookalikes[pod.likeness]:
            del self._lookalikes[pod.likeness]
        self._count(pod, -1)

    def trial(self, adding: Iterable[Pod] = (), removing: Iterable[Pod] = ()) -> "NodeInfo":
        """This node as it would be with other pods on it."""
        twin = copy(self)
        twin.requested, twin.scoring_requested = self.requested.copy(), self.scoring_requested.copy()
        twin.pods = list(self.pods)
        twin._lookalikes = {likeness: list(pods) for likeness, pods in self._lookalikes.items()}
        for pod in removing:
            twin.remove(pod)
        for pod in adding:
            twin.add(pod)
        return twin

    def _count(self, pod: Pod, sign: int) -> None:
        for name, amount in pod.requests.items():
            self.requested[name] += sign * amount
        for name, amount in pod.scoring_load(self._version).items():
            self.scoring_requested[name] += sign * amount
        self.pods_with_affinity += sign * any(pod.affinity)


class Snapshot:
    """Finished pods are invisible here. Terminating ones still hold their place."""

    def __init__(self, store: Store, version: Version) -> None:
        self.store = store
        self.version = version
        self.by_name = {node.name: self._read(node) for node in store.nodes()}
        self.nodes = list(self._zone_by_zone())
        self.nominated: dict[Key, Pod] = {pod.key: pod for pod in store.pods_on("") if pod.nominated_node}

    def namespace_labels(self, name: str) -> Labels:
        namespace = self.store.find("Namespace", name)
        return namespace.labels if namespace else {}

    def promised_to(self, node: NodeInfo, pod: Pod) -> list[Pod]:
        """Pods that preempted others to get this node and still wait for them to go. `pod` must leave them room."""
        waiting = self.nominated.values()
        return [p for p in waiting if p.nominated_node == node.name and p.priority >= pod.priority and p.key != pod.key]

    def follow(self, change: Change) -> None:
        """Keep up with one write, so that the scheduler need not read the whole cluster for every pod."""
        before, after = change.before, change.after
        if isinstance(change.subject, Node):
            if isinstance(after, Node):
                self.by_name[after.name] = self._read(after)
            else:
                del self.by_name[change.subject.name]
            self.nodes = list(self._zone_by_zone())
            return
        if isinstance(before, Pod):
            self.nominated.pop(before.key, None)
            if before.node_name in self.by_name and not before.finished:
                self.by_name[before.node_name].remove(before)
        if isinstance(after, Pod):
            if after.nominated_node and not after.node_name:
                self.nominated[after.key] = after
            if after.node_name in self.by_name and not after.finished:
                self.by_name[after.node_name].add(after)

    def without(self, pod: Pod) -> "Snapshot":
        """The cluster as it would be if this pod had not been placed yet."""
        if pod.node_name not in self.by_name or pod not in self.by_name[pod.node_name].pods:
            return self
        twin = copy(self)
        twin.by_name = self.by_name | {pod.node_name: self.by_name[pod.node_name].trial(removing=[pod])}
        twin.nodes = list(twin._zone_by_zone())
        return twin

    def _read(self, node: Node) -> NodeInfo:
        return NodeInfo(node, self.version, (pod for pod in self.store.pods_on(node.name) if not pod.finished))

    def _zone_by_zone(self) -> Iterator[NodeInfo]:
        """One node from each zone in turn, so that a search that stops early has seen every zone."""
        zones = defaultdict(list)
        for node in self.by_name.values():
            zones[node.labels.get(REGION), node.labels.get(ZONE)].append(node)
        return (node for turn in zip_longest(*zones.values()) for node in turn if node)
