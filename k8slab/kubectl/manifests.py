"""What `-f` names: files, folders and standard input."""

from typing import NamedTuple

from k8slab.kubectl.command import Call
from k8slab.model.resource import Resource


class Source(NamedTuple):
    item: Resource


def read(call: Call) -> list[Source]:
    raise NotImplementedError
