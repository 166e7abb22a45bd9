"""Keeps the right number of pods. It replaces a lost pod with a new one; nothing ever moves a pod."""

from collections import Counter

from k8slab.controllers.workload import ADMISSION_INPUTS, WorkloadController, counts
from k8slab.model.pod import Pod
from k8slab.model.removal import Why
from k8slab.model.resource import Resource, with_condition
from k8slab.model.selectors import INTEGER, Selector
from k8slab.model.time import moment

DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
PHASE_ORDER = {"Pending": 0, "Unknown": 1, "Running": 2}


class ReplicaSetController(WorkloadController):
    kind = "ReplicaSet"
    watches = ("ReplicaSet", "Pod", *ADMISSION_INPUTS)

    def reconcile(self, workload: Resource) -> None:
        pods = [pod for pod in self.claim_pods(workload) if pod.active]
        missing = workload.spec["replicas"] - len(pods)
        if missing > 0 and not self.looping(workload, workload.spec["replicas"]):
            for _ in range(missing):
                if not self.create_pod(workload, workload.spec["template"]):
                    break
        elif missing < 0:
            why = Why.ROLLED_OUT if self.superseded(workload) else Why.SCALED_DOWN
            for pod in self.least_valuable_first(workload, pods)[:-missing]:
                self.delete_pod(workload, pod, why)
        self.report_status(workload, pods)

    def least_valuable_first(self, replica_set: Resource, pods: list[Pod]) -> list[Pod]:
        """The scale-down order. It knows nothing of affinity or spread constraints."""
        deployment = self.store.controller_of(replica_set)
        family = self.store.owned_by(deployment) if deployment else []
        crowding = Counter(pod.node_name for member in family for pod in self.store.pods_of(member) if pod.active)

        def age(time: float) -> int:
            """Ages within a factor of two count as equal."""
            return int(max(0, self.clock.now - time) * 1e9).bit_length()

        def value(pod: Pod) -> tuple[int | str, ...]:
            cost = pod.annotations.get(DELETION_COST, "0")
            ready_since = pod.condition("Ready").get("lastTransitionTime") if pod.ready else None
            restarts = max((c.get("restartCount", 0) for c in pod.status.get("containerStatuses") or ()), default=0)
            return (
                bool(pod.node_name),
                PHASE_ORDER.get(pod.phase, 0),
                pod.ready,
                int(cost) if INTEGER.fullmatch(cost) else 0,
                -crowding[pod.node_name],
                age(moment(ready_since)) if ready_since else 0,
                -restarts,
                age(pod.created),
                pod.uid,
            )

        return sorted(pods, key=value)

    def superseded(self, replica_set: Resource) -> bool:
        deployment, revision = self.store.controller_of(replica_set), "deployment.kubernetes.io/revision"
        return deployment is not None and deployment.annotations.get(revision) != replica_set.annotations.get(revision)

    def report_status(self, replica_set: Resource, pods: list[Pod]) -> None:
        template_labels = Selector.of_labels(replica_set.spec["template"].get("metadata", {}).get("labels"))
        status = {"replicas": len(pods)} | counts(
            fullyLabeledReplicas=sum(template_labels.matches(pod.labels) for pod in pods),
            readyReplicas=sum(pod.ready for pod in pods),
            availableReplicas=len(self.available(replica_set, pods)),
            observedGeneration=replica_set.metadata.get("generation", 0),
        )
        if refusal := self.table("refused").get(replica_set.key):
            failure = replica_set.condition("ReplicaFailure")  # the first message stays, as each names a new pod
            details = {"reason": "FailedCreate", "message": refusal}
            status = with_condition(status, self.clock.timestamp, "ReplicaFailure", "True", **details)
            status |= {"conditions": [failure]} if failure else {}
        self.api.set_status(replica_set, status)
