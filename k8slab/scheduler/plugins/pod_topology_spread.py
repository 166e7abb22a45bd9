import math
from collections import Counter

from k8slab.model.node import HOSTNAME, ZONE
from k8slab.model.pod import Pod
from k8slab.model.rules import SpreadConstraint
from k8slab.model.selectors import Selector
from k8slab.scheduler.plugin import MAX_SCORE, SKIP, Plugin, Skip
from k8slab.scheduler.reasons import Rejection, TooSkewed, TopologyKeyMissing
from k8slab.scheduler.snapshot import NodeInfo

IGNORED = -1  # the raw score of a node that lacks a constraint's key


class PodTopologySpread(Plugin):
    """Keeps replicas even across the values of a node label. 让副本均匀分布在某个节点标签的各个取值（拓扑域）上。"""

    def pre_filter(self, pod: Pod) -> Skip | None:
        self.constraints = [c for c in pod.spread or self.default_constraints(pod) if c.hard]
        self.needs_all_keys = True
        self.counts = [self.count_by_domain(pod, constraint) for constraint in self.constraints]
        self.fewest = [min(counts.values(), default=0) for counts in self.counts]
        return None if self.constraints else SKIP

    def filter(self, pod: Pod, node: NodeInfo) -> Rejection | None:
        """The skew is how many more pods this domain would have than the emptiest one."""
        for constraint, counts, fewest in zip(self.constraints, self.counts, self.fewest, strict=True):
            domain = node.labels.get(constraint.topology_key)
            if domain is None:
                return TopologyKeyMissing(constraint)
            here = counts[domain]
            if node is not (actual := self.cluster.by_name[node.name]) and self.takes_part(pod, constraint, node):
                here += selected(pod, constraint, node) - selected(pod, constraint, actual)  # a trial, for preemption
                fewest = min({**counts, domain: here}.values())
            if len(counts) < constraint.min_domains:
                fewest = 0
            here += constraint.selector.matches(pod.labels)
            if here - fewest > constraint.max_skew:
                return TooSkewed(constraint, domain, here, fewest)
        return None

    def pre_score(self, pod: Pod, nodes: list[NodeInfo]) -> Skip | None:
        self.constraints = [c for c in pod.spread or self.default_constraints(pod) if not c.hard]
        self.needs_all_keys = bool(pod.spread) or self.args.get("defaultingType") == "List"
        scored = [node for node in nodes if self.has_keys(node)]
        self.counts, self.weights = [], []
        for constraint in self.constraints:
            by_host = constraint.topology_key == HOSTNAME
            domains = len(scored) if by_host else len({n.labels.get(constraint.topology_key, "") for n in scored})
            wanted = not by_host and any(constraint.topology_key in node.labels for node in scored)
            self.counts.append(self.count_by_domain(pod, constraint) if wanted else Counter())
            self.weights.append(math.log(domains + 2))  # with many small domains, one pod says more
        return None if self.constraints else SKIP

    def score(self, pod: Pod, node: NodeInfo) -> int:
        """How crowded the node's domains are. A large maxSkew waters the differences down."""
        if not self.has_keys(node):
            return IGNORED
        crowding = 0.0
        for constraint, counts, weight in zip(self.constraints, self.counts, self.weights, strict=True):
            key = constraint.topology_key
            if key in node.labels:
                count = counted(pod, constraint, node) if key == HOSTNAME else counts[node.labels[key]]
                crowding += count * weight + (constraint.max_skew - 1)
        return int(crowding + 0.5)

    def normalize(self, scores: list[int]) -> list[int]:
        real = [score for score in scores if score != IGNORED] or [0]
        least, most = min(real), max(real)
        return [0 if s == IGNORED else MAX_SCORE * (most + least - s) // most if most else MAX_SCORE for s in scores]

    def count_by_domain(self, pod: Pod, constraint: SpreadConstraint) -> Counter[str]:
        counts: Counter[str] = Counter()
        for node in self.cluster.nodes:
            if self.takes_part(pod, constraint, node):
                counts[node.labels.get(constraint.topology_key, "")] += counted(pod, constraint, node)
        return counts

    def takes_part(self, pod: Pod, constraint: SpreadConstraint, node: NodeInfo) -> bool:
        """By default a tainted node still counts as a domain, though the pod cannot go there."""
        if constraint.honor_node_affinity and pod.unmet_on(node.name, node.labels):
            return False
        if constraint.honor_taints and any(t.blocks_scheduling and not pod.tolerates(t) for t in node.taints):
            return False
        return self.has_keys(node)

    def has_keys(self, node: NodeInfo) -> bool:
        return not self.needs_all_keys or all(c.topology_key in node.labels for c in self.constraints)

    def default_constraints(self, pod: Pod) -> list[SpreadConstraint]:
        """Why a plain Deployment spreads: pods of the same controller and Services get soft constraints for free."""
        siblings = Selector()
        for service in self.cluster.store.all("Service", pod.namespace):
            if (selector := Selector.of_labels(service.spec.get("selector"))).matches(pod.labels):
                siblings &= selector
        if (reference := pod.controller) and (
            owner := self.cluster.store.find(reference["kind"], reference["name"], pod.namespace)
        ):
            if owner.kind == "ReplicationController":
                siblings &= Selector.of_labels(owner.spec.get("selector"))
            elif owner.kind in ("ReplicaSet", "StatefulSet"):
                siblings &= Selector.parse(owner.spec.get("selector"))
        if not siblings.requirements:
            return []
        if self.args.get("defaultingType") == "List":
            configured = self.args.get("defaultConstraints", ())
            return [SpreadConstraint.parse(c, {})._replace(selector=siblings) for c in configured]
        return [SpreadConstraint(siblings, HOSTNAME, max_skew=3), SpreadConstraint(siblings, ZONE, max_skew=5)]


def counted(pod: Pod, constraint: SpreadConstraint, node: NodeInfo) -> int:
    """The node's pods that a constraint counts: in the same namespace, selected, and not on their way out."""
    if not constraint.selector.requirements:
        return 0
    count = 0
    for group in node.groups():
        other = group[0]
        if other.namespace == pod.namespace and not other.terminating and constraint.selector.matches(other.labels):
            count += len(group)
    return count


def selected(pod: Pod, constraint: SpreadConstraint, node: NodeInfo) -> int:
    """When kube-scheduler tries a node with other pods on it, it adjusts the count by this looser rule."""
    return sum(other.namespace == pod.namespace and constraint.selector.matches(other.labels) for other in node.pods)
