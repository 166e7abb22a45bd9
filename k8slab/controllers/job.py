"""Runs pods until enough of them have succeeded, or too many have failed."""

from k8slab.api.events import record
from k8slab.api.store import Change
from k8slab.controllers.workload import ADMISSION_INPUTS, WorkloadController, counts
from k8slab.model.pod import Pod
from k8slab.model.removal import Removal, Why
from k8slab.model.resource import Manifest, Resource, changed, with_condition
from k8slab.model.time import moment

ENDINGS = {
    "CompletionsReached": "Reached expected number of succeeded pods",
    "BackoffLimitExceeded": "Job has reached the specified backoff limit",
    "DeadlineExceeded": "Job was active longer than specified deadline",
}


class JobController(WorkloadController):
    kind = "Job"
    watches = ("Job", "Pod", *ADMISSION_INPUTS)

    def notice(self, change: Change) -> None:
        """Each pod is counted as it ends, because it may be gone by the next sync. A deleted pod has failed."""
        super().notice(change)
        before, after, cause = change.before, change.after, change.cause
        if not isinstance(before, Pod) or not before.active or (isinstance(after, Pod) and after.active):
            return
        job = self.store.controller_of(before)
        if job and job.kind == self.kind and not (isinstance(cause, Removal) and cause.why is Why.SCALED_DOWN):
            succeeded, failed, _ = self.tally(job)
            if isinstance(after, Pod) and after.phase == "Succeeded":
                self.table("tally")[job.uid] = (succeeded + 1, failed, 0)
            else:
                self.table("tally")[job.uid] = (succeeded, failed + 1, self.clock.now + min(600, 10 * 2**failed))

    def tally(self, job: Resource) -> tuple[int, int, float]:
        """Successes, failures, and the time before which no pod is to be made."""
        recorded = (job.status.get("succeeded", 0), job.status.get("failed", 0), 0)
        tally: tuple[int, int, float] = self.table("tally").get(job.uid, recorded)
        return tally

    def reconcile(self, workload: Resource) -> None:
        if ended := workload.condition("Complete") or workload.condition("Failed"):
            keep, since = workload.spec.get("ttlSecondsAfterFinished"), ended.get("lastTransitionTime")
            if keep is not None and since and self.reached(workload.key, moment(since) + keep):
                self.api.delete(workload)
            return
        spec, now = workload.spec, self.clock.timestamp
        status = changed(
            workload.status, startTime=None if spec.get("suspend") else workload.status.get("startTime", now)
        )
        pods = self.claim_pods(workload)
        active = sorted((pod for pod in pods if pod.active), key=lambda pod: (pod.ready, -pod.created))
        succeeded, failed, not_before = self.tally(workload)
        ending = self.ending(workload, status, len(active))

        if ending or spec.get("suspend"):
            wanted = 0
        elif "completions" in spec:
            wanted = min(spec["parallelism"], spec["completions"] - succeeded)
        else:  # a work queue: after the first success, the rest only finish
            wanted = len(active) if succeeded else spec["parallelism"]
        for pod in active[: max(0, len(active) - wanted)]:
            self.delete_pod(workload, pod, Why.FINISHED if ending else Why.SCALED_DOWN)
        if len(active) < wanted and self.reached(workload.key, not_before):
            for _ in range(wanted - len(active)):
                self.create_pod(workload, spec["template"])

        running = [] if ending else active
        succeeded, failed, _ = self.tally(workload)
        status = changed(status, active=None, succeeded=None, failed=None) | {
            "ready": sum(pod.ready for pod in running),
            "terminating": 0 if ending else sum(pod.terminating for pod in pods),
            "uncountedTerminatedPods": {},
            **counts(active=len(running), succeeded=succeeded, failed=failed),
        }
        if spec.get("suspend") or workload.condition("Suspended"):
            state, word = ("True", "suspended") if spec.get("suspend") else ("False", "resumed")
            status = with_condition(status, now, "Suspended", state, reason=f"Job{word.title()}", message=f"Job {word}")
        self.api.set_status(workload, self.finish(workload, status, ending) if ending else status)

    def ending(self, job: Resource, status: Manifest, active: int) -> str | None:
        succeeded, failed, _ = self.tally(job)
        if failed > job.spec["backoffLimit"]:
            return "BackoffLimitExceeded"
        if succeeded >= job.spec.get("completions", 1) and not active:
            return "CompletionsReached"
        limit = job.spec.get("activeDeadlineSeconds")
        if limit is not None and "startTime" in status and self.reached(job.key, moment(status["startTime"]) + limit):
            return "DeadlineExceeded"
        return None

    def finish(self, job: Resource, status: Manifest, ending: str) -> Manifest:
        now, success = self.clock.timestamp, ending == "CompletionsReached"
        for type_ in ("SuccessCriteriaMet", "Complete") if success else ("FailureTarget", "Failed"):
            status = with_condition(
                status, now, type_, "True", reason=ending, message=ENDINGS[ending], lastProbeTime=now
            )
        if success:
            record(self.api, job, "Normal", "Completed", "Job completed", self.source)
            return status | {"completionTime": now}
        record(self.api, job, "Warning", ending, ENDINGS[ending], self.source)
        return status
