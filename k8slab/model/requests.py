"""How a pod's containers add up to one request."""

from collections.abc import Mapping

from k8slab.model.quantity import amount
from k8slab.model.resource import Manifest

Amounts = dict[str, int]  # CPU in millicores, memory in bytes, the rest in whole units


def amounts(quantities: Mapping[str, str] | None) -> Amounts:
    return {name: amount(name, text) for name, text in (quantities or {}).items()}


def plus(first: Amounts, second: Amounts) -> Amounts:
    return first | {name: first.get(name, 0) + value for name, value in second.items()}


def larger(first: Amounts, second: Amounts) -> Amounts:
    return first | {name: max(first.get(name, 0), value) for name, value in second.items()}


def is_sidecar(init_container: Manifest) -> bool:
    return init_container.get("restartPolicy") == "Always"


def pod_total(spec: Manifest, side: str = "requests", assumed: Amounts | None = None) -> Amounts:
    """The most that a pod needs at any one time. `assumed` stands in for what a container leaves out.

    Init containers run one by one, each beside the sidecars started before it; then the rest run together.

    >>> one_cpu = {"resources": {"requests": {"cpu": "1"}}}
    >>> pod_total({"initContainers": [one_cpu], "containers": [one_cpu, one_cpu]})
    {'cpu': 2000}
    """

    def own(holder: Manifest) -> Amounts:
        return amounts((holder.get("resources") or {}).get(side))

    running: Amounts = {}
    peak: Amounts = {}
    for container in spec.get("initContainers") or ():
        together = plus(running, (assumed or {}) | own(container))
        peak = larger(peak, together)
        if is_sidecar(container):
            running = together
    for container in spec.get("containers") or ():
        running = plus(running, (assumed or {}) | own(container))
    total = larger(peak, running) | own(spec)
    overhead = amounts(spec.get("overhead"))
    return plus(total, overhead if side == "requests" else {n: v for n, v in overhead.items() if total.get(n)})


def total_with_sidecars_apart(spec: Manifest, assumed: Amounts) -> Amounts:
    """Older schedulers score a node by this: the larger of the containers and the init containers, not their sum."""
    steps = spec.get("initContainers") or []
    total = pod_total({"containers": spec.get("containers")}, assumed=assumed)
    for index, step in enumerate(steps):
        total = larger(total, assumed | pod_total({"containers": [*filter(is_sidecar, steps[:index]), step]}))
    return plus(total, amounts(spec.get("overhead")))
