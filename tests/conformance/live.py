"""A whole cluster on a real control plane: nodes, a stand-in for their kubelets, a shell, and a way to wait for rest.

The stand-in heartbeats, marks bound pods Running and finishes deletions. It has no admission checks, static pods,
node pressure or finishing containers, so recordings say nothing about those.
"""

import os
import re
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from tests.conformance.plane import Plane, Refused, manifest, url, url_of

OBSERVING = ("Deployment", "ReplicaSet", "DaemonSet", "StatefulSet", "PodDisruptionBudget")
WATCHED = ("Pod", "Node", "Namespace", "Job", "ResourceQuota", "PersistentVolume", "PersistentVolumeClaim", *OBSERVING)
QUIET_LOOKS, LOOK_SECONDS, SETTLE_LIMIT = 5, 0.04, 60
CLIENT_CHATTER = r"(?m)^I\d{4} .* reflector\.go.*\n"  # logged, or not, as a watch happens to end
SSH = """ssh() {  # ssh NODE [sudo] systemctl stop|start kubelet
  case "$*" in *stop*) touch "$HOME/stopped-$1" ;; *start*) rm -f "$HOME/stopped-$1" ;; esac
}"""


def now(fraction=""):
    return datetime.now(UTC).strftime(f"%Y-%m-%dT%H:%M:%S{fraction}Z")


def condition(item, name):
    return next((each for each in item["status"].get("conditions") or [] if each["type"] == name), {})


def kubeadm_node(name, control_plane, kubelet_version):
    labels = {"kubernetes.io/hostname": name}
    for prefix in ("", "beta."):
        labels |= {f"{prefix}kubernetes.io/arch": "amd64", f"{prefix}kubernetes.io/os": "linux"}
    spec, size = {}, {"cpu": "2", "memory": "4Gi", "pods": "110"}
    if control_plane:
        role = "node-role.kubernetes.io/control-plane"
        labels |= {role: "", "node.kubernetes.io/exclude-from-external-load-balancers": ""}
        spec["taints"] = [{"key": role, "effect": "NoSchedule"}]
    status = {"capacity": size, "allocatable": size, "nodeInfo": {"kubeletVersion": kubelet_version}}
    return manifest("Node", name, labels=labels, spec=spec, status=status)


