"""Which changes make the real scheduler try a waiting pod again. A pod that is not retried keeps its old message.

`python -m tests.conformance.test_retries` records them again.
"""

import json
import re
import time
from collections import Counter
from pathlib import Path

import pytest

from k8slab import Cluster
from tests.conformance.live import cluster as real_cluster
from tests.conformance.plane import VERSIONS

RECORDING = Path(__file__).parents[1] / "recordings" / "retries.json"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
ALL = [{"operator": "Exists"}]


def term(app):
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": "zone"}


def run(name, labels="a=b", container=None, **spec):
    spec = {"tolerations": ALL, "containers": [{"name": name, "image": "nginx", **(container or {})}], **spec}
    return f"kubectl run {name} --image=nginx -l {labels} --overrides='{json.dumps({'spec': spec})}'"


PORT = {"ports": [{"containerPort": 80, "hostPort": 80}]}
SPREAD = {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "minDomains": 5, **term("db")}
ON_N1 = {"nodeSelector": {"pool": "x"}}
SETUP = [
    "kubectl label nodes n1 pool=x",
    "kubectl label nodes n1 n2 n3 zone=a",
    "kubectl cordon n1",
    "kubectl taint nodes n1 t:NoSchedule",
    run("db", "app=db", PORT, nodeName="n1", affinity={"podAntiAffinity": {REQUIRED: [term("loud")]}}),
    run("cordoned", tolerations=[{"key": "t", "operator": "Exists"}], **ON_N1),
    run("tainted", tolerations=[{"key": "node.kubernetes.io/unschedulable", "operator": "Exists"}], **ON_N1),
    run("selective", nodeSelector={"pool": "none"}),
    run("port", container=PORT, **ON_N1),
    run("large", container={"resources": {"requests": {"cpu": "3"}}}),
    run("spread", "app=db", topologySpreadConstraints=[SPREAD]),
    run("near", affinity={"podAffinity": {REQUIRED: [term("none")]}}),
    run("repelled", "app=loud"),
    run("apart", affinity={"podAntiAffinity": {REQUIRED: [term("db")]}}),
]
CHANGES = [
    *(
        f"kubectl {change.format(node)}"
        for node in ("n1", "n2")
        for change in (
            "taint nodes {} soft:PreferNoSchedule",
            "taint nodes {} hard:NoSchedule",
            "taint nodes {} hard-",
            "label nodes {} other=1",
            "annotate nodes {} note=1",
        )
    ),
    "kubectl cordon n2",
    "kubectl uncordon n2",
    run("plain", nodeName="n2"),
    "kubectl label pod plain other=1",
    "kubectl delete pod plain",
    run("db2", "app=db", nodeName="n2"),
    "kubectl label pod db2 other=1",
    "kubectl delete pod db2",
    "kubectl label pod near other=1",
    "kubectl label pod spread other=1",
    "kubectl label pod repelled app=quiet --overwrite",
    "kubectl label pod spread app=other --overwrite",
    "kubectl label nodes n3 zone-",
    "kubectl delete node n3",
]


def retried(sh, attempts):
    for command in SETUP:
        sh(command)
    found = {}
    for command in CHANGES:
        before = attempts()
        sh(command)
        found[command.partition(" --")[0]] = " ".join(sorted(attempts() - before))
    return found


def real_retries(version):
    with real_cluster(version, "serviceaccount,nodelifecycle", scheduler_flags=("-v=3",)) as live:

        def sh(command):
            live.sh(command)
            time.sleep(2 * (command in CHANGES or command == SETUP[-1]))  # a retry may sit out its backoff

        def attempts():
            log = (live.plane.folder / "kube-scheduler.log").read_text(encoding="utf-8")
            return Counter(re.findall(r'"Attempting to schedule pod" pod="default/(\w+)"', log))

        live.add_nodes(["n3", "n1", "n2"])
        return retried(sh, attempts)


@pytest.mark.parametrize("version", VERSIONS)
def test_the_same_changes_retry_the_same_pods(version):
    cluster = Cluster.kubeadm("n3", ["n1", "n2"], system_pods=False, version=version)

    def attempts():
        events = json.loads(cluster.sh("kubectl get events -o json").stdout)
        events = [event for event in events["items"] if event["reportingComponent"] == "default-scheduler"]
        return Counter(e["involvedObject"]["name"] for e in events for _ in range(e.get("series", {}).get("count", 1)))

    assert retried(cluster.sh, attempts) == json.loads(RECORDING.read_bytes())[version]


if __name__ == "__main__":
    RECORDING.write_text(json.dumps({v: real_retries(v) for v in VERSIONS}, indent=1) + "\n", encoding="utf-8")
