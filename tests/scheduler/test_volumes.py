"""What the recordings cannot show, because the real side has no provisioner and no kubelet."""

import json

import pytest

from k8slab import Cluster

ZONE = "topology.kubernetes.io/zone"
CLASS = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, %s}"
WANT = "{storageClassName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
CLAIM = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: " + WANT + "}"
POD = """{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {%s, containers: [{name: app, image: nginx}],
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}"""
SET = """{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: app, image: nginx}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: WANT}]}}""".replace("WANT", WANT)
LATE = CLASS % "volumeBindingMode: WaitForFirstConsumer"


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster.kubeadm(system_pods=False, folder=tmp_path)
    cluster.sh(f"kubectl label node node01 {ZONE}=a; kubectl label node node02 {ZONE}=b")
    return cluster


def apply(cluster, *manifests):
    result = cluster.sh("kubectl apply -f - <<EOF\n---\n" + "\n---\n".join(manifests) + "\nEOF")
    assert not result.stderr
    return result


def status(cluster, pod):
    return cluster.sh(f"kubectl get pod {pod} --no-headers").stdout.split()[2]


def zones(cluster):
    return cluster.sh("kubectl get pv -o jsonpath='{..matchExpressions[*].values[*]}'").stdout


def test_a_late_volume_follows_the_pod_and_is_deleted_with_its_claim(cluster):
    apply(cluster, LATE, CLAIM)
    assert zones(cluster) == ""
    assert "plays the provisioner" in apply(cluster, POD % ("web", f"nodeSelector: {{{ZONE}: b}}")).hint
    assert (zones(cluster), status(cluster, "web")) == ("b", "Running")
    cluster.sh("kubectl delete pod web; kubectl delete pvc data")
    assert zones(cluster) == ""


def test_an_immediate_volume_can_strand_the_pod(cluster):
    only_a = f"allowedTopologies: [{{matchLabelExpressions: [{{key: {ZONE}, values: [a]}}]}}]"
    apply(cluster, CLASS % only_a, CLAIM, POD % ("web", f"nodeSelector: {{{ZONE}: b}}"))
    assert cluster.explain("web").to_dict()["rejected"]["node02"]["plugin"] == "VolumeBinding"
    assert "PVC data" in str(cluster.explain("web"))


def test_the_kubelet_waits_for_the_claim(cluster):
    apply(cluster, POD % ("web", "nodeName: node01"))
    assert status(cluster, "web") == "ContainerCreating"
    cluster.sh(f"kubectl label nodes --all {ZONE}-")
    apply(cluster, CLAIM)
    assert "PVC is not bound" in cluster.sh("kubectl describe pod web").stdout
    apply(cluster, CLASS % "volumeBindingMode: Immediate", POD % ("other", "nodeName: node02"))
    assert "Multi-Attach" in cluster.sh("kubectl get events").stdout
    first, second = sorted(["web", "other"], key=lambda pod: status(cluster, pod) != "Running")
    assert status(cluster, second) == "ContainerCreating"
    cluster.sh(f"kubectl delete pod {first}")
    assert status(cluster, second) == "Running"


def test_a_stateful_pod_on_a_dead_node_is_not_replaced_and_then_waits_for_its_zone(cluster):
    apply(cluster, LATE, SET)
    node = cluster.explain("db-0").to_dict()["node"]
    cluster.sh(f"ssh {node} systemctl stop kubelet; sleep 900")
    assert status(cluster, "db-0") == "Terminating"
    cluster.sh("kubectl delete pod db-0 --force")
    assert "didn't match PersistentVolume's node affinity" in cluster.explain("db-0").to_dict()["message"]


def test_a_snapshot_without_revisions_does_not_roll(cluster):
    apply(cluster, LATE, SET)
    saved = json.dumps(json.loads(cluster.sh("kubectl get nodes,sts,pods,pvc,pv,sc -o json").stdout)["items"])
    revision = cluster.sh("kubectl get sts db -o jsonpath='{.status.updateRevision}'").stdout
    restored = Cluster.from_snapshot(json.loads(saved.replace(revision, "db-foreign")))
    restored.advance(10)
    uid = "kubectl get pod db-0 -o jsonpath='{.metadata.uid}'"
    assert restored.sh(uid).stdout == cluster.sh(uid).stdout
