"""The shape of everything that watches the API and acts on it: the controllers, the kubelet, the scheduler."""

from typing import Any, ClassVar

from k8slab.api.server import ApiServer
from k8slab.api.store import Change
from k8slab.model.resource import Key, Resource

Memory = dict[Any, Any]  # values must be immutable: a fork copies only the dict


class Controller:
    """`notice` marks which objects a change concerns; `sync` later brings one of them to its desired state.

    A sync reads the present and never the change, so one sync too many is harmless.
    """

    watches: ClassVar[tuple[str, ...]] = ()

    def __init__(self, api: ApiServer, memory: Memory) -> None:
        self.api = api
        self.store = api.store
        self.clock = api.clock
        self.memory = memory

    def notice(self, change: Change) -> None:
        self.wake(change.subject.key)

    def sync(self, key: Key) -> None:
        raise NotImplementedError

    def wake(self, key: Key, at: float = 0) -> None:
        self.clock.book((type(self).__name__, key), at)

    def wake_controller_of(self, item: Resource | None, kind: str) -> None:
        if item and (owner := item.controller) and owner["kind"] == kind:
            self.wake((item.namespace, owner["name"]))
