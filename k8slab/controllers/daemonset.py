"""One pod on every suitable node. The controller picks the node; the scheduler still has to agree."""

from collections import defaultdict

from k8slab.api.store import Change
from k8slab.controllers.revisions import REVISION_HASH, current_revision
from k8slab.controllers.workload import ADMISSION_INPUTS, WorkloadController, counts, with_labels
from k8slab.model.node import Node
from k8slab.model.pod import Pod
from k8slab.model.quantity import int_or_percent
from k8slab.model.removal import Why
from k8slab.model.resource import Manifest, Resource
from k8slab.model.taints import Effect

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
ALWAYS_TOLERATED = {
    "not-ready": "NoExecute",
    "unreachable": "NoExecute",
    "disk-pressure": "NoSchedule",
    "memory-pressure": "NoSchedule",
    "pid-pressure": "NoSchedule",
    "unschedulable": "NoSchedule",
}


class DaemonSetController(WorkloadController):
    kind = "DaemonSet"
    watches = ("DaemonSet", "Pod", "Node", *ADMISSION_INPUTS)

    def notice(self, change: Change) -> None:
        if change.subject.kind != "Node":
            super().notice(change)
        elif isinstance(node := change.after, Node):
            for daemon_set in self.store.all(self.kind):
                if self.concerns(daemon_set, change.before, node):
                    self.wake(daemon_set.key)

    def concerns(self, daemon_set: Resource, before: Resource | None, node: Node) -> bool:
        """Other changes go unnoticed, so DESIRED in `kubectl get ds` can lag behind, as it really does."""
        sample = Pod({"kind": "Pod", "metadata": {}, **with_daemon_tolerations(daemon_set.spec["template"])})

        def verdicts(node: Node) -> tuple[bool, bool]:
            return suits(sample, node, Effect.NO_SCHEDULE, Effect.NO_EXECUTE), suits(sample, node, Effect.NO_EXECUTE)

        wanted, kept = verdicts(node)
        if not isinstance(before, Node):
            return wanted
        if not self.api.version.daemon_status_lags:
            return verdicts(before) != (wanted, kept)
        if (before.labels, before.taints) == (node.labels, node.taints):
            return False
        return not kept if any(target_of(pod) == node.name for pod in self.store.pods_of(daemon_set)) else wanted

    def reconcile(self, workload: Resource) -> None:
        latest = current_revision(self.api, workload).labels[REVISION_HASH]
        generation = workload.annotations.get("deprecated.daemonset.template.generation")
        labels = {REVISION_HASH: latest, "pod-template-generation": generation}
        template = with_daemon_tolerations(with_labels(workload.spec["template"], labels))
        sample = Pod({"kind": "Pod", **template})
        on_node: defaultdict[str, list[Pod]] = defaultdict(list)
        for pod in sorted(self.claim_pods(workload), key=lambda pod: (not pod.node_name, pod.created)):
            on_node[target_of(pod)].append(pod)

        nodes = self.store.nodes()
        wanted = [node.name for node in nodes if suits(sample, node, Effect.NO_SCHEDULE, Effect.NO_EXECUTE)]
        kept = {node.name for node in nodes if suits(sample, node, Effect.NO_EXECUTE)}
        self.report_status(workload, on_node, wanted, latest)
        revision = self.api.revision
        for name, pods in on_node.items():
            for pod in pods:
                if pod.finished and not pod.terminating:
                    self.delete_pod(workload, pod, Why.FINISHED)
                elif pod.active and name not in kept and (self.store.node(name) or not pod.node_name):
                    self.delete_pod(workload, pod, Why.NODE_UNSUITABLE)
        if (bare := [name for name in wanted if not on_node[name]]) and not self.looping(workload, len(wanted)):
            for name in bare:
                self.create_pod(workload, pinned(template, name))
        if self.api.revision == revision and workload.spec["updateStrategy"]["type"] == "RollingUpdate":
            self.roll(workload, template, on_node, wanted)

    def roll(self, daemon_set: Resource, template: Manifest, on_node: dict[str, list[Pod]], wanted: list[str]) -> None:
        """Replace old pods a few nodes at a time: first delete, or with maxSurge first create."""
        rolling = daemon_set.spec["updateStrategy"]["rollingUpdate"]
        surge = int_or_percent(rolling["maxSurge"], len(wanted), round_up=True)
        room = surge or max(1, int_or_percent(rolling["maxUnavailable"], len(wanted), round_up=True))
        latest = template["metadata"]["labels"][REVISION_HASH]
        broken: list[Pod] = []
        healthy: list[Pod] = []
        for name in dict.fromkeys([*wanted, *filter(self.store.node, on_node)]):
            pods = [pod for pod in on_node[name] if pod.active]
            new = [pod for pod in pods if pod.labels.get(REVISION_HASH) == latest]
            old = [pod for pod in pods if pod not in new]
            serving = self.available(daemon_set, pods)
            if old and new and (new[0] in serving or old[0] not in serving):
                self.delete_pod(daemon_set, old[0], Why.ROLLED_OUT)
            elif old and not new:
                (healthy if old[0] in serving else broken).append(old[0])
                room -= not surge and old[0] not in serving
            elif (old and new) if surge else (name in wanted or new) and not serving:
                room -= 1
        for pod in broken + healthy[: max(0, room)]:
            if surge and target_of(pod) in wanted:
                self.create_pod(daemon_set, pinned(template, target_of(pod)))
            else:
                self.delete_pod(daemon_set, pod, Why.ROLLED_OUT)

    def report_status(
        self, daemon_set: Resource, on_node: dict[str, list[Pod]], wanted: list[str], latest: str
    ) -> None:
        placed = [on_node[name][0] for name in wanted if on_node[name]]
        available = len(self.available(daemon_set, placed))
        status = {
            "desiredNumberScheduled": len(wanted),
            "currentNumberScheduled": len(placed),
            "numberMisscheduled": sum(bool(pods and self.store.node(name)) for name, pods in on_node.items())
            - len(placed),
            "numberReady": sum(pod.ready for pod in placed),
        } | counts(
            updatedNumberScheduled=sum(pod.labels.get(REVISION_HASH) == latest for pod in placed),
            numberAvailable=available,
            numberUnavailable=len(wanted) - available,
            observedGeneration=daemon_set.metadata.get("generation", 0),
        )
        self.api.set_status(daemon_set, status)


