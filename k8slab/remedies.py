"""Small changes that get a pod running. Each is tried on a fork before it is offered."""

import json
import re
import shlex
from collections.abc import Iterator
from copy import deepcopy
from itertools import product
from typing import Any, NamedTuple

from k8slab import inquiry
from k8slab.api.store import Store
from k8slab.controllers.machine import STATIC_POD_FOLDER
from k8slab.inquiry import Finding, Situation
from k8slab.model.node import HOSTNAME, Node
from k8slab.model.pod import Pod
from k8slab.model.quantity import render_amount
from k8slab.model.removal import Removal, Why
from k8slab.model.requests import pod_total
from k8slab.model.resource import Manifest, Resource
from k8slab.model.selectors import Requirement
from k8slab.model.taints import CONTROL_PLANE, NOT_READY, UNREACHABLE, UNSCHEDULABLE
from k8slab.model.text import Text, joined, listed
from k8slab.scheduler import reasons
from k8slab.scheduler.decision import Preemption
from k8slab.session import Session
from k8slab.simulation import Simulation

MOST_FIXES, MOST_TRIES, MOST_EDITS, MOST_NODES = 4, 10, 4, 12
REQUIRED, PREFERRED = (f"{how}DuringSchedulingIgnoredDuringExecution" for how in ("required", "preferred"))
MANAGED_TAINTS = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/")
FIXED_LABELS = ("", "metadata.name", HOSTNAME, "kubernetes.io/os", "kubernetes.io/arch")  # facts, not choices
MERGE_KEYS = {"containers": "name", "initContainers": "name", "ports": "containerPort"}

# What can be done, and how unwelcome it is: repairs come first, then changes to the workload, then to nodes.
IDEAS: dict[str, tuple[int, Text]] = {
    "wait": (0, Text("wait for the scheduler's next attempt", "等待调度器的下一次尝试")),
    "scheduler": (
        0,
        Text("put kube-scheduler's manifest back on {node}", "把 {node} 上 kube-scheduler 的清单放回原处"),
    ),
    "kubelet": (0, Text("start the kubelet on {node}", "启动 {node} 上的 kubelet")),
    "uncordon": (1, Text("uncordon {node}", "对 {node} 执行 uncordon")),
    "rollout": (1, Text("let the rollout remove an old pod first", "允许滚动更新先删除一个旧 Pod")),
    "recreate": (
        1,
        Text("have all old pods stop before new ones start (Recreate)", "先停掉全部旧 Pod 再创建新的（Recreate）"),
    ),
    "gates": (2, Text("remove the scheduling gates", "移除调度门控")),
    "field": (2, Text("remove `{what}`", "去掉 `{what}`")),
    "tolerate": (2, Text("tolerate the taint `{what}`", "容忍污点 `{what}`")),
    "lower": (2, Text("lower the {what} request to {amount}", "把 {what} 请求降到 {amount}")),
    "soften": (2, Text("make the {what} of {owner} a preference", "把 {owner} 的 {what} 从硬性要求改为软性偏好")),
    "unselect": (3, Text("drop `{what}` from the nodeSelector", "从 nodeSelector 中去掉 `{what}`")),
    "pin": (3, Text("ask for {node} in a nodeSelector", "用 nodeSelector 指定 {node}")),
    "bind": (4, Text("skip the scheduler with `nodeName: {node}`", "用 `nodeName: {node}` 绕过调度器")),
    "label": (4, Text("label {node} with `{what}`", "给 {node} 设置标签 `{what}`")),
    "untaint": (4, Text("remove the taint `{what}` from {node}", "删除 {node} 上的污点 `{what}`")),
}
EFFECTS = {
    "replaced": Text(" It replaces {pods}.", "会重建：{pods}。"),
    "preempted": Text(" It preempts {pods}.", "会抢占：{pods}。"),
    "removed": Text(" It removes {pods}.", "会删除：{pods}。"),
    "placed": Text(" It also places {pods}.", "同时被调度的还有：{pods}。"),
    "waiting": Text(" It leaves {pods} Pending.", "仍会 Pending 的有：{pods}。"),
}
Path = tuple[str | int, ...]  # into a pod's spec; a last step of "-" appends


class Fix(NamedTuple):
    command: str
    description: str  # what it does, where the pod then runs, and what else it disturbs


