"""Queueing hints: which changes make a waiting pod worth another try.

Only the plugins that rejected the pod are asked. So its FailedScheduling message can lag behind the cluster,
until the five-minute retry that every waiting pod gets.
"""

from collections.abc import Callable

from k8slab.api.store import Change
from k8slab.model.node import Node
from k8slab.model.pod import Pod
from k8slab.model.selectors import Selector
from k8slab.model.versions import Version
from k8slab.model.volumes import CLAIM, VOLUME, claim_names

STORAGE_KINDS = (VOLUME, CLAIM, "StorageClass", "CSINode")


def could_help(pod: Pod, rejected_by: frozenset[str], change: Change, version: Version) -> bool:
    if not rejected_by or not rejected_by <= NODE_HINTS.keys():  # no hints for these plugins: try after any change
        return True
    before, after = change.before, change.after
    if isinstance(after, Node):
        old = before if isinstance(before, Node) else None
        if not version.queueing_hints:  # one coarse test stands in for them all
            return not blocked(pod, after) and not pod.unmet_on(after.name, after.labels)
        return any(NODE_HINTS[plugin](pod, old, after) for plugin in rejected_by)
    if isinstance(before, Node):
        return "PodTopologySpread" in rejected_by
    other = change.subject
    if not isinstance(other, Pod):
        concerned = other.kind != CLAIM or (other.namespace == pod.namespace and other.name in claim_names(pod))
        return bool(after) and concerned and any("Volume" in plugin for plugin in rejected_by)
    left = after is None or other.finished
    if left and rejected_by & {"NodeResourcesFit", "VolumeRestrictions", "NodeVolumeLimits"}:
        return True
    if left and "NodePorts" in rejected_by and (pod.port_shared_with(other, version) or not version.queueing_hints):
        return True
    if left and "InterPodAffinity" in rejected_by and any(t.selector.matches(pod.labels) for t in other.affinity.apart):
        return True
    selectors: list[Selector] = []
    if "PodTopologySpread" in rejected_by:
        selectors += [constraint.selector for constraint in pod.spread]
    if "InterPodAffinity" in rejected_by:
        arrived = not (isinstance(before, Pod) and before.node_name)
        selectors += [] if left else [term.selector for term in pod.affinity.near]
        selectors += [] if arrived else [term.selector for term in pod.affinity.apart]
    return any(selector.matches(state.labels) for selector in selectors for state in (before, after) if state)


def matters(change: Change) -> bool:
    """Whether a change could alter any decision. Most are status updates, which cannot."""
    before, after = change.before, change.after
    if isinstance(before, Node) and isinstance(after, Node):
        return (before.spec, before.labels, before.allocatable) != (after.spec, after.labels, after.allocatable)
    if isinstance(before, Pod) and isinstance(after, Pod):
        moved = before.node_name != after.node_name or before.finished != after.finished
        return moved or (bool(after.node_name) and before.labels != after.labels)
    subject = change.subject
    return bool(subject.node_name or subject.nominated_node) if isinstance(subject, Pod) else True


def blocked(pod: Pod, node: Node) -> bool:
    return any(taint.blocks_scheduling and not pod.tolerates(taint) for taint in node.taints)


def relabeled(keys: list[str], old: Node | None, new: Node) -> bool:
    return any(new.labels.get(key) != (old and old.labels.get(key)) for key in keys)


# Given the node before (None if it is new) and after a change.
NODE_HINTS: dict[str, Callable[[Pod, Node | None, Node], bool]] = {
    "NodeUnschedulable": lambda pod, old, new: not new.cordoned and (old is None or old.cordoned),
    "NodeName": lambda pod, old, new: old is None,
    "TaintToleration": lambda pod, old, new: not blocked(pod, new) and (old is None or blocked(pod, old)),
    "NodeAffinity": lambda pod, old, new: (
        not pod.unmet_on(new.name, new.labels) and (old is None or bool(pod.unmet_on(old.name, old.labels)))
    ),
    "NodePorts": lambda pod, old, new: old is None,
    "NodeResourcesFit": lambda pod, old, new: old is None or old.allocatable != new.allocatable,
    "VolumeRestrictions": lambda pod, old, new: old is None,
    "NodeVolumeLimits": lambda pod, old, new: old is None,
    "VolumeBinding": lambda pod, old, new: old is None or old.labels != new.labels,
    "VolumeZone": lambda pod, old, new: old is None or old.labels != new.labels,
    "PodTopologySpread": lambda pod, old, new: (
        old is None or old.taints != new.taints or relabeled([c.topology_key for c in pod.spread], old, new)
    ),
    "InterPodAffinity": lambda pod, old, new: (
        old is None or relabeled([term.topology_key for term in pod.affinity.near + pod.affinity.apart], old, new)
    ),
}
