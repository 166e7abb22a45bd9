"""Node lifecycle, taint eviction and pod garbage collection, whose timers are too slow to record often."""

import pytest

from tests.lab import Lab, pod, tolerate, workload

UNREACHABLE = ["unreachable:NoExecute", "unreachable:NoSchedule"]


@pytest.mark.parametrize(("version", "grace"), [("1.34", 50), ("1.29", 40)])
def test_a_silent_node_is_noticed_then_tainted_then_emptied(tmp_path, version, grace):
    lab = Lab(tmp_path, version=version)
    lab.apply(workload("web", 2))
    lab.sh(f"ssh n2 systemctl stop kubelet; sleep {grace - 1}")
    assert lab.taints("n2") == []
    lab.sh("sleep 2")
    assert lab.taints("n2") == ["unreachable:NoSchedule"]
    lab.sh("sleep 303")
    assert (lab.taints("n2"), lab.states()) == (UNREACHABLE, {("n1", "Running"): 1, ("n2", "Running"): 1})
    lab.sh("sleep 2")
    assert lab.states() == {("n1", "Running"): 2, ("n2", "Terminating"): 1}


def test_a_node_that_returns_in_time_keeps_its_pods(lab):
    lab.apply(workload("web", 2))
    before = lab.sh("kubectl get pods -o name")
    lab.sh("ssh n2 systemctl stop kubelet; sleep 200; ssh n2 systemctl start kubelet; sleep 1000")
    assert lab.sh("kubectl get pods -o name") == before
    assert lab.get("deployment web")["status"]["availableReplicas"] == 2
    assert "Cancelling deletion of Pod" in lab.sh("kubectl get events")


@pytest.mark.parametrize(
    ("stopped", "evicting"),
    [("n1 n2", 2), ("n1 n2 n3", 0), ("cp n1 n2 n3", 0)],
    ids=["a minority", "most of a small zone", "every node"],
)
def test_a_wide_outage_evicts_nothing(tmp_path, stopped, evicting):
    lab = Lab(tmp_path, ["n1", "n2", "n3"])
    lab.sh(f"for node in {stopped}; do ssh $node systemctl stop kubelet; done; sleep 120")
    assert sum("unreachable:NoExecute" in lab.taints(node) for node in stopped.split()) == evicting


@pytest.mark.parametrize(
    ("tolerations", "lifetime"),
    [
        ([tolerate("a", 60), tolerate("b", 30)], 30),
        ([tolerate("a", 60), tolerate("b")], 60),
        ([tolerate("a", 90), tolerate("a", 20), tolerate("b")], 90),
        ([tolerate("a"), tolerate("b", effect="NoSchedule")], 0),
        ([tolerate("a", -5), tolerate("b")], 0),
    ],
    ids=["the shortest", "a limit beats none", "the first match", "another effect", "negative"],
)
def test_how_long_a_pod_outlasts_two_taints(lab, tolerations, lifetime):
    lab.apply(pod("p", nodeName="n1", tolerations=tolerations))
    lab.sh("kubectl taint node n1 a:NoExecute b:NoExecute")
    if lifetime:
        lab.sh(f"sleep {lifetime - 2}")
        assert lab.states() == {("n1", "Running"): 1}
        lab.sh("sleep 1")
    assert not lab.states()


def test_a_running_countdown_is_not_shortened(lab):
    lab.apply(pod("p", nodeName="n1", tolerations=[tolerate("a", 100), tolerate("b", 10)]))
    lab.sh("kubectl taint node n1 a:NoExecute; kubectl taint node n1 b:NoExecute; sleep 90")
    assert lab.states() == {("n1", "Running"): 1}


def test_out_of_service_clears_pods_stuck_terminating(lab):
    lab.apply(workload("web", 2))
    lab.sh("ssh n2 systemctl stop kubelet; sleep 400")
    lab.sh("kubectl taint node n2 node.kubernetes.io/out-of-service=nodeshutdown:NoExecute; sleep 20")
    assert lab.states() == {("n1", "Running"): 2}


def test_a_deleted_node_loses_its_pods_and_returns_only_when_its_kubelet_restarts(lab):
    lab.apply(workload("web", 2))
    lab.sh("kubectl label node n2 disk=ssd; kubectl delete node n2; sleep 30")
    assert lab.states()["n2", "Running"] == 1
    lab.sh("sleep 35")
    assert lab.states() == {("n1", "Running"): 2}
    assert "n2" not in lab.sh("kubectl get nodes")
    lab.sh("ssh n2 systemctl restart kubelet")
    assert "disk" not in lab.get("node n2")["metadata"]["labels"]
    assert lab.taints("n2") == []


@pytest.mark.parametrize("kind", ["memory", "disk", "pid"])
def test_pressure_taints_a_node_until_five_calm_minutes_have_passed(lab, kind):
    lab.sh(f"ssh n1 pressure {kind} on; ssh n1 pressure {kind} off; sleep 290")
    assert lab.taints("n1") == [f"{kind}-pressure:NoSchedule"]
    lab.sh("sleep 10")
    assert lab.taints("n1") == []
