"""Everything that differs between the Kubernetes versions that k8slab models."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Version:
    name: str
    release: str  # the patch release that the conformance suite compares with
    names_untolerated_taint: bool
    claims_note: str  # what DynamicResources adds to every FailedScheduling message
    prefilter_exclusion: str | None  # the reason for a node that NodeAffinity's PreFilter rules out
    balances_best_effort: bool  # BalancedAllocation scores a pod that requests nothing
    oversized_is_unresolvable: bool  # preemption skips a node that is smaller than the pod
    queueing_hints: bool  # a waiting pod is retried only after a change that could help it
    node_grace_seconds: int  # silence before a node's Ready condition becomes Unknown


VERSIONS = {
    "1.34": Version(
        name="1.34",
        release="v1.34.3",
        names_untolerated_taint=False,
        claims_note="no new claims to deallocate, ",
        prefilter_exclusion="node(s) didn't satisfy plugin(s) [NodeAffinity]",
        balances_best_effort=False,
        oversized_is_unresolvable=True,
        queueing_hints=True,
        node_grace_seconds=50,
    ),
    "1.29": Version(
        name="1.29",
        release="v1.29.4",
        names_untolerated_taint=True,
        claims_note="",
        prefilter_exclusion=None,
        balances_best_effort=True,
        oversized_is_unresolvable=False,
        queueing_hints=False,
        node_grace_seconds=40,
    ),
}
