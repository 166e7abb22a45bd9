"""A Deployment's status: its counts, and whether it is available and making progress."""

from k8slab.controllers.workload import counts
from k8slab.model.quantity import int_or_percent
from k8slab.model.resource import Manifest, Resource, with_condition
from k8slab.model.time import moment, timestamp


def surge_and_unavailable(deployment: Resource) -> tuple[int, int]:
    rolling, wanted = deployment.spec["strategy"].get("rollingUpdate"), deployment.spec["replicas"]
    if not rolling:
        return 0, 0
    surge = int_or_percent(rolling["maxSurge"], wanted, round_up=True)
    unavailable = int_or_percent(rolling["maxUnavailable"], wanted, round_up=False)
    return surge, min(wanted, unavailable if surge or unavailable else 1)


def is_complete(deployment: Resource) -> bool:
    numbers = (deployment.status.get(name, 0) for name in ("replicas", "updatedReplicas", "availableReplicas"))
    return all(number == deployment.spec["replicas"] for number in numbers)


def deployment_status(
    deployment: Resource, new: Resource | None, old: list[Resource], now: float
) -> tuple[Manifest, float | None]:
    """The status, and the time at which a rollout that makes no more progress will be declared stalled."""
    sets = [new, *old] if new else old

    def total(field: str) -> int:
        return sum(replica_set.status.get(field, 0) for replica_set in sets)

    kept = [c for c in deployment.status.get("conditions", ()) if c["type"] != "ReplicaFailure"]
    status = {"conditions": kept} | counts(
        observedGeneration=deployment.metadata.get("generation", 0),
        replicas=total("replicas"),
        updatedReplicas=new.status.get("replicas", 0) if new else 0,
        readyReplicas=total("readyReplicas"),
        availableReplicas=total("availableReplicas"),
        unavailableReplicas=max(0, sum(rs.spec["replicas"] for rs in sets) - total("availableReplicas")),
    )

    def with_state(type_: str, state: str, reason: str, message: str, *, renew: bool = False) -> Manifest:
        before = deployment.condition(type_)
        if not renew and (before.get("status"), before.get("reason")) == (state, reason):
            return status
        stamp = timestamp(now)
        return with_condition(status, stamp, type_, state, reason=reason, message=message, lastUpdateTime=stamp)

    if total("availableReplicas") >= deployment.spec["replicas"] - surge_and_unavailable(deployment)[1]:
        status = with_state("Available", "True", "MinimumReplicasAvailable", "Deployment has minimum availability.")
    else:
        lacking = "Deployment does not have minimum availability."
        status = with_state("Available", "False", "MinimumReplicasUnavailable", lacking)

    for failure in [rs.condition("ReplicaFailure") for rs in sets if rs.condition("ReplicaFailure")][:1]:
        status["conditions"] = [*status["conditions"], {**failure, "lastUpdateTime": failure["lastTransitionTime"]}]

    before = deployment.condition("Progressing")
    subject = f'ReplicaSet "{new.name}"' if new else f'Deployment "{deployment.name}"'
    if deployment.spec.get("paused"):
        return with_state("Progressing", "Unknown", "DeploymentPaused", "Deployment is paused"), None
    rolled_out = new is not None and status.get("replicas") == status.get("updatedReplicas")
    if rolled_out and before.get("reason") == "NewReplicaSetAvailable" and subject in before.get("message", ""):
        return status, None
    if new and is_complete(Resource({**deployment.manifest, "status": status})):
        done = f"{subject} has successfully progressed."
        return with_state("Progressing", "True", "NewReplicaSetAvailable", done, renew=True), None

    limit = deployment.spec.get("progressDeadlineSeconds", 600)
    fresh = subject not in before.get("message", "") or "lastUpdateTime" not in before
    if fresh or progressed(deployment.status, status):
        moving = f"{subject} is progressing."
        return with_state("Progressing", "True", "ReplicaSetUpdated", moving, renew=True), now + limit
    if now < (deadline := moment(before["lastUpdateTime"]) + limit) and before["status"] != "False":
        return status, deadline
    return with_state("Progressing", "False", "ProgressDeadlineExceeded", f"{subject} has timed out progressing."), None


def progressed(before: Manifest, after: Manifest) -> bool:
    def outdated(status: Manifest) -> int:
        return int(status.get("replicas", 0) - status.get("updatedReplicas", 0))

    growing = ("updatedReplicas", "readyReplicas", "availableReplicas")
    return outdated(after) < outdated(before) or any(after.get(name, 0) > before.get(name, 0) for name in growing)