def suits(pod: Pod, node: Node, *effects: Effect) -> bool:
    """A NoSchedule taint stops a daemon from being created there, but leaves one that already runs."""
    if pod.node_name not in ("", node.name) or pod.unmet_on(node.name, node.labels):
        return False
    return all(pod.tolerates(taint) for taint in node.taints if taint.effect in effects)


def target_of(pod: Pod) -> str:
    pins = (field.values[0] for term in pod.required_node_terms for field in term.fields.requirements if field.values)
    return pod.node_name or next(pins, "")


def with_daemon_tolerations(template: Manifest) -> Manifest:
    spec = template["spec"]
    tolerations = list(spec.get("tolerations", ()))
    extra = {"network-unavailable": "NoSchedule"} if spec.get("hostNetwork") else {}
    for key, effect in (ALWAYS_TOLERATED | extra).items():
        toleration = {"key": f"node.kubernetes.io/{key}", "operator": "Exists", "effect": effect}
        same = [i for i, own in enumerate(tolerations) if all(own.get(k) == v for k, v in toleration.items())]
        for index in same:
            tolerations[index] = toleration  # without any tolerationSeconds of its own
        tolerations += [] if same else [toleration]
    return {**template, "spec": {**spec, "tolerations": tolerations}}


def pinned(template: Manifest, node_name: str) -> Manifest:
    """The pod's required node affinity is replaced with one that names the node."""
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node_name]}]}
    affinity = template["spec"].get("affinity", {})
    node_affinity = {**affinity.get("nodeAffinity", {}), REQUIRED: {"nodeSelectorTerms": [term]}}
    return {**template, "spec": {**template["spec"], "affinity": {**affinity, "nodeAffinity": node_affinity}}}