class Edit(NamedTuple):
    """Either a command, or changes to the pod spec of `owner`, where None removes a field."""

    idea: str
    facts: dict[str, str]
    command: str = ""
    owner: Resource | None = None
    changes: tuple[tuple[Path, Any], ...] = ()
    penalty: float = 0


def is_stuck(finding: Finding) -> bool:
    """Whether the pod should be running and is not."""
    pod = finding.pod
    if finding.removal or pod.terminating or pod.static or finding.situation is Situation.WHAT_IF:
        return False
    refused = pod.phase == "Failed" and finding.situation is Situation.NODE_NAMED and "reason" in pod.status
    return refused or (pod.phase == "Pending" and (not pod.node_name or finding.kubelet_down))


def fixes(session: Session, finding: Finding, node: str | None = None) -> list[Fix]:
    """The smallest changes that work, no two alike. With a `node`, the pod must end up there."""
    pod = finding.pod
    movable = pod.active and not pod.static and not finding.gone and finding.situation is not Situation.WHAT_IF
    if not is_stuck(finding) and not (node and node != pod.node_name and movable):
        return []
    untouched = session.simulation.fork()
    untouched.settle()  # what would happen anyway is no fix's doing
    found: dict[frozenset[object], Fix] = {}
    tried: set[str] = set()
    queue = sorted(
        plans(session.simulation, finding, node), key=lambda p: (len(p), sum(IDEAS[e.idea][0] + e.penalty for e in p))
    )
    while queue and len(found) < MOST_FIXES and len(tried) < MOST_TRIES:
        plan = queue.pop(0)
        gist: frozenset[object] = frozenset((edit.idea, edit.facts.get("what")) for edit in plan)
        if any(earlier <= gist for earlier in found) or (command := script(plan, pod, session.namespace)) in tried:
            continue
        tried.add(command)
        trial = session.fork()
        if not trial.run(command).returncode and (
            result := outcome(untouched.api.store, trial.simulation.api.store, pod, node)
        ):
            steps = joined((IDEAS[edit.idea][1].format(**edit.facts) for edit in plan), Text(", and ", "，并"))
            words = joined([steps, result], Text(". ", "。")).say(session.lang)
            found[gist] = Fix(command, words[0].upper() + words[1:])
        elif plan[-1].idea != "recreate" and any(edit.owner and edit.owner.kind == "Deployment" for edit in plan):
            queue.insert(0, [*plan, Edit("recreate", {})])  # the old pods may be in the way of their replacements
    return list(found.values())


def plans(simulation: Simulation, finding: Finding, target: str | None) -> Iterator[list[Edit]]:
    """For each likely node, every way to clear all its obstacles."""
    pod, store = finding.pod, simulation.api.store
    decision, owner = inquiry.decide(simulation, pod, unbound=True), owner_of(store, pod)
    if finding.kubelet_down and not finding.node_missing and pod.phase == "Pending":
        yield [start_kubelet(pod.node_name)]
    if (
        finding.situation is Situation.PENDING
        and not target
        and (decision.node or pod.nominated_node or isinstance(decision.preemption, Preemption))
    ):
        yield [Edit("wait", {}, "sleep 300")]
        if not pod.nominated_node:
            return
    if owner.kind == "Deployment" and owner.status.get("updatedReplicas", 0) < owner.status.get("replicas", 0):
        strategy = {"spec": {"strategy": {"rollingUpdate": {"maxUnavailable": 1}}}}
        yield [Edit("rollout", {}, f"kubectl patch deployment {owner.name} -n {owner.namespace} -p {quoted(strategy)}")]

    needs: list[list[Edit]] = []
    if pod.gates:
        needs.append([Edit("gates", {}, "", owner, ((("schedulingGates",), None),))])
    unwanted = {
        "schedulerName": pod.scheduler_name not in simulation.profiles,
        "nodeName": finding.situation is Situation.NODE_NAMED,
    }
    needs += [[Edit("field", {"what": f}, "", owner, (((f,), None),))] for f in unwanted if unwanted[f]]
    if not simulation.runs("kube-scheduler"):
        needs.append(list(without_scheduler(simulation, owner, target or decision.node)))

    cluster, alike = simulation.scheduler.snapshot.without(pod), dict[object, list[str]]()
    for name, (plugin, rejection) in sorted(
        decision.rejected.items(), key=lambda item: len(cluster.by_name[item[0]].pods)
    ):
        if not isinstance(rejection, reasons.NotAmongNamed):
            alike.setdefault((plugin, getattr(rejection, "taint", None)), []).append(name)
    likely = [*decision.feasible[:1], *(name for names in alike.values() for name in names[:4])][:MOST_NODES]
    for name in [name for name in ([target] if target else likely) if name in cluster.by_name]:
        node, objections = cluster.by_name[name].node, inquiry.objections(simulation, cluster, decision.pod, name)
        ways = [list(cures(store, pod, node, rejection)) for found in objections.values() for rejection in found]
        ways = [way for index, way in enumerate(ways) if way not in ways[:index]]
        pin = Edit("pin", {"node": name}, "", owner, ((("nodeSelector", HOSTNAME), node.labels.get(HOSTNAME)),))
        for edits in product(*needs, *ways) if len(needs + ways) <= MOST_EDITS else ():
            plan = [edit._replace(penalty=edit.penalty + 3 * (CONTROL_PLANE in node.labels)) for edit in edits]
            if plan and not (target and pod.node_name):
                yield plan
            if target:
                yield [*plan, pin]


