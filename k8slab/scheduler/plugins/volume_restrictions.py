from k8slab.model.pod import Pod
from k8slab.model.volumes import CLAIM, claim_names
from k8slab.scheduler.plugin import SKIP, Plugin, Skip
from k8slab.scheduler.reasons import ClaimInUse, ClaimUnusable, DiskInUse, Rejection
from k8slab.scheduler.snapshot import NodeInfo

DISK_IDS = {"gcePersistentDisk": "pdName", "awsElasticBlockStore": "volumeID", "iscsi": "iqn"}


class VolumeRestrictions(Plugin):
    """Some storage cannot be shared: a ReadWriteOncePod claim, or a disk that two pods on one node would write to.

    有些存储不能共用：ReadWriteOncePod 的 PVC，以及同一节点上两个 Pod 都要写的磁盘。
    """

    def pre_filter(self, pod: Pod) -> Rejection | Skip | None:
        self.exclusive = []
        for name in claim_names(pod):
            if not (claim := self.cluster.store.find(CLAIM, name, pod.namespace)):
                return ClaimUnusable(name, None, "not found")
            if "ReadWriteOncePod" in claim.spec.get("accessModes", ()):
                self.exclusive.append(claim)
        self.users = [o for n in self.cluster.nodes for o in n.pods if claim_names(o)] if self.exclusive else []
        return None if self.exclusive or disks(pod) else SKIP

    def filter(self, pod: Pod, node: NodeInfo) -> Rejection | None:
        for disk, shareable in disks(pod).items():
            for other in node.pods:
                if disk in disks(other) and not (shareable and disks(other)[disk]):
                    return DiskInUse(disk[1], other)
        for claim in self.exclusive:
            for other in [*node.pods, *(user for user in self.users if user.node_name != node.name)]:
                if other.namespace == claim.namespace and claim.name in claim_names(other):
                    return ClaimInUse(claim, other)
        return None


def disks(pod: Pod) -> dict[tuple[str, str], bool]:
    """The disks that a pod names directly, and whether it can share each with other readers."""
    return {
        (kind, volume[kind].get(field, "")): volume[kind].get("readOnly", False) and kind != "awsElasticBlockStore"
        for volume in pod.spec.get("volumes") or ()
        for kind, field in DISK_IDS.items()
        if kind in volume
    }
