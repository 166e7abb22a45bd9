"""Seeded random clusters, each with a pod to place. A feature is a function that adds to a draft of the case."""

from dataclasses import dataclass

from tests.conformance.draft import HOST, IMAGES, NODE_LABELS, POD_LABELS, PREFERRED, REQUIRED, ZONE, Dice, Draft
from tests.conformance.plane import VERSIONS, manifest

NAMESPACE_LABELS = {"tier": ["prod", "dev"], "kubernetes.io/metadata.name": ["default", "team", "lab"]}
EFFECTS = ["NoSchedule", "PreferNoSchedule", "PreferNoSchedule", "NoExecute"]
PRIORITIES = {"scrap": -5, "low": 10, "mid": 100, "high": 1000, "polite": 1000}
OVERHEAD = {"cpu": "250m", "memory": "120Mi"}
# Without controllers a namespace cannot be deleted, so every case has the same ones.
NAMESPACES = [manifest("Namespace", name, labels={"tier": tier}) for name, tier in (("team", "prod"), ("lab", "dev"))]
PODS_PER_CLUSTER = 3  # building a real cluster costs far more than asking about a pod
FEATURES = {}


def feature(versions=VERSIONS, needs=()):
    def register(function):
        FEATURES[function.__name__.replace("_", "-")] = Feature(function, versions, needs)
        return function

    return register


@dataclass
class Feature:
    add: object
    versions: tuple
    needs: tuple


def demand(dice):
    amounts = {"cpu": ["0", "50m", "333m", "0.5", "900m", "1200m"], "memory": ["0", "128Mi", "500M", "1Gi", "1.5Gi"]}
    return {dice.choice(["requests"] * 4 + ["limits"]): dice.pick(0.75, amounts)}


def container(dice, name):
    return {"name": name, "image": dice.choice(list(IMAGES)), "resources": demand(dice)}


def request(spec, amounts):
    resources = spec["containers"][0].setdefault("resources", {})
    for part in ("requests", "limits"):
        resources.setdefault(part, {}).update(amounts)


@feature()
def resources(draft):
    for dice, spec in draft.specs(0.85):
        spec["containers"] = [container(dice, name) for name in ["app", "extra"][: dice.choice([1, 1, 2])]]


@feature(needs=["resources"])
def init_containers(draft):
    for dice, spec in draft.specs(0.3):
        spec["initContainers"] = [
            container(dice, f"init{n}") | dice.pick(0.5, {"restartPolicy": ["Always"]})
            for n in range(dice.randint(1, 3))
        ]


@feature(needs=["resources"])
def large_pod(draft):
    request(draft.pod["spec"], draft.pod_dice.pick(0.7, {"cpu": ["2", "3", "4", "8"], "memory": ["4Gi", "6Gi", "9Gi"]}))


@feature()
def other_resources(draft):
    sizes = {"example.com/gpu": ["0", "1", "4"], "ephemeral-storage": ["10Gi", "20Gi"]}
    for node in draft.nodes:
        node["status"]["allocatable"].update(draft.dice.pick(0.8, sizes))
    for dice, spec in draft.specs(0.5):
        request(spec, dice.pick(0.6, {"example.com/gpu": ["0", "1", "2"], "ephemeral-storage": ["1Gi", "6Gi", "12Gi"]}))


@feature()
def overhead(draft):
    draft.others.append(manifest("RuntimeClass", "sandbox", handler="sandbox", overhead={"podFixed": OVERHEAD}))
    for _, spec in draft.specs(0.4):
        spec["runtimeClassName"] = "sandbox"
        if "nodeName" in spec:
            spec["overhead"] = OVERHEAD


@feature(versions=["1.34"])
def pod_resources(draft):
    for dice, spec in draft.specs(0.3):
        for each in spec["containers"] + spec.get("initContainers", []):  # together they must fit in the pod's
            each["resources"] = {"requests": dice.pick(0.4, {"cpu": ["50m", "100m"], "memory": ["64Mi"]})}
        amounts = dice.pick(0.7, {"cpu": ["600m", "1", "2500m"], "memory": ["512Mi", "3Gi"]}) or {"cpu": "1"}
        spec["resources"] = {dice.choice(["requests", "requests", "limits"]): amounts}


@feature()
def host_ports(draft):
    taken = set()
    for dice, spec in draft.specs(0.6):
        port = {"containerPort": 80, "hostPort": dice.choice([80, 80, 443])}
        if (place := (spec.get("nodeName"), port["hostPort"])) in taken:
            continue  # a kubelet would not have admitted both
        taken.add(place)
        port |= dice.pick(0.35, {"protocol": ["TCP", "UDP"], "hostIP": ["0.0.0.0", "127.0.0.1", "127.0.0.2"]})
        if dice.maybe(0.3):
            early = {"name": "proxy", "image": "redis:7", "ports": [port]} | dice.pick(
                0.7, {"restartPolicy": ["Always"]}
            )
            spec.setdefault("initContainers", []).append(early)
        else:
            spec["containers"][0]["ports"] = [port]
            if dice.maybe(0.15):  # the container's port is then a host port
                spec["hostNetwork"], port["containerPort"] = True, port.pop("hostPort")