@contextmanager
def cluster(version, controllers="*", configuration=None, scheduler_flags=()):
    with Plane(version, controllers, configuration, scheduler_flags) as plane:
        home = plane.folder / "work"
        home.mkdir()
        env = {
            "PATH": f"{plane.bin}{os.pathsep}{os.environ['PATH']}",
            "KUBECONFIG": str(plane.kubeconfig),
            "HOME": str(plane.folder),
            "LC_ALL": "C.UTF-8",
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen(["bash", "-O", "expand_aliases"], cwd=home, env=env, **pipes) as bash:
            live = Live(plane, bash)
            try:
                yield live
            finally:
                live.closed = True
                live.stirred.set()
                live.kubelets.join()


class Live:
    def __init__(self, plane, bash):
        self.plane, self.bash = plane, bash
        self.objects = {kind: {} for kind in WATCHED}
        self.changes, self.closed, self.stirred = 0, False, threading.Event()
        for kind in WATCHED:
            plane.watch(kind, self._note)
        self.kubelets = threading.Thread(target=self._be_kubelets)
        self.kubelets.start()
        self.sh(SSH)

    def all(self, kind):
        return list(self.objects[kind].values())

    def add_nodes(self, names):
        version = self.plane.call("GET", "/version")["gitVersion"]
        for name in names:
            self.plane.create(kubeadm_node(name, name == names[0], version))
        self.settle()

    def sh(self, command):
        print(f"{{\n{command}\n}} </dev/null >$HOME/out 2>$HOME/err; echo $?", file=self.bash.stdin, flush=True)
        status = int(self.bash.stdout.readline())
        out, err = ((self.plane.folder / name).read_text(encoding="utf-8") for name in ("out", "err"))
        return out, re.sub(CLIENT_CHATTER, "", err), status

    def settle(self, looks=QUIET_LOOKS):
        """Wait until nothing has changed over several looks at which every program was idle and up to date.

        Silence alone proves little on a busy machine, where a controller may be waiting for the CPU.
        """
        deadline, seen, quiet = time.monotonic() + SETTLE_LIMIT, None, 0
        while time.monotonic() < deadline:
            time.sleep(LOOK_SECONDS)
            if seen != self.changes:
                seen, quiet = self.changes, 0
            elif not self._behind() and not self._computing():
                quiet += 1
            if quiet >= looks:
                if not self._retry_due() and seen == self.changes:
                    return
                quiet = 0
        raise TimeoutError(f"the cluster did not come to rest: {self._behind()}")

    def _note(self, change, item):
        known = self.objects[item["kind"]]
        if change == "DELETED":
            known.pop(item["metadata"]["uid"], None)
        else:
            known[item["metadata"]["uid"]] = item
        self.changes += 1
        self.stirred.set()

    def _behind(self):
        """The objects that someone has yet to act on."""
        late = [
            item
            for kind in OBSERVING
            for item in self.all(kind)
            if item["status"].get("observedGeneration") != item["metadata"]["generation"]
        ]
        late += [node for node in self._live_nodes() if "not-ready" in str(node["spec"]) or not self._ready(node)]
        late += [pod for pod in self.all("Pod") if self._untried(pod)] + self._kubelet_work()
        return [url_of(item) for item in late]

    def _computing(self):
        """Whether a thread of the plane runs or waits for the CPU. Only Linux tells."""
        for process in self.plane.processes:
            for stat in Path(f"/proc/{process.pid}/task").glob("*/stat"):
                with suppress(OSError):
                    if b") R " in stat.read_bytes():
                        return True
        return False

    def _retry_due(self):
        waiting = any("nodeName" not in pod["spec"] for pod in self.all("Pod"))
        queued = r'^scheduler_pending_pods\{queue="(active|backoff)"\} [1-9]'
        return waiting and re.search(queued, self.plane.scheduler_says("/metrics"), re.MULTILINE)

    @staticmethod
    def _untried(pod):
        ours = pod["spec"]["schedulerName"] == "default-scheduler"
        return ours and "nodeName" not in pod["spec"] and not pod["status"].get("conditions")

    @staticmethod
    def _ready(item):
        return condition(item, "Ready").get("status") == "True"

    def _live_nodes(self):
        return [n for n in self.all("Node") if not (self.plane.folder / f"stopped-{n['metadata']['name']}").exists()]

    def _kubelet_work(self):
        nodes = {node["metadata"]["name"] for node in self._live_nodes()}
        return [
            pod
            for pod in self.all("Pod")
            if pod["spec"].get("nodeName") in nodes
            and pod["metadata"].get("deletionGracePeriodSeconds", not self._ready(pod))  # at 0 only finalizers remain
        ]

    def _be_kubelets(self):
        beats, done = {}, set()
        while not self.closed:
            self.stirred.wait(1)
            self.stirred.clear()
            for node in self._live_nodes():
                if time.monotonic() > beats.get(node["metadata"]["uid"], 0):
                    beats[node["metadata"]["uid"]] = time.monotonic() + 10
                    self._renew_lease(node["metadata"]["name"])
            for item in [node for node in self._live_nodes() if not self._ready(node)] + self._kubelet_work():
                if (revision := item["metadata"]["resourceVersion"]) not in done:
                    done.add(revision)
                    with suppress(Refused):  # it has gone meanwhile
                        self._report(item)

    def _renew_lease(self, name):
        spec = {"holderIdentity": name, "leaseDurationSeconds": 40, "renewTime": now(".%f")}
        lease = manifest("Lease", name, "kube-node-lease", spec=spec)
        self.plane.call("PATCH", url_of(lease) + "?fieldManager=kubelet", lease, "application/apply-patch+yaml")

    def _report(self, item):
        uid, times = item["metadata"]["uid"], {"lastTransitionTime": now()}
        if "deletionTimestamp" in item["metadata"]:
            self.plane.call("DELETE", url_of(item), {"gracePeriodSeconds": 0, "preconditions": {"uid": uid}})
            return
        if item["kind"] == "Node":
            health = {"Ready": "True", "MemoryPressure": "False", "DiskPressure": "False", "PIDPressure": "False"}
            status, times = {}, times | {"lastHeartbeatTime": now()}
        else:
            health = dict.fromkeys(("Initialized", "Ready", "ContainersReady", "PodScheduled"), "True")
            started = {"ready": True, "started": True, "restartCount": 0, "state": {"running": {"startedAt": now()}}}
            containers = [{"name": c["name"], "image": c["image"]} | started for c in item["spec"]["containers"]]
            address = f"10.244.1.{int(uid[:2], 16) % 250 + 2}"
            status = {"phase": "Running", "startTime": now(), "podIP": address, "containerStatuses": containers}
        status["conditions"] = [{"type": name, "status": value} | times for name, value in health.items()]
        self.plane.call("PATCH", url_of(item) + "/status", {"metadata": {"uid": uid}, "status": status})

    def reset(self, nodes):
        """Back to fresh nodes and an empty default namespace."""
        kinds = ("Deployment", "DaemonSet", "Job", "ReplicaSet", "PodDisruptionBudget", "ResourceQuota", "Pod")
        while left := [kind for kind in kinds if self.all(kind)]:
            for kind in left:
                self.plane.clear(kind)
            self.settle(looks=2)
        for kind in ("ControllerRevision", "LimitRange", "Event"):
            self.plane.clear(kind)
        for item in self.plane.call("GET", url("PriorityClass"))["items"]:
            if not item["metadata"]["name"].startswith("system-"):
                self.plane.call("DELETE", url("PriorityClass", name=item["metadata"]["name"]))
        self.plane.clear("Node")
        self.add_nodes(nodes)
