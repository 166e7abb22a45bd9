"""The verbs of the API server."""

import random
from copy import copy
from typing import Literal

from k8slab.api.clock import Clock
from k8slab.api.errors import ApiError, not_found
from k8slab.api.kinds import KINDS
from k8slab.api.store import Change, Store, view
from k8slab.model.pod import Pod
from k8slab.model.removal import Removal
from k8slab.model.resource import Manifest, Resource, changed, with_condition
from k8slab.model.text import Text
from k8slab.model.time import timestamp
from k8slab.model.versions import Version

NAME_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"
PatchType = Literal["strategic", "merge", "json"]
Propagation = Literal["Background", "Foreground", "Orphan"]
FieldValidation = Literal["Strict", "Warn", "Ignore"]


class ApiServer:
    """Every method either completes or raises ApiError having changed nothing.

    `fields=None` is for k8slab's own controllers, whose manifests are already well typed: it skips decoding.
    """

    def __init__(self, version: Version, seed: int, now: float) -> None:
        self.version = version
        self.store = Store()
        self.clock = Clock(now)
        self.random = random.Random(seed)
        self.revision = 0
        self.warnings: list[str] = []  # the server's own, which kubectl prints after `Warning: `
        self.notes: list[Text] = []  # k8slab's, which become the command's hint

    def fork(self) -> "ApiServer":
        twin = copy(self)
        twin.store, twin.clock, twin.random = self.store.fork(), self.clock.fork(), copy(self.random)
        twin.warnings, twin.notes = [], []
        return twin

    def get(self, kind: str, name: str, namespace: str = "") -> Resource:
        if found := self.store.find(kind, name, namespace if KINDS[kind].namespaced else ""):
            return found
        raise not_found(kind, name)

    def create(
        self, manifest: Manifest, *, dry_run: bool = False, fields: FieldValidation | None = "Strict"
    ) -> Resource:
        metadata = manifest["metadata"]
        name = metadata.get("name") or metadata["generateName"][:58] + "".join(self.random.choices(NAME_ALPHABET, k=5))
        if self.store.find(manifest["kind"], name, metadata.get("namespace", "")):
            raise ApiError("AlreadyExists", f'{KINDS[manifest["kind"]].resource} "{name}" already exists')
        metadata = changed(metadata, name=name, uid=self.new_uid(), creationTimestamp=self.clock.timestamp)
        manifest = {**manifest, "metadata": metadata}
        return view(manifest) if dry_run else self._write(None, manifest)

    def update(
        self, manifest: Manifest, *, dry_run: bool = False, fields: FieldValidation | None = "Strict"
    ) -> Resource:
        """Replace an object, its status aside. If that changes nothing, the very same Resource comes back."""
        old = self.get(manifest["kind"], manifest["metadata"]["name"], manifest["metadata"].get("namespace", ""))
        return view(manifest) if dry_run else self._write(old, manifest)

    def patch(
        self,
        target: Resource,
        patch: object,
        type_: PatchType = "strategic",
        *,
        dry_run: bool = False,
        fields: FieldValidation = "Warn",
    ) -> Resource:
        raise NotImplementedError

    def load(self, manifest: Manifest) -> Resource:
        """Store an object from a snapshot as it is, status included, with only the missing defaults filled in."""
        metadata = {"uid": self.new_uid(), "creationTimestamp": self.clock.timestamp, **manifest["metadata"]}
        return self._write(None, {**manifest, "metadata": metadata})

    def set_status(self, target: Resource, status: Manifest, cause: object = None) -> Resource:
        old = self.get(target.kind, target.name, target.namespace)
        return old if status == old.status else self._write(old, {**old.manifest, "status": status}, cause)

    def bind(self, pod: Pod, node_name: str, cause: object = None) -> None:
        status = with_condition(pod.status, self.clock.timestamp, "PodScheduled", "True", lastProbeTime=None)
        self._write(
            pod, {**pod.with_spec(nodeName=node_name), "status": changed(status, nominatedNodeName=None)}, cause
        )

    def delete(
        self,
        target: Resource,
        *,
        grace_seconds: int | None = None,
        propagation: Propagation = "Background",
        dry_run: bool = False,
        cause: Removal | None = None,
    ) -> None:
        """A pod on a node only gets a deletionTimestamp: its kubelet removes it once it has stopped."""
        old = self.get(target.kind, target.name, target.namespace)
        if dry_run:
            return
        if isinstance(old, Pod) and old.node_name and not old.finished and grace_seconds != 0:
            grace = old.spec.get("terminationGracePeriodSeconds", 30) if grace_seconds is None else grace_seconds
            if not old.terminating:
                deadline = timestamp(self.clock.now + grace)
                self._write(old, old.with_metadata(deletionTimestamp=deadline, deletionGracePeriodSeconds=grace), cause)
        else:
            self.store.write(Change(self.clock.now, old, None, cause))

    def evict(self, pod: Pod, *, grace_seconds: int | None = None, dry_run: bool = False) -> None:
        """Delete a pod unless a disruption budget forbids it (TooManyRequests)."""
        raise NotImplementedError

    def new_uid(self) -> str:
        digits = f"{self.random.getrandbits(128):032x}"
        return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"

    def _write(self, old: Resource | None, manifest: Manifest, cause: object = None) -> Resource:
        self.revision += 1
        new = view({**manifest, "metadata": {**manifest["metadata"], "resourceVersion": str(self.revision)}})
        self.store.write(Change(self.clock.now, old, new, cause))
        return new
