"""Claims and volumes: what the scheduler, the volume controller and the kubelet all ask of them."""

from collections.abc import Iterable

from k8slab.model.quantity import amount
from k8slab.model.resource import Labels, Manifest, Resource
from k8slab.model.selectors import Selector, requirements

CLAIM, VOLUME = "PersistentVolumeClaim", "PersistentVolume"
BIND_COMPLETED = "pv.kubernetes.io/bind-completed"
BOUND_BY_CONTROLLER = "pv.kubernetes.io/bound-by-controller"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
NO_PROVISIONER = "kubernetes.io/no-provisioner"


def claim_names(pod: Resource) -> list[str]:
    sources = (volume.get("persistentVolumeClaim") for volume in pod.spec.get("volumes") or ())
    return [source.get("claimName", "") for source in sources if source]


def class_name(item: Resource) -> str:
    return str(item.annotations.get("volume.beta.kubernetes.io/storage-class", item.spec.get("storageClassName", "")))


def size(item: Resource) -> int:
    sizes = item.spec.get("capacity") or item.spec.get("resources", {}).get("requests", {})
    return amount("storage", sizes.get("storage", "0"))


def is_bound(claim: Resource) -> bool:
    return bool(claim.spec.get("volumeName")) and BIND_COMPLETED in claim.annotations


def waits_for_pod(storage_class: Resource | None) -> bool:
    return bool(storage_class and storage_class.manifest.get("volumeBindingMode") == "WaitForFirstConsumer")


def reserved_for(volume: Resource, claim: Resource) -> bool:
    reference = volume.spec.get("claimRef", {})
    named = (reference.get("namespace"), reference.get("name")) == claim.key
    return named and reference.get("uid", claim.uid) == claim.uid


def reserve(volume: Resource, claim: Resource) -> Manifest:
    reference = {"apiVersion": "v1", "kind": CLAIM, "name": claim.name, "namespace": claim.namespace, "uid": claim.uid}
    marks = {} if "claimRef" in volume.spec else {BOUND_BY_CONTROLLER: "yes"}
    return Resource(annotated(volume, marks)).with_spec(claimRef=reference)


def annotated(item: Resource, marks: Labels) -> Manifest:
    return item.with_metadata(annotations={**item.annotations, **marks} or None)


def reaches(volume: Resource, labels: Labels) -> bool:
    """Whether a node with these labels can use the volume."""
    terms = volume.spec.get("nodeAffinity", {}).get("required", {}).get("nodeSelectorTerms")
    return not terms or any(t and Selector(requirements(t.get("matchExpressions"))).matches(labels) for t in terms)


def mismatch(volume: Resource, claim: Resource) -> str | None:
    """Why a volume cannot serve a claim, in the controller's words."""
    faults = {
        f'the volume is marked for deletion "{volume.name}"': volume.terminating,
        "requested PV is too small": size(volume) < size(claim),
        "storageClassName does not match": class_name(volume) != class_name(claim) and not reserved_for(volume, claim),
        "incompatible volumeMode": volume.spec.get("volumeMode") != claim.spec.get("volumeMode"),
        "incompatible accessMode": not {*claim.spec.get("accessModes", ())} <= {*volume.spec.get("accessModes", ())},
    }
    return next((why for why, found in faults.items() if found), None)


def candidates(claim: Resource, volumes: Iterable[Resource]) -> list[Resource]:
    """The volumes that the claim could take, smallest first. One that is reserved for it excludes the others."""
    faults = {volume: mismatch(volume, claim) for volume in sorted(volumes, key=size)}
    reserved = [v for v in faults if reserved_for(v, claim) and faults[v] in (None, "incompatible accessMode")]
    selector = Selector.parse(claim.spec.get("selector", {}))
    free = [v for v in faults if not faults[v] and "claimRef" not in v.spec and v.status.get("phase") == "Available"]
    return reserved[:1] or [v for v in free if selector.matches(v.labels)]


def allowed_topologies(storage_class: Resource) -> list[list[Manifest]]:
    """Where the class may make volumes, as alternative lists of node requirements. Empty means anywhere."""
    terms = storage_class.manifest.get("allowedTopologies", ())
    return [[{**each, "operator": "In"} for each in term.get("matchLabelExpressions", ())] for term in terms]
