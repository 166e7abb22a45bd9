"""The objects that a check speaks of, written as the words after `kubectl get`."""

import getopt
import shlex

from k8slab.api.query import field_selector, label_selector
from k8slab.api.store import Store
from k8slab.kubectl.targets import kind_named
from k8slab.model.pod import Pod
from k8slab.model.resource import Resource


class Selection:
    """`deploy/web -n shop`, `nodes node01 node02`, `pods -A -l app=web`."""

    def __init__(self, text: str) -> None:
        pairs, words = getopt.gnu_getopt(shlex.split(text), "n:l:A", ["field-selector="])
        options, (first, *rest) = dict(pairs), words or [""]
        targets = words if "/" in first else [f"{kind}/{name}" for kind in first.split(",") for name in rest or [""]]
        self.text = text
        self._targets = [(kind_named(target.partition("/")[0]), target.partition("/")[2]) for target in targets]
        self._namespace = None if "-A" in options else options.get("-n", "default")
        self._labels = label_selector(options.get("-l", ""))
        self._fields = {
            kind: field_selector(kind.name, options.get("--field-selector", "")) for kind, _ in self._targets
        }

    def __str__(self) -> str:
        return self.text

    def objects(self, store: Store) -> list[Resource]:
        return [
            item
            for kind, name in self._targets
            for item in store.all(kind.name, self._namespace if kind.namespaced else None)
            if name in ("", item.name) and self._labels.matches(item.labels) and self._fields[kind](item)
        ]

    def missing(self, store: Store) -> list[str]:
        """Those that are asked for by name and are not there."""
        found = {(item.kind, item.name) for item in self.objects(store)}
        return [
            f"{kind.name.lower()}/{name}" for kind, name in self._targets if name and (kind.name, name) not in found
        ]

    def pods(self, store: Store) -> list[Pod]:
        """The active pods among the objects or controlled by them. A stranger with the same labels is not one."""
        items = self.objects(store)
        for _ in range(2):  # Deployment, ReplicaSet, Pod
            items = [each for item in items for each in ([item] if isinstance(item, Pod) else store.owned_by(item))]
        return [item for item in items if isinstance(item, Pod) and item.active]
