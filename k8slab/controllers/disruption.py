"""Works out how many pods each PodDisruptionBudget can spare. Eviction and preemption read the answer."""

from k8slab.api.controller import Controller
from k8slab.api.store import Change
from k8slab.model.pod import Pod
from k8slab.model.quantity import int_or_percent
from k8slab.model.resource import Key, Resource, with_condition
from k8slab.model.selectors import Selector


class DisruptionController(Controller):
    watches = ("PodDisruptionBudget", "Pod")

    def notice(self, change: Change) -> None:
        for budget in self.store.all("PodDisruptionBudget", change.subject.namespace):
            self.wake(budget.key)

    def sync(self, key: Key) -> None:
        if not (budget := self.store.find("PodDisruptionBudget", key[1], key[0])):
            return
        selector = Selector.parse(budget.spec.get("selector"))
        pods = [pod for pod in self.store.pods(budget.namespace) if selector.matches(pod.labels)]
        at_least, at_most = budget.spec.get("minAvailable"), budget.spec.get("maxUnavailable")
        expected = desired = 0
        failure = None
        if isinstance(at_least, int):
            expected, desired = len(pods), at_least
        elif at_least is not None or at_most is not None:
            expected, failure = self.intended_replicas(pods)
            if failure and self.api.origin and budget.status.get("expectedPods"):  # a snapshot may lack the owners
                expected, failure = budget.status["expectedPods"], None
            share = int_or_percent(at_least or at_most or 0, expected, round_up=True)
            desired = share if at_least else max(0, expected - share)
        healthy = 0 if failure else sum(pod.ready and not pod.terminating for pod in pods)
        allowed = max(0, healthy - desired) if expected else 0

        generation = budget.metadata.get("generation", 0)
        status = {
            "conditions": budget.status.get("conditions"),
            "currentHealthy": healthy,
            "desiredHealthy": desired,
            "disruptionsAllowed": allowed,
            "expectedPods": expected,
            "observedGeneration": generation,
        }
        reason = "SyncFailed" if failure else "SufficientPods" if allowed else "InsufficientPods"
        details = {"reason": reason, "message": failure or "", "observedGeneration": generation}
        status = with_condition(status, self.clock.timestamp, "DisruptionAllowed", str(allowed > 0), **details)
        self.api.set_status(budget, status)

    def intended_replicas(self, pods: list[Pod]) -> tuple[int, str | None]:
        """A percentage or a maxUnavailable is measured against what the pods' controllers ask for."""
        scales: dict[str, int] = {}
        for pod in pods:
            if not pod.controller:
                continue
            owner: Resource | None = self.store.controller_of(pod)
            if owner is None:
                return 0, f'found no controllers for pod "{pod.name}"'
            owner = self.store.controller_of(owner) or owner
            if "replicas" not in owner.spec:
                return 0, f"{owner.kind.lower()}s does not implement the scale subresource"
            scales[owner.uid] = owner.spec["replicas"]
        return sum(scales.values()), None