def cures(store: Store, pod: Pod, node: Node, rejection: reasons.Rejection) -> Iterator[Edit]:
    """The alternative ways to clear one obstacle."""
    owner = owner_of(store, pod)
    match rejection:
        case reasons.Cordoned() | reasons.UntoleratedTaint((str(), _, _)) if (
            isinstance(rejection, reasons.Cordoned) or rejection.taint.key == UNSCHEDULABLE
        ):
            yield Edit("uncordon", {"node": node.name}, f"kubectl uncordon {node.name}")
        case reasons.UntoleratedTaint(taint) if taint.key in (NOT_READY, UNREACHABLE):
            yield start_kubelet(node.name)
        case reasons.UntoleratedTaint(taint) if not taint.key.startswith(MANAGED_TAINTS):
            facts = {"what": str(taint), "node": node.name}
            value = {"value": taint.value} if taint.value else {"operator": "Exists"}
            yield Edit(
                "tolerate",
                facts,
                "",
                owner,
                ((("tolerations", "-"), {"key": taint.key, **value, "effect": taint.effect}),),
            )
            yield Edit("untaint", facts, f"kubectl taint nodes {node.name} {taint}-")
        case reasons.LabelsUnmatched([unmet]) if unmet in pod.node_selector.requirements:
            yield Edit("unselect", {"what": str(unmet)}, "", owner, ((("nodeSelector", unmet.key), None),))
            yield from relabel(node, (unmet,))
        case reasons.LabelsUnmatched():
            yield soften(owner, "nodeAffinity")
            for term in pod.required_node_terms:
                yield from relabel(node, term.labels.requirements)
        case reasons.NoPodNearby():
            yield soften(owner, "podAffinity")
        case reasons.AvoidsPod():
            yield soften(owner, "podAntiAffinity")
        case reasons.RepelledByPod(other=other):
            yield soften(owner_of(store, other), "podAntiAffinity")
        case reasons.TooSkewed() | reasons.TopologyKeyMissing():
            what, soft = "topologySpreadConstraints", {"whenUnsatisfiable": "ScheduleAnyway", "minDomains": None}
            changes = [
                ((what, i, f), soft[f]) for i, c in enumerate(spec_of(owner).get(what, ())) for f in soft if f in c
            ]
            yield Edit("soften", {"what": what, "owner": owner.name}, "", owner, tuple(changes))
        case reasons.PortTaken():
            ports = [
                (*path, "ports", i, "hostPort")
                for path, c in containers(owner)
                for i, p in enumerate(c.get("ports", ()))
                if "hostPort" in p
            ]
            yield Edit("field", {"what": "hostPort"}, "", owner, tuple((path, None) for path in ports))
        case reasons.Insufficient([(name, requested, used, size)]) if name != "pods":
            step = 2**20 if name in ("memory", "ephemeral-storage") else 1
            own = {c["name"]: pod_total({"containers": [c]}).get(name, 0) for c in pod.containers}
            sides = ("requests",) if name in ("cpu", "memory", "ephemeral-storage") else ("requests", "limits")
            if (room := (size - used) // step * step) > 0:
                shares = [
                    (path, own[c["name"]] * room // requested // step * step)
                    for path, c in containers(owner)
                    if own.get(c["name"])
                ]
                lower = tuple(
                    ((*path, "resources", side, name), render_amount(name, share))
                    for path, share in shares
                    for side in sides
                )
                yield Edit(
                    "lower", {"what": name, "amount": render_amount(name, room)}, "", owner, lower, 1 - room / requested
                )


def start_kubelet(node: str) -> Edit:
    return Edit("kubelet", {"node": node}, f"ssh {node} sudo systemctl start kubelet")


def without_scheduler(simulation: Simulation, owner: Resource, node: str | None) -> Iterator[Edit]:
    for name, machine in simulation.machines.items():
        for path, text in machine.files.items():
            if "component: kube-scheduler" in text:
                move = shlex.join(["sudo", "mv", path, f"{STATIC_POD_FOLDER}/kube-scheduler.yaml"])
                yield Edit("scheduler", {"node": name}, f"ssh {name} {shlex.quote(move)}")
    if node:
        yield Edit("bind", {"node": node}, "", owner, ((("nodeName",), node),))


def relabel(node: Node, requirements: tuple[Requirement, ...]) -> Iterator[Edit]:
    unmet = [r for r in requirements if not r.matches(node.labels)]
    if unmet and not any(r.key in FIXED_LABELS or r.operator in ("Gt", "Lt") for r in unmet):
        words = [f"{r.key}={(*r.values, 'true')[0]}" if r.operator in ("In", "Exists") else f"{r.key}-" for r in unmet]
        overwrite = any(r.operator == "In" and r.key in node.labels for r in unmet)
        command = shlex.join(["kubectl", "label", "nodes", node.name, *words, *["--overwrite"] * overwrite])
        yield Edit("label", {"node": node.name, "what": " ".join(words)}, command, penalty=overwrite)


def soften(owner: Resource, rule: str) -> Edit:
    hard = spec_of(owner).get("affinity", {}).get(rule, {}).get(REQUIRED, [])
    terms, field = (hard["nodeSelectorTerms"], "preference") if isinstance(hard, dict) else (hard, "podAffinityTerm")
    soft = [(("affinity", rule, PREFERRED, "-"), {"weight": 100, field: term}) for term in terms]
    return Edit("soften", {"what": rule, "owner": owner.name}, "", owner, ((("affinity", rule, REQUIRED), None), *soft))


def owner_of(store: Store, pod: Pod) -> Resource:
    """The object to edit: the workload whose template made the pod, or else the pod."""
    owner = store.find(*inquiry.workload_of(store, pod), pod.namespace)
    return owner if owner and "template" in owner.spec else pod


def spec_of(owner: Resource) -> Manifest:
    return dict(owner.spec["template"]["spec"]) if "template" in owner.spec else owner.spec


def containers(owner: Resource) -> list[tuple[Path, Manifest]]:
    return [((f, i), c) for f in ("initContainers", "containers") for i, c in enumerate(spec_of(owner).get(f, ()))]


def script(plan: list[Edit], pod: Pod, namespace: str) -> str:
    """Nodes change first, so that a pod made anew finds them ready."""
    lines = [edit.command.replace(f" -n {namespace} ", " ") for edit in plan if edit.command]
    for owner in dict.fromkeys(edit.owner for edit in plan if edit.owner):
        changes = [change for edit in plan if edit.owner is owner for change in edit.changes]
        scope = f" -n {owner.namespace}" * (owner.namespace != namespace)
        name = f"{owner.kind.lower()} {owner.name}{scope}"
        if (
            isinstance(owner, Pod)
            and not owner.node_name
            and all(path[0] in ("tolerations", "schedulingGates") for path, _ in changes)
        ):
            steps = [
                {"op": "add" if v else "remove", "path": "/".join(["/spec", *map(str, p)])}
                | ({"value": v} if v else {})
                for p, v in changes
            ]
            lines.append(f"kubectl patch {name} --type=json -p {quoted(steps)}")
        elif owner.kind in ("Pod", "Job"):  # the rest of their spec cannot change, so they are made anew
            root: Path = ("spec",) if owner.kind == "Pod" else ("spec", "template", "spec")
            stale = ["del(.spec.nodeName)"] * ("nodeName" in owner.spec) + [JOB_IDENTITY] * (owner.kind == "Job")
            program = " | ".join(dict.fromkeys([*stale, *(jq((*root, *path), value) for path, value in changes)]))
            lines.append(f"kubectl get {name} -o json | jq {shlex.quote(program)} | kubectl replace --force -f -")
        else:
            patch = {"template": {"spec": difference(spec_of(owner), applied(spec_of(owner), changes))}}
            if owner.kind == "Deployment" and plan[-1].idea == "recreate":
                patch["strategy"] = {"type": "Recreate", "rollingUpdate": None}  # type: ignore[dict-item]
            lines.append(f"kubectl patch {name} -p {quoted({'spec': patch})}")
            if owner.kind in ("ReplicaSet", "StatefulSet"):  # neither replaces a Pending pod by itself
                lines.append(f"kubectl delete pod {pod.name}{scope}")
    return "\n".join(lines)


JOB_IDENTITY = (
    'del(.spec.selector, .spec.template.metadata.labels["controller-uid", "batch.kubernetes.io/controller-uid"])'
)


def quoted(value: object) -> str:
    return shlex.quote(json.dumps(value, separators=(",", ":")))


def jq(path: Path, value: object) -> str:
    place = "".join(
        f".{step}" if re.fullmatch(r"[A-Za-z]\w*", str(step)) else f"[{json.dumps(step)}]"
        for step in path
        if step != "-"
    )
    if value is None:
        return f"del({place})"
    return f"{place} += {json.dumps([value])}" if path[-1] == "-" else f"{place} = {json.dumps(value)}"


def applied(spec: Manifest, changes: list[tuple[Path, Any]]) -> Manifest:
    spec = deepcopy(spec)
    for path, value in changes:
        holder: Any = spec
        *steps, last = path[:-1] if path[-1] == "-" else path
        for step in steps:
            holder = holder[step] if isinstance(step, int) else holder.setdefault(step, {})
        holder[last] = [*holder.get(last, ()), value] if path[-1] == "-" else value
    return spec


def difference(old: Any, new: Any, field: str = "") -> Any:
    """The strategic merge patch that turns `old` into `new`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: difference(old.get(key), new[key], key) for key in new if new[key] != old.get(key)}
    if key := MERGE_KEYS.get(field):
        return [{key: a[key]} | difference(a, b) for a, b in zip(old, new, strict=True) if a != b]
    return new


def outcome(before: Store, after: Store, pod: Pod, node: str | None) -> Text | None:
    """Where the pod or its replacement runs, and what else has changed; None if it does not run."""
    workload = (pod.namespace, inquiry.workload_of(before, pod))
    old, new = ({p.uid: p for p in store.pods() if p.active or p.phase == "Succeeded"} for store in (before, after))
    own_old, own_new = (
        [p for p in pods.values() if (p.namespace, inquiry.workload_of(store, p)) == workload]
        for store, pods in ((before, old), (after, new))
    )
    heirs = [new[pod.uid]] if pod.uid in new else [p for p in own_new if p.uid not in old]
    heir = next((p for p in heirs if p.phase != "Pending" and node in (None, p.node_name)), None)
    waited, waiting = (sum(p.phase == "Pending" for p in pods) for pods in (own_old, own_new))
    if not heir or (heir.uid != pod.uid and waiting >= max(waited, 1)):
        return None
    causes = {c.subject.uid: c.cause.why for c in after.history[len(before.history) :] if isinstance(c.cause, Removal)}
    kinds = {None: "replaced", Why.ROLLED_OUT: "replaced", Why.SCALED_DOWN: "replaced", Why.PREEMPTED: "preempted"}
    effects: dict[str, list[str]] = {effect: [] for effect in EFFECTS}
    for other in old.values():
        if other.uid not in new and other.node_name and other.uid != pod.uid:
            effects[kinds.get(causes.get(other.uid), "removed")].append(other.name)
    for other in new.values():
        if not other.node_name and (other.uid not in old or other in own_new):
            effects["waiting"].append(other.name)
        elif other.node_name and other is not heir and not other.static and not inquiry.node_of(old.get(other.uid)):
            effects["placed"] += [f"{other.name} → {other.node_name}"] * (other.uid in old or other not in own_new)
    if heir.uid == pod.uid:
        words = Text("The pod then runs on {nodes}.", "之后 Pod 会在 {nodes} 上运行。").format(nodes=heir.node_name)
    else:
        nodes = listed(sorted({p.node_name for p in heirs if p.node_name}))
        words = Text("The pod is made anew, and runs on {nodes}.", "Pod 会被重新创建，并在 {nodes} 上运行。").format(
            nodes=nodes
        )
    return joined(
        [words, *(EFFECTS[e].format(pods=listed(names)) for e, names in effects.items() if names)], Text("", "")
    )
