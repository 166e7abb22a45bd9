"""A cluster from a list of objects, such as `kubectl get … -A -o yaml` writes."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from k8slab.api import documents
from k8slab.api.errors import ApiError
from k8slab.api.kinds import KINDS
from k8slab.api.server import ApiServer
from k8slab.controllers.machine import PRESSURES, Machine
from k8slab.kubeadm import BOOT_TIME, add_built_ins, add_namespace
from k8slab.model.node import Node
from k8slab.model.resource import Manifest
from k8slab.model.text import LabError, Text
from k8slab.model.time import moment
from k8slab.model.versions import Version
from k8slab.simulation import Simulation

NOT_AN_OBJECT = Text(
    "Item {number} of the snapshot is not a Kubernetes object: it needs a kind and a metadata.name.",
    "快照里的第 {number} 项不是 Kubernetes 对象：它必须有 kind 和 metadata.name。",
)
CANNOT_OPEN = Text("The snapshot {path} cannot be read: {why}", "无法读取快照 {path}：{why}")
UNREADABLE = Text("{kind} {name} in the snapshot cannot be read: {why}", "无法读取快照里的 {kind} {name}：{why}")


def read(path: Path) -> list[Any]:
    try:
        return [document.value for document in documents.load(path.read_bytes())]
    except (OSError, documents.DocumentError) as error:
        raise LabError(CANNOT_OPEN.format(path=path, why=error)) from None


def restore(contents: Iterable[object], version: Version, seed: int) -> Simulation:
    """Everything stays as it was found. The controllers first see it at the next command."""
    api = ApiServer(version, seed, BOOT_TIME)
    items = [item for item in objects_in(contents) if item["kind"] in KINDS]
    uids = {
        (owner.get("kind"), item["metadata"].get("namespace", "default"), owner.get("name")): owner.get("uid")
        for item in items
        for owner in item["metadata"].get("ownerReferences") or ()
    }
    add_built_ins(api)
    for item in sorted(items, key=lambda item: item["kind"] != "PriorityClass"):  # pods take their priority from those
        kind, metadata = KINDS[item["kind"]], item["metadata"]
        if kind.namespaced:
            metadata = {**metadata, "namespace": metadata.get("namespace") or "default"}
            add_namespace(api, metadata["namespace"])
            if uid := uids.get((kind.name, metadata["namespace"], metadata["name"])):
                metadata = {"uid": uid, **metadata}
        try:
            loaded = api.load({**item, "apiVersion": kind.api_version, "metadata": metadata})
        except ApiError as error:
            raise LabError(UNREADABLE.format(kind=kind.name, name=metadata["name"], why=error.message)) from None
        started = loaded.status.get("startTime")
        api.clock.now = max(api.clock.now, loaded.created, moment(started) if started else 0)
    api.store.history.clear()
    return Simulation(api, {node.name: machine_of(node) for node in api.store.nodes()})


def objects_in(contents: Iterable[object]) -> Iterator[Manifest]:
    for number, document in enumerate(contents, 1):
        match document:
            case {"items": list(items)}:
                yield from objects_in(items)
            case {"kind": str(), "metadata": {"name": str()}} if isinstance(document, dict):
                yield document
            case _:
                raise LabError(NOT_AN_OBJECT.format(number=number))


def machine_of(node: Node) -> Machine:
    pressure = frozenset(kind for kind, type_ in PRESSURES.items() if node.condition(type_).get("status") == "True")
    return Machine(kubelet_running=node.ready or not node.condition("Ready"), pressure=pressure)
