"""The record of one attempt to place a pod. Events, explanations, figures and graders all read it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from k8slab.model.pod import Pod
from k8slab.model.versions import Version
from k8slab.scheduler.reasons import Rejection, SchedulerError, Verdict


class Scores(NamedTuple):
    """One plugin's scores, in the order of `Decision.feasible`."""

    weight: int
    raw: list[int]
    normalized: list[int]


class Preemption(NamedTuple):
    node: str
    victims: tuple[Pod, ...]  # the most important first
    budgets_broken: int


class NoPreemption(NamedTuple):
    """Either the pod may not preempt (`ineligible` says why), or on each node it would not help."""

    ineligible: str
    obstacles: Mapping[str, Rejection]


@dataclass(frozen=True)
class Decision:
    pod: Pod
    version: Version
    filters: tuple[str, ...] = ()  # those that had something to check, in order
    feasible: tuple[str, ...] = ()
    rejected: Mapping[str, Verdict] = field(default_factory=dict)
    refusal: Verdict | None = None  # from a pre_filter, which rules out all nodes at once
    scores: Mapping[str, Scores] = field(default_factory=dict)
    node: str | None = None
    preemption: Preemption | NoPreemption | None = None
    post_filters: tuple[str, ...] = ()  # those that ran because no node was feasible; each adds to the message

    @property
    def points(self) -> dict[str, dict[str, int]]:
        """Node -> plugin -> weighted score. Empty when there was no choice to make."""
        return {
            node: {plugin: scores.weight * scores.normalized[index] for plugin, scores in self.scores.items()}
            for index, node in enumerate(self.feasible if self.scores else ())
        }

    @property
    def message(self) -> str | None:
        """The FailedScheduling text."""
        if self.feasible:
            return None
        if not self.rejected:
            return "no nodes available to schedule pods"
        if self.refusal and isinstance(self.refusal.rejection, SchedulerError):
            return self.refusal.rejection.message
        if self.refusal:
            head = f"0/{len(self.rejected)} nodes are available: {self.refusal.rejection.messages(self.version)[0]}."
        else:
            head = self._tally(verdict.rejection for verdict in self.rejected.values())
        if self.refusal and self.version.after_refusal and "DynamicResources" in self.post_filters:
            return f"{head} {self.version.after_refusal}"
        if isinstance(self.preemption, Preemption):
            return head
        notes = {"DynamicResources": self.version.claims_note}
        if self.preemption:
            why = self.preemption.ineligible or self._tally(self.preemption.obstacles.values())
            notes["DefaultPreemption"] = f"preemption: {why}"
        return f"{head} {', '.join(filter(None, map(notes.get, self.post_filters)))}".rstrip()

    def to_dict(self) -> dict[str, Any]:
        preemption = self.preemption if isinstance(self.preemption, Preemption) else None
        return {
            "pod": self.pod.full_name,
            "node": self.node,
            "feasible": sorted(self.feasible),
            "rejected": {
                node: {"plugin": plugin, "reasons": rejection.messages(self.version)}
                for node, (plugin, rejection) in sorted(self.rejected.items())
            },
            "scores": dict(sorted(self.points.items())),
            "message": self.message,
            "preemption": preemption
            and {"node": preemption.node, "victims": [v.full_name for v in preemption.victims]},
        }

    def _tally(self, rejections: Iterable[Rejection]) -> str:
        counts = Counter(message for rejection in rejections for message in rejection.messages(self.version))
        items = sorted(f"{count} {message}" for message, count in counts.items())  # as text: "10 …" precedes "2 …"
        return f"0/{len(self.rejected)} nodes are available: {', '.join(items)}."
