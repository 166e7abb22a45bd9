"""The raw material of random cases: dice, and a plain cluster with a plain pod."""

import random

from tests.conformance.plane import manifest

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
NODE_LABELS = {ZONE: ["a", "b", "c"], "disk": ["ssd", "sata", ""], "cores": ["4", "12", "24", "many"]}
POD_LABELS = {"app": ["web", "db", "cache"], "version": ["v1", "v2"]}
IMAGES = {"nginx:1.27": 190_000_000, "redis:7": 20_000_000, "trainer": 2_600_000_000, "host:5000/app": 700_000_000}


class Dice(random.Random):
    def maybe(self, chance=0.5):
        return self.random() < chance

    def some(self, items, least=1, most=2):
        return self.sample(list(items), min(len(items), self.randint(least, most)))

    def few(self, make, least=1, most=2):
        return [make() for _ in range(self.randint(least, most))]

    def pick(self, chance, choices):
        """A mapping in which each key is present by `chance`, with one of its choices."""
        return {key: self.choice(values) for key, values in choices.items() if self.maybe(chance)}

    def expression(self, labels, operators=("In", "In", "NotIn", "Exists", "DoesNotExist")):
        key, operator = self.choice(list(labels)), self.choice(operators)
        return {"key": key, "operator": operator} | ({"values": self.some(labels[key])} if "In" in operator else {})

    def selector(self, labels):
        if self.maybe(0.08):
            return {}
        if self.maybe():
            key = self.choice(list(labels))
            return {"matchLabels": {key: self.choice(labels[key])}}
        return {"matchExpressions": self.few(lambda: self.expression(labels))}

    def pod_selector(self):
        return {} if self.maybe(0.05) else {"labelSelector": self.selector(POD_LABELS)}


class Draft:
    """The cluster is rolled with `dice` and the pod with `pod_dice`, so that several cases share one cluster."""

    def __init__(self, dice, pod_dice):
        self.dice, self.pod_dice = dice, pod_dice
        self.nodes = [self._node(f"n{n}") for n in range(dice.choice([1, 2, 3, 3, 4, 4, 5, 6, 11]))]
        self.pods = [new_pod(dice, f"p{n}") for n in range(dice.randint(0, min(14, 4 * len(self.nodes))))]
        for minute, pod in zip(dice.sample(range(60), len(self.pods)), self.pods, strict=True):
            pod["spec"]["nodeName"] = dice.choice(self.nodes)["metadata"]["name"]
            pod["status"] = {"phase": "Running", "startTime": f"2026-01-01T00:{minute:02}:00Z"}
        self.pod = new_pod(pod_dice, "probe")
        self.others = []

    def _node(self, name):
        size = self.dice.pick(
            1, {"cpu": ["2", "4", "7500m"], "memory": ["4Gi", "8Gi", "6G"], "pods": ["110"] * 9 + ["3"]}
        )
        labels = ({HOST: name} if self.dice.maybe(0.97) else {}) | self.dice.pick(0.85, NODE_LABELS)
        status = {"capacity": size, "allocatable": size, "conditions": [{"type": "Ready", "status": "True"}]}
        return manifest("Node", name, labels=labels, spec={}, status=status)

    def specs(self, chance):
        """The new pod's spec and, by `chance`, those of the running pods, each with its dice."""
        running = [(self.dice, pod["spec"]) for pod in self.pods if self.dice.maybe(chance)]
        return [*running, (self.pod_dice, self.pod["spec"])]


def new_pod(dice, name):
    spec = {"containers": [{"name": "app", "image": dice.choice(list(IMAGES))}]}
    return manifest("Pod", name, dice.choice(["default"] * 5 + ["team", "lab"]), dice.pick(0.85, POD_LABELS), spec=spec)
