"""Label selectors, and the node selector terms built from them."""

import re
from typing import NamedTuple

from k8slab.model.resource import Labels, Manifest

INTEGER = re.compile(r"[+-]?[0-9]{1,19}")


class Requirement(NamedTuple):
    """One test of one label.

    >>> Requirement("disk-type", "NotIn", ("sata",)).matches({})
    True
    """

    key: str
    operator: str
    values: tuple[str, ...] = ()

    def matches(self, labels: Labels) -> bool:
        value = labels.get(self.key)
        match self.operator:
            case "In":
                return value in self.values
            case "NotIn":
                return value not in self.values
            case "Exists":
                return value is not None
            case "DoesNotExist":
                return value is None
        if value is None or not INTEGER.fullmatch(value) or not self.is_valid:
            return False
        return int(value) > int(self.values[0]) if self.operator == "Gt" else int(value) < int(self.values[0])

    @property
    def is_valid(self) -> bool:
        """The API server lets `Gt` and `Lt` through with a word for a number; nothing can match that."""
        return self.operator not in ("Gt", "Lt") or (len(self.values) == 1 and bool(INTEGER.fullmatch(self.values[0])))

    def __str__(self) -> str:
        values = ",".join(sorted(self.values))
        return {
            "In": f"{self.key}={values}" if len(self.values) == 1 else f"{self.key} in ({values})",
            "NotIn": f"{self.key} notin ({values})",
            "Exists": self.key,
            "DoesNotExist": f"!{self.key}",
            "Gt": f"{self.key}>{values}",
            "Lt": f"{self.key}<{values}",
        }[self.operator]


def requirements(expressions: list[Manifest] | None) -> tuple[Requirement, ...]:
    return tuple(Requirement(e["key"], e["operator"], tuple(e.get("values") or ())) for e in expressions or ())


class Selector(NamedTuple):
    """Requirements that must all hold. With none, it selects everything."""

    requirements: tuple[Requirement, ...] = ()

    @staticmethod
    def of_labels(labels: Labels | None) -> "Selector":
        return Selector(tuple(Requirement(key, "In", (value,)) for key, value in (labels or {}).items()))

    @staticmethod
    def parse(selector: Manifest | None) -> "Selector":
        """Read a LabelSelector. A missing one selects nothing, an empty one everything."""
        if selector is None:
            return NOTHING
        return Selector.of_labels(selector.get("matchLabels")) & Selector(
            requirements(selector.get("matchExpressions"))
        )

    def __and__(self, other: "Selector") -> "Selector":
        return Selector(self.requirements + other.requirements)

    def matches(self, labels: Labels) -> bool:
        return self.first_unmet(labels) is None

    def first_unmet(self, labels: Labels) -> Requirement | None:
        for requirement in self.requirements:
            if not requirement.matches(labels):
                return requirement
        return None

    def __str__(self) -> str:
        return "<none>" if self == NOTHING else ",".join(map(str, sorted(self.requirements)))


NOTHING = Selector((Requirement("", "In"),))


class NodeSelectorTerm(NamedTuple):
    """Tests of a node's labels and of its name, which must all hold. An empty term matches no node."""

    labels: Selector
    fields: Selector

    @staticmethod
    def parse(term: Manifest) -> "NodeSelectorTerm":
        labels, fields = requirements(term.get("matchExpressions")), requirements(term.get("matchFields"))
        return NodeSelectorTerm(Selector(labels) if labels or fields else NOTHING, Selector(fields))

    def first_unmet(self, name: str, labels: Labels) -> Requirement | None:
        return self.labels.first_unmet(labels) or self.fields.first_unmet({"metadata.name": name})

    def matches(self, name: str, labels: Labels) -> bool:
        return self.first_unmet(name, labels) is None