@feature()
def taints(draft):
    dice, keys = draft.dice, ["gpu", "team", "spot"]
    for node in draft.nodes:
        node["spec"]["taints"] = [
            {"key": key, "effect": dice.choice(EFFECTS)} | dice.pick(0.7, {"value": ["x", "y"]})
            for key in dice.some(keys, 0, 2)
        ]
    dice = draft.pod_dice
    for key in dice.some(keys, 0, 3):
        match = {"operator": "Exists"} if dice.maybe() else dice.pick(0.7, {"operator": ["Equal"], "value": ["x", "y"]})
        toleration = {"operator": "Exists"} if dice.maybe(0.1) else {"key": key} | match
        draft.pod["spec"].setdefault("tolerations", []).append(toleration | dice.pick(0.5, {"effect": EFFECTS}))


@feature()
def cordons(draft):
    for node in draft.dice.some(draft.nodes):
        node["spec"]["unschedulable"] = True
    if draft.pod_dice.maybe(0.3):
        toleration = {"key": "node.kubernetes.io/unschedulable", "operator": "Exists"}
        draft.pod["spec"].setdefault("tolerations", []).append(
            toleration | draft.pod_dice.pick(0.5, {"effect": EFFECTS})
        )


@feature()
def node_affinity(draft):
    dice, spec = draft.pod_dice, draft.pod["spec"]

    def expression():
        if dice.maybe(0.2):
            return {"key": "cores", "operator": dice.choice(["Gt", "Lt"]), "values": [dice.choice(["4", "12", "16"])]}
        return dice.expression(NODE_LABELS)

    def term():
        parts = {"matchExpressions": dice.few(expression)} if dice.maybe(0.8) else {}
        if dice.maybe(0.15 if parts else 0.85):
            name = {"key": "metadata.name", "operator": dice.choice(["In", "In", "NotIn"])}
            parts["matchFields"] = dice.few(lambda: name | {"values": [f"n{dice.randrange(4)}"]})
        return parts

    rules = spec.setdefault("affinity", {}).setdefault("nodeAffinity", {})
    if dice.maybe(0.15):
        spec["nodeSelector"] = dice.pick(0.4, NODE_LABELS)
    if dice.maybe(0.4):
        rules[REQUIRED] = {"nodeSelectorTerms": dice.few(term)}
    if dice.maybe(0.7):
        rules[PREFERRED] = dice.few(lambda: {"weight": dice.randint(1, 100), "preference": term()}, most=3)


def pod_term(dice):
    term = {"topologyKey": dice.choice([HOST, HOST, ZONE, ZONE, "disk"])} | dice.pod_selector()
    if dice.maybe(0.2):
        term["namespaces"] = dice.some(["default", "team", "lab"])
    if dice.maybe(0.25):
        term["namespaceSelector"] = dice.selector(NAMESPACE_LABELS)
    return term


@feature()
def pod_affinity(draft):
    for dice, spec in draft.specs(0.35):
        for side in dice.some(["podAffinity", "podAntiAffinity"]):
            rules = spec.setdefault("affinity", {}).setdefault(side, {})
            if dice.maybe(0.4):
                rules[REQUIRED] = [pod_term(dice) for _ in range(dice.choice([1, 1, 2]))]
            if not rules or dice.maybe():
                terms = [pod_term(dice) for _ in range(dice.randint(1, 2))]
                rules[PREFERRED] = [{"weight": dice.randint(1, 100), "podAffinityTerm": term} for term in terms]


def add_label_keys(dice, term, fields):
    """A key may not be in both the selector and the list."""
    if "labelSelector" in term and (free := [key for key in POD_LABELS if key not in str(term["labelSelector"])]):
        term[dice.choice(fields)] = dice.some(free)


@feature(versions=["1.34"], needs=["pod-affinity"])
def label_keys(draft):
    for side in ("podAffinity", "podAntiAffinity"):
        rules = draft.pod["spec"]["affinity"].get(side, {})
        for term in rules.get(REQUIRED, []) + [each["podAffinityTerm"] for each in rules.get(PREFERRED, [])]:
            add_label_keys(draft.pod_dice, term, ["matchLabelKeys", "mismatchLabelKeys"])


