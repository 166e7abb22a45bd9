"""Single scheduling decisions: verdicts, scores, the message and the preemption."""

import itertools
import json
import queue
import re
import time
from contextlib import suppress

from tests.conformance import cases
from tests.conformance.plane import Plane, Refused, manifest, url, url_of, wait_until

# Verbose in these files only: -v=10 everywhere would log every request's body.
LOGGING = "--vmodule=schedule_one=10,default_preemption=5,eventhandlers=3,binder=4"
SCORE = r'"Plugin scored node for pod".* pod="{pod}" plugin="(\w+)" node="(\S+)" score=(-?\d+)'
VICTIM = r'"Pod is a potential preemption victim on node".* pod="(\S+)" node="{node}"'


def record(version, seed, numbers, configuration=None):
    with Plane(version, configuration=configuration, scheduler_flags=[LOGGING]) as plane:
        stage = Stage(plane)
        for number in numbers:
            case = cases.generate(version, seed, number)
            yield case | {"expected": stage.ask(case["objects"], case["pod"])}


def differences(case):
    from k8slab import Cluster

    cluster = Cluster.from_snapshot(case["objects"], version=case["version"])
    if "configuration" in case:  # configure_scheduler would also let the controllers run
        cluster._session.simulation.configure(json.dumps(case["configuration"]))
    got = cluster.explain(case["pod"]).to_dict()
    preemption = got["preemption"]
    nodes = sorted(item["metadata"]["name"] for item in case["objects"] if item["kind"] == "Node")
    answer = {
        "feasible": sorted(got["feasible"]),
        "rejected": sorted(got["rejected"]),
        "scores": {node: {plugin: n for plugin, n in row.items() if n} for node, row in got["scores"].items()},
        "message": got["message"],
        "preemption": preemption and {"node": preemption["node"], "victims": sorted(preemption["victims"])},
    }
    expected = case["expected"] | {"rejected": [name for name in nodes if name not in case["expected"]["feasible"]]}
    return [
        f"{part} {case['features']}\n  kubernetes {value}\n  k8slab     {answer[part]}"
        for part, value in expected.items()
        if answer[part] != value
    ]


class Stage:
    """Builds a cluster on a plane that has only a scheduler, and reads the decision from its log."""

    def __init__(self, plane):
        self.plane, self.objects, self.intact = plane, [], False
        self.serial = itertools.count()
        self.log, self.text = (plane.folder / "kube-scheduler.log").open(encoding="utf-8"), ""
        self.changes = queue.SimpleQueue()
        plane.watch("Pod", lambda _, pod: self.changes.put(pod))
        for namespace in cases.NAMESPACES:
            plane.create(namespace)

    def ask(self, objects, pod):
        if objects != self.objects or not self.intact:
            self._build(objects)
        self._catch_up()
        # A name of its own keeps earlier pods' log lines and retries apart.
        pod = pod | {"metadata": pod["metadata"] | {"name": f"probe-{next(self.serial)}"}}
        uid = self.plane.create(pod)["metadata"]["uid"]
        key, scores = "{namespace}/{name}".format(**pod["metadata"]), {}
        tried = wait_until(lambda: self._outcome(uid, key), key)
        self.text += self.log.read()
        for plugin, node, score in re.findall(SCORE.format(pod=key), self.text):
            scores.setdefault(node, {}).update({plugin: int(score)} if int(score) else {})
        bound, nominated = tried["spec"].get("nodeName"), tried["status"].get("nominatedNodeName")
        preemption = None
        if nominated and not bound:
            first_attempt = re.split(f'"Attempting to schedule pod".* pod="{key}"', self.text)[1]
            victims = sorted(set(re.findall(VICTIM.format(node=nominated), first_attempt)))
            preemption = {"node": nominated, "victims": victims}
            for victim in victims:  # they are deleted in the background, which must not reach into the next case
                path = url("Pod", *victim.split("/"))
                wait_until(lambda path=path: "deletionTimestamp" in self.plane.call("GET", path)["metadata"], path)
        self.intact = not preemption and "metadata" in tried
        self.plane.call("DELETE", url_of(pod), {"gracePeriodSeconds": 0})
        if "metadata" not in tried:  # the scheduler holds its place until it gives up on the volumes
            self._logged("Pod doesn't exist in informer cache", key)
        return {
            "feasible": sorted(scores or [bound]) if bound else [],
            "scores": dict(sorted(scores.items())) if bound else {},
            "message": None if bound else tried["status"]["conditions"][0]["message"],
            "preemption": preemption,
        }

    def _outcome(self, uid, key):
        """The pod once it has been tried. One that waits for volumes to be bound shows its node only in the log."""
        while not self.changes.empty():
            if (pod := self.changes.get())["metadata"]["uid"] == uid and pod["status"].get("conditions"):
                return pod
        self.text += self.log.read()
        waiting = re.search(rf'"BindPodVolumes".* pod="{key}" node="(\S+)"', self.text)
        return waiting and {"spec": {"nodeName": waiting[1]}, "status": {}}

    def _logged(self, event, name):
        def found():
            self.text += self.log.read()
            return re.search(rf'"{event}".*="{name}"', self.text)

        wait_until(found, f"{event} {name}", pause=0.002)

    def _catch_up(self):
        """The scheduler hears of pods in order, so once it has logged a marker it knows all that came before."""
        spec = {"nodeName": "nowhere", "containers": [{"name": "app", "image": "app"}]}
        marker = manifest("Pod", f"marker-{next(self.serial)}", "default", spec=spec)
        self.plane.create(marker)
        self._logged("Add event for scheduled pod", "default/" + marker["metadata"]["name"])
        self.text = ""

    def _build(self, objects):
        for namespace in ("default", "team", "lab"):
            self.plane.clear("Pod", namespace)
        for item in self.objects:
            if item["kind"] not in ("Pod", "Namespace"):
                self.plane.call("DELETE", url_of(item))
            if item["kind"].startswith("PersistentVolume"):
                with suppress(Refused):
                    self.plane.call("PATCH", url_of(item), {"metadata": {"finalizers": None}})
        self.objects = objects
        # A pod's start time matters only to preemption, and writing it doubles the requests.
        ranked = any(item["kind"] == "PriorityClass" for item in objects)
        for item in objects:
            kind, status = item["kind"], item.get("status")
            if kind == "Namespace":
                continue
            self.plane.create(item | {"metadata": {k: v for k, v in item["metadata"].items() if k != "uid"}})
            if status and kind != "Node" and (ranked or status.get("phase") != "Running"):
                self.plane.call("PATCH", url_of(item) + "/status", {"status": status})
            if "deletionTimestamp" in item["metadata"]:
                self.plane.call("DELETE", url_of(item))
        for item in objects:
            if item["kind"] == "Node":
                self._logged("Add event for node", item["metadata"]["name"])
        if any(item["kind"] == "StorageClass" for item in objects):
            time.sleep(0.3)  # the scheduler logs nothing when it hears of storage
