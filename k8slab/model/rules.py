"""A pod's rules about other pods: affinity terms and topology spread constraints."""

from typing import NamedTuple

from k8slab.model.resource import Labels, Manifest
from k8slab.model.selectors import Selector


class AffinityTerm(NamedTuple):
    """Which pods to be near to (or far from), and the node label that says what "near" means."""

    selector: Selector
    topology_key: str
    namespaces: frozenset[str]
    namespace_selector: Selector
    weight: int = 0  # of a preferred term; negative for anti-affinity

    @staticmethod
    def parse(term: Manifest, own_namespace: str, weight: int = 0) -> "AffinityTerm":
        namespaces, by_label = term.get("namespaces") or (), term.get("namespaceSelector")
        if not namespaces and by_label is None:
            namespaces = (own_namespace,)
        selector = Selector.parse(term.get("labelSelector"))
        return AffinityTerm(
            selector, term.get("topologyKey", ""), frozenset(namespaces), Selector.parse(by_label), weight
        )

    def covers(self, namespace: str, namespace_labels: Labels) -> bool:
        return namespace in self.namespaces or self.namespace_selector.matches(namespace_labels)


class PodAffinity(NamedTuple):
    near: tuple[AffinityTerm, ...] = ()  # required affinity
    apart: tuple[AffinityTerm, ...] = ()  # required anti-affinity
    preferred: tuple[AffinityTerm, ...] = ()  # both kinds, told apart by the weight's sign

    @staticmethod
    def parse(affinity: Manifest, namespace: str) -> "PodAffinity":
        def terms(kind: str, strength: str) -> list[Manifest]:
            return (affinity.get(kind) or {}).get(f"{strength}DuringSchedulingIgnoredDuringExecution") or []

        return PodAffinity(
            tuple(AffinityTerm.parse(term, namespace) for term in terms("podAffinity", "required")),
            tuple(AffinityTerm.parse(term, namespace) for term in terms("podAntiAffinity", "required")),
            tuple(
                AffinityTerm.parse(term["podAffinityTerm"], namespace, sign * term["weight"])
                for kind, sign in (("podAffinity", 1), ("podAntiAffinity", -1))
                for term in terms(kind, "preferred")
            ),
        )


class SpreadConstraint(NamedTuple):
    """How uneven the selected pods may be across the values of one node label."""

    selector: Selector
    topology_key: str
    max_skew: int
    hard: bool = False
    min_domains: int = 1
    honor_node_affinity: bool = True
    honor_taints: bool = False

    @staticmethod
    def parse(constraint: Manifest, own_labels: Labels) -> "SpreadConstraint":
        shared = {key: own_labels[key] for key in constraint.get("matchLabelKeys") or () if key in own_labels}
        return SpreadConstraint(
            Selector.parse(constraint.get("labelSelector")) & Selector.of_labels(shared),
            constraint["topologyKey"],
            constraint["maxSkew"],
            hard=constraint["whenUnsatisfiable"] == "DoNotSchedule",
            min_domains=constraint.get("minDomains") or 1,
            honor_node_affinity=constraint.get("nodeAffinityPolicy") != "Ignore",
            honor_taints=constraint.get("nodeTaintsPolicy") == "Honor",
        )
