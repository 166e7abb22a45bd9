"""What a cluster remembers of the snapshot that it came from."""

from typing import NamedTuple


class Origin(NamedTuple):
    absent: frozenset[str] = frozenset()  # kinds that the snapshot may have left out
    untouched: frozenset[str] = frozenset()  # uids, and names of missing nodes: too little is known to simulate them
    release: str = ""  # of its newest kubelet, such as "1.32"
    only_namespace: str = ""  # set if every pod was in this one
    unknown_fields: frozenset[str] = frozenset()  # of pods' specs, which were dropped
