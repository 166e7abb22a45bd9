from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from k8slab.model.pod import Pod
from k8slab.model.rules import AffinityTerm
from k8slab.scheduler.plugin import MAX_SCORE, SKIP, Plugin, Skip
from k8slab.scheduler.reasons import AvoidsPod, NoPodNearby, Rejection, RepelledByPod
from k8slab.scheduler.snapshot import NodeInfo

Relation = Literal["wanted", "avoided", "repelling"]


class Neighbor(NamedTuple):
    """A running pod that a required term ties to the new one. It marks its node's whole topology domain."""

    relation: Relation
    term: AffinityTerm
    domain: str
    pod: Pod
    node: str


class InterPodAffinity(Plugin):
    """Places a pod near to, or away from, other pods. "Near" means the same value of the node label `topologyKey`.

    让 Pod 靠近或远离别的 Pod。“靠近”指的是两个节点的 `topologyKey` 标签取值相同，不一定是同一个节点。
    """

    def pre_filter(self, pod: Pod) -> Skip | None:
        self.marks: defaultdict[tuple[Relation, str], defaultdict[str, list[Neighbor]]]
        self.marks = defaultdict(lambda: defaultdict(list))
        has_terms = pod.affinity.near or pod.affinity.apart
        for node in self.cluster.nodes:
            if has_terms or node.pods_with_affinity:
                for neighbor in self.neighbors_on(node, pod):
                    self.marks[neighbor.relation, neighbor.term.topology_key][neighbor.domain].append(neighbor)
        return None if has_terms or self.marks else SKIP

    def filter(self, pod: Pod, node: NodeInfo) -> Rejection | None:
        here = list(self.neighbors_on(node, pod))  # read again, because preemption takes pods off this node

        def find(relation: Relation, key: str) -> Neighbor | None:
            domains = self.marks.get((relation, key))
            elsewhere = domains.get(node.labels[key], []) if domains and key in node.labels else []
            local = (n for n in here if n.relation == relation and n.term.topology_key == key)
            return next(local, None) or next((n for n in elsewhere if n.node != node.name), None)

        for term in pod.affinity.near:
            if term.topology_key not in node.labels:
                return NoPodNearby(term, None)
            if not find("wanted", term.topology_key) and not self.is_first_of_its_kind(pod, node, here):
                return NoPodNearby(term, node.labels[term.topology_key])
        for term in pod.affinity.apart:
            if neighbor := find("avoided", term.topology_key):
                return AvoidsPod(neighbor.term, neighbor.domain, neighbor.pod)
        for key in node.labels:
            if (here or ("repelling", key) in self.marks) and (neighbor := find("repelling", key)):
                return RepelledByPod(neighbor.term, neighbor.domain, neighbor.pod)
        return None

    def neighbors_on(self, node: NodeInfo, pod: Pod) -> Iterator[Neighbor]:
        """A pod is wanted only if it matches ALL the affinity terms. Anti-affinity terms act one by one."""
        for group in node.groups():
            other = group[0]
            ties: list[tuple[Relation, AffinityTerm]] = []
            if all(self.seeks(term, other) for term in pod.affinity.near):
                ties += [("wanted", term) for term in pod.affinity.near]
            ties += [("avoided", term) for term in pod.affinity.apart if self.seeks(term, other)]
            ties += [("repelling", term) for term in other.affinity.apart if self.matches(term, pod)]
            for relation, term in ties:
                if term.topology_key in node.labels:
                    yield Neighbor(relation, term, node.labels[term.topology_key], other, node.name)

    def is_first_of_its_kind(self, pod: Pod, node: NodeInfo, here: list[Neighbor]) -> bool:
        """Replicas that want to be near each other could never start, so the first may go anywhere."""
        marked = (n for domains in self.marks.values() for group in domains.values() for n in group)
        if any(n.relation == "wanted" for n in here) or any(
            n.relation == "wanted" and n.node != node.name for n in marked
        ):
            return False
        return all(self.seeks(term, pod) for term in pod.affinity.near)

    def pre_score(self, pod: Pod, nodes: list[NodeInfo]) -> Skip | None:
        """Each running pod adds to, or takes from, its own domain: by the new pod's terms, and by its own."""
        if self.args.get("ignorePreferredTermsOfExistingPods") and not pod.affinity.preferred:
            return SKIP
        hard_weight = self.args.get("hardPodAffinityWeight", 1)
        self.credit: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for node in self.cluster.nodes:
            for group in node.groups() if pod.affinity.preferred or node.pods_with_affinity else ():
                other = group[0]
                pulls = [(term, term.weight) for term in pod.affinity.preferred if self.seeks(term, other)]
                pulls += [(term, term.weight) for term in other.affinity.preferred if self.matches(term, pod)]
                pulls += [(term, hard_weight) for term in other.affinity.near if self.matches(term, pod)]
                for term, weight in pulls:
                    if weight and term.topology_key in node.labels:
                        self.credit[term.topology_key][node.labels[term.topology_key]] += weight * len(group)
        return None if self.credit else SKIP

    def score(self, pod: Pod, node: NodeInfo) -> int:
        return sum(domains[node.labels[key]] for key, domains in self.credit.items() if key in node.labels)

    def normalize(self, scores: list[int]) -> list[int]:
        """The worst node gets 0 and the best 100. If all are equal, the preference decides nothing."""
        least, most = min(scores), max(scores)
        return [int(MAX_SCORE * ((score - least) / (most - least))) if most > least else 0 for score in scores]

    def matches(self, term: AffinityTerm, pod: Pod) -> bool:
        return term.selector.matches(pod.labels) and term.covers(
            pod.namespace, self.cluster.namespace_labels(pod.namespace)
        )

    def seeks(self, term: AffinityTerm, other: Pod) -> bool:
        """`matches`, for a term of the new pod. Some versions also try its namespaceSelector on no labels at all."""
        if self.cluster.version.loose_namespace_selector and term.namespace_selector.matches({}):
            return term.selector.matches(other.labels)
        return self.matches(term, other)
