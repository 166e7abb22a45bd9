"""What k8slab stores without acting on it, although a real cluster would make or place pods because of it."""

from k8slab.model.resource import Resource
from k8slab.model.text import Text

IDLE = Text("k8slab stores this {what}, but {gap}.", "k8slab 会保存这个 {what}，但{gap}。")
IGNORED = Text(
    "k8slab does not act on `{what}`, so a real cluster may place or count these pods differently.",
    "k8slab 不处理 `{what}`，真实集群对这些 Pod 的调度或计数可能不同。",
)
IDLE_KINDS = {
    "CronJob": Text("never starts its Jobs", "不会按时启动 Job"),
    "HorizontalPodAutoscaler": Text("has no metrics and never scales by it", "没有监控指标，不会据此扩缩容"),
    "ReplicationController": Text("makes no pods for it; use a ReplicaSet", "不会为它创建 Pod，请改用 ReplicaSet"),
}
JOB_FIELDS = ("backoffLimitPerIndex", "managedBy", "podFailurePolicy", "successPolicy")
# Disks that count towards a node's attach limit or cannot be shared, and claims that are made for each pod.
VOLUME_SOURCES = ("awsElasticBlockStore", "azureDisk", "ephemeral", "gcePersistentDisk", "iscsi", "rbd")


def notes(item: Resource) -> list[Text]:
    if item.kind in IDLE_KINDS:
        return [IDLE.format(what=item.kind, gap=IDLE_KINDS[item.kind])]
    spec = item.spec.get("template", {}).get("spec", item.spec)
    used = [field for field in JOB_FIELDS if field in item.spec] + ["resourceClaims"] * ("resourceClaims" in spec)
    used += [source for source in VOLUME_SOURCES if any(source in volume for volume in spec.get("volumes", ()))]
    return [IGNORED.format(what=what) for what in used]