@feature()
def spread(draft):
    dice, policies = draft.pod_dice, ["Honor", "Ignore"]
    for key, when in dice.some(
        [(k, w) for k in (HOST, ZONE, "disk") for w in ("DoNotSchedule", "ScheduleAnyway")], 1, 3
    ):
        rule = {"maxSkew": dice.choice([1, 1, 2, 3]), "topologyKey": key, "whenUnsatisfiable": when}
        rule |= dice.pod_selector() | dice.pick(0.35, {"nodeAffinityPolicy": policies, "nodeTaintsPolicy": policies})
        if when == "DoNotSchedule":
            rule |= dice.pick(0.3, {"minDomains": [2, 3, 5]})
        if dice.maybe(0.25):
            add_label_keys(dice, rule, ["matchLabelKeys"])
        draft.pod["spec"].setdefault("topologySpreadConstraints", []).append(rule)


@feature()
def default_spread(draft):
    dice, pod = draft.dice, draft.pod["metadata"]
    for n in range(dice.randint(0, 3)):
        spec = {"clusterIP": "None", "selector": dice.pick(0.6, POD_LABELS)}
        draft.others.append(manifest("Service", f"s{n}", dice.choice(["default", "default", "team"]), spec=spec))
    kind, labels = dice.choice(["ReplicaSet", "ReplicaSet", "StatefulSet"]), {"app": dice.choice(POD_LABELS["app"])}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "redis:7"}]}}
    spec = {"selector": {"matchLabels": labels}, "template": template} | (
        {"serviceName": "s"} if kind[0] == "S" else {}
    )
    draft.others.append(manifest(kind, "owner", "default", spec=spec))
    draft.others[-1]["metadata"]["uid"] = uid = "00000000-0000-4000-8000-000000000001"
    if draft.pod_dice.maybe(0.6):
        pod["namespace"], pod["labels"] = "default", pod.get("labels", {}) | labels
        pod["ownerReferences"] = [
            {"apiVersion": "apps/v1", "kind": kind, "name": "owner", "uid": uid, "controller": True}
        ]


@feature()
def images(draft):
    for node in draft.nodes:
        node["status"]["images"] = [
            {"names": [name if name[-1].isdigit() else f"{name}:latest"], "sizeBytes": IMAGES[name]}
            for name in draft.dice.some(IMAGES, 0, 3)
        ]


@feature(needs=["resources"])
def priority(draft):
    for name, value in PRIORITIES.items():
        policy = {"preemptionPolicy": "Never"} if name == "polite" else {}
        draft.others.append(manifest("PriorityClass", name, value=value, **policy))
    for pod in draft.pods:
        if name := draft.dice.choice([None, "scrap", "low", "low", "mid", "high"]):
            pod["spec"] |= {"priorityClassName": name, "priority": PRIORITIES[name]}
    draft.pod["spec"]["priorityClassName"] = draft.pod_dice.choice(
        ["low", "mid", "mid", "high", "high", "high", "polite"]
    )


@feature(needs=["priority"])
def crowded(draft):
    """Shrinks each node to about what its pods use, so that the new pod must preempt."""
    for node in draft.nodes:
        count = sum(pod["spec"]["nodeName"] == node["metadata"]["name"] for pod in draft.pods)
        tight = draft.dice.choice(
            [{"pods": str(count)}, {"cpu": f"{300 + 350 * count}m"}, {"cpu": f"{1 + 400 * count}m"}]
        )
        node["status"]["allocatable"].update(tight)


@feature(needs=["crowded"])
def budgets(draft):
    for n in range(draft.dice.randint(1, 3)):
        spec = {"maxUnavailable": 1, "selector": draft.dice.selector(POD_LABELS)}
        status = {"disruptionsAllowed": draft.dice.choice([0, 0, 1, 2]), "observedGeneration": 1}
        namespace = draft.dice.choice(["default"] * 3 + ["team"])
        draft.others.append(manifest("PodDisruptionBudget", f"b{n}", namespace, spec=spec, status=status))


@feature()
def ending_pods(draft):
    for pod in draft.pods:
        if draft.dice.maybe(0.25):
            pod["metadata"] |= {"deletionTimestamp": "2026-01-01T01:00:00Z", "deletionGracePeriodSeconds": 30}
        elif draft.dice.maybe(0.25):
            pod["status"]["phase"] = draft.dice.choice(["Succeeded", "Failed"])


def generate(version, seed, number):
    dice = Dice(f"{version}/{seed}/cluster/{number // PODS_PER_CLUSTER}")
    offered = [name for name, each in FEATURES.items() if version in each.versions]
    chosen = dice.some(offered, 1, 3) + dice.some(["pod-affinity", "spread", "node-affinity", "crowded"], 0, 2)
    for name in chosen:
        chosen += FEATURES[name].needs
    features = [name for name in FEATURES if name in chosen]
    draft = Draft(dice, Dice(f"{version}/{seed}/pod/{number}"))
    for name in features:
        FEATURES[name].add(draft)
    objects = NAMESPACES + draft.others + draft.nodes + draft.pods
    return {
        "case": number,
        "version": version,
        "seed": seed,
        "features": features,
        "objects": objects,
        "pod": draft.pod,
    }
