"""The computer behind a Node: what `ssh` reaches and the API does not show."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

STATIC_POD_FOLDER = "/etc/kubernetes/manifests"
KUBELET_CONFIG = "/var/lib/kubelet/config.yaml"
PRESSURES = {"memory": "MemoryPressure", "disk": "DiskPressure", "pid": "PIDPressure"}


class Machine(NamedTuple):
    kubelet_running: bool = True
    kubelet_starts: int = 0  # a kubelet registers its Node only when it starts
    files: Mapping[str, str] = MappingProxyType({})  # absolute path -> text
    pressure: frozenset[str] = frozenset()  # keys of PRESSURES
