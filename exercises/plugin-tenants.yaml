format: 1
lesson: 15
kind: plugin
level: 3
title:
  en: "A plugin: one customer to a node"
  zh: 写插件：一个节点只给一个客户
story:
  en: >-
    You host pods for many customers, whose names are in the `tenant` label, and have promised that no two of them
    share a machine. Write a `Plugin` class in Python that keeps the promise, and add it with `cluster.add_plugin`.
  zh: 你替许多客户托管 Pod，客户的名字写在 `tenant` 标签里。你承诺过不同客户绝不共用一台机器。用 Python 写一个 `Plugin` 类来兑现这个承诺，再用 `cluster.add_plugin` 加进去。
cluster:
  workers: [node01, node02, node03]
setup: |
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata:
    name: acme-web
    labels: {tenant: acme}
  spec:
    containers:
    - {name: acme-web, image: "nginx:1.27"}
    nodeName: node01
  EOF
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata:
    name: birch-web
    labels: {tenant: birch}
  spec:
    containers:
    - {name: birch-web, image: "nginx:1.27"}
    nodeName: node02
  EOF
requirements:
  - id: apart
    en: A new pod with a `tenant` label can be scheduled to exactly those workers that hold no pod of another tenant.
    zh: 带 `tenant` 标签的新 Pod 可以使用所有没有其他客户 Pod 的工作节点，也只能使用这些节点。
    checks:
      - suppose:
          en: Suppose that `acme` runs another pod.
          zh: 假设 `acme` 又运行了一个 Pod。
        after: kubectl run probe-acme --image=nginx:1.27 --labels=tenant=acme
        then:
          - {pods: pod/probe-acme, never_on: node/node02, may_use: nodes node01 node03}
      - suppose:
          en: Suppose that `cedar` takes the last free worker, and then `delta` runs a pod.
          zh: 假设 `cedar` 占了最后一个空闲的工作节点，随后 `delta` 又运行了一个 Pod。
        after: |
          kubectl run probe-cedar --image=nginx:1.27 --labels=tenant=cedar
          kubectl run probe-delta --image=nginx:1.27 --labels=tenant=delta
        then:
          - {pods: pod/probe-cedar, running: all, only_on: node/node03}
          - {pods: pod/probe-delta, running: 0}
  - id: shared
    keep: true
    en: A pod with no `tenant` label belongs to nobody, and can use every worker.
    zh: 没有 `tenant` 标签的 Pod 不属于任何客户，所有工作节点都能用。
    checks:
      - suppose:
          en: Suppose that someone runs a plain pod.
          zh: 假设有人运行了一个普通的 Pod。
        after: kubectl run probe-plain --image=nginx:1.27
        then:
          - {pods: pod/probe-plain, may_use: nodes node01 node02 node03}
  - id: rest
    keep: true
    en: Leave the nodes and the two running pods as they are.
    zh: 不要改动节点和正在运行的那两个 Pod。
    checks:
      - {objects: nodes, unchanged: true}
      - {objects: pods acme-web birch-web, unchanged: true}
hints:
  - en: >-
      In `filter(self, pod, node)`, `node.pods` lists the pods that are already there. Import `Plugin` and
      `Rejection` from `k8slab`.
    zh: 在 `filter(self, pod, node)` 里，`node.pods` 是节点上已有的 Pod。`Plugin` 和 `Rejection` 从 `k8slab` 导入。
  - en: Every node also runs pods with no tenant, such as `kube-proxy`. They must not count as strangers.
    zh: 每个节点上还有 `kube-proxy` 这类不属于任何客户的 Pod，不能把它们当成别的客户。
  - en: >-
      If the pod has a tenant, refuse a node where some pod's `labels.get("tenant")` is neither `None` nor that
      tenant.
    zh: 如果 Pod 属于某个客户，而节点上有 Pod 的 `labels.get("tenant")` 既不是 `None` 也不是这个客户，就拒绝。
wrong:
  - fails: apart  # takes kube-proxy for a stranger
    answer: |
      from k8slab import Plugin, Rejection
      class Mine(Plugin):
          def filter(self, pod, node):
              tenant = pod.labels.get("tenant")
              if tenant and any(other.labels.get("tenant") != tenant for other in node.pods):
                  return Rejection("taken")
      cluster.add_plugin(Mine)
  - fails: shared
    answer: |
      from k8slab import Plugin, Rejection
      class Mine(Plugin):
          def filter(self, pod, node):
              if any(other.labels.get("tenant") not in (None, pod.labels.get("tenant")) for other in node.pods):
                  return Rejection("taken")
      cluster.add_plugin(Mine)
  - fails: rest
    after_solution: true
    answer: cluster.sh("kubectl delete pod birch-web")
also_right:
  - |
    from k8slab import Plugin, Rejection
    class Mine(Plugin):
        def filter(self, pod, node):
            tenants = {each.labels["tenant"] for each in [pod, *node.pods] if "tenant" in each.labels}
            return Rejection("taken") if "tenant" in pod.labels and len(tenants) > 1 else None
    cluster.add_plugin(Mine)
