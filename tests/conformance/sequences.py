"""Random sequences of commands. After each, its output and the state of the cluster are compared."""

import json
import tempfile

from tests.conformance import live, moves, transcripts
from tests.conformance.draft import Dice
from tests.conformance.plane import url

CONTROLLERS = (
    "deployment,replicaset,daemonset,job,disruption,resourcequota,garbagecollector,serviceaccount,nodelifecycle,"
    "taint-eviction-controller"
)
LENGTH, RUNS, TRIES = 10, 4, 8
OBSERVED = {
    "Node": ["metadata.labels", "spec.unschedulable"],
    "Pod": ["spec.nodeName", "status.phase", "spec.priority"],
    "Deployment": ["spec.replicas", "status.replicas", "status.updatedReplicas", "status.availableReplicas"],
    "ReplicaSet": ["spec.replicas", "status.readyReplicas"],
    "DaemonSet": [
        *("status.desiredNumberScheduled", "status.currentNumberScheduled", "status.numberMisscheduled"),
        *("status.numberReady", "status.updatedNumberScheduled"),
    ],
    "Job": ["status.active"],
    "PodDisruptionBudget": ["status.expectedPods", "status.currentHealthy", "status.disruptionsAllowed"],
    "ResourceQuota": ["status.used"],
}


def describe(item):
    """One line for an object, without its generated name."""
    metadata, facts = item["metadata"], {}
    for path in OBSERVED[item["kind"]]:
        part, name = path.split(".")
        facts[path] = item.get(part, {}).get(name)
    facts["revision"] = metadata.get("annotations", {}).get("deployment.kubernetes.io/revision")
    facts["taints"] = sorted(f"{t['key']}={t.get('value', '')}:{t['effect']}" for t in item["spec"].get("taints") or [])
    facts["containers"] = [[c["image"], c.get("resources", {})] for c in item["spec"].get("containers", [])]
    name = metadata["labels"]["app"] if metadata.get("ownerReferences") else metadata["name"]
    return " ".join([item["kind"], name, *(f"{k}={json.dumps(v, sort_keys=True)}" for k, v in facts.items() if v)])


def record(version, seed, numbers):
    with live.cluster(version, CONTROLLERS) as real:
        real.settle(looks=100)  # some controllers start seconds after the first
        for number in numbers:
            dice, theme = Dice(f"{version}/{seed}/{number}"), list(moves.THEMES)[number % len(moves.THEMES)]
            opening, later = moves.THEMES[theme]
            real.reset(moves.NODES)
            steps = []
            while len(steps) < LENGTH:
                state = {kind: real.all(kind) for kind in OBSERVED}
                classes = real.plane.call("GET", url("PriorityClass"))["items"]
                state["PriorityClass"] = [item for item in classes if item["metadata"]["name"] in moves.CLASSES]
                move = opening[len(steps)] if len(steps) < len(opening) else dice.choice(later)
                if command := move(dice, state):
                    output = transcripts.masked(command, transcripts.render(*real.sh(command)))
                    real.settle()
                    seen = sorted(describe(item) for kind in OBSERVED for item in real.all(kind))
                    steps.append({"command": command, "output": output, "state": seen})
            yield {"case": number, "version": version, "seed": seed, "theme": theme, "steps": steps}


def play(cluster, command):
    output = transcripts.masked(command, transcripts.play(cluster, command))
    listing = cluster.sh(f"kubectl get {','.join(OBSERVED).lower()} -o json").stdout
    return output + sorted(describe(item) for item in json.loads(listing)["items"])


def differences(case):
    """Real ties fall by chance, so a step differs only if no seed, from here or from the start, reproduces it."""
    furthest = (-1, "")
    for run in range(RUNS):
        with tempfile.TemporaryDirectory() as folder:
            failure = follow(case, run, folder)
        if not failure:
            return []
        furthest = max(furthest, failure)
    position, diff = furthest
    script = "\n".join(f"  $ {step['command']}" for step in case["steps"][: position + 1])
    return [f"step {position + 1} ({case['theme']}) on nodes {' '.join(moves.NODES)}\n{script}\n{diff}"]


def follow(case, run, folder):
    """The first step that k8slab cannot reproduce, and how it differs."""
    from k8slab import Cluster

    master, *workers = moves.NODES
    cluster = Cluster.kubeadm(master, workers, system_pods=False, version=case["version"], seed=run, folder=folder)
    for position, step in enumerate(case["steps"]):
        expected = step["output"] + step["state"]
        for attempt in range(TRIES):
            trial = cluster.fork()
            trial._session.simulation.api.random.seed(f"{run}/{position}/{attempt}")
            if (got := play(trial, step["command"])) == expected:
                cluster = trial
                break
        else:
            return position, transcripts.diff(expected, got)
    return None
