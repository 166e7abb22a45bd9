"""What `cluster.explain` returns."""

from typing import Any

from k8slab.inquiry import Finding
from k8slab.session import Session


class Explanation:
    def __init__(self, finding: Finding, session: Session) -> None:
        self._finding = finding

    def to_dict(self) -> dict[str, Any]:
        return self._finding.decision.to_dict()
