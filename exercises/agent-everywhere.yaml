format: 1
lesson: 6
kind: repair
level: 2
weight: 7
title:
  en: Gaps in the logs
  zh: 日志缺了几台
story:
  en: >-
    The DaemonSet `log-agent` in the namespace `ops` should collect logs from the whole cluster, but only one node
    sends any.
  zh: 命名空间 `ops` 里的 DaemonSet `log-agent` 本该收集整个集群的日志，现在却只有一个节点在上报。
cluster:
  workers: [node01, node02, node03]
setup: |
  kubectl create namespace ops
  kubectl label node node01 node02 pilot=logging
  kubectl taint node node02 team=data:NoExecute
  kubectl apply -f - <<EOF
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: log-agent, namespace: ops}
  spec:
    selector:
      matchLabels: {app: log-agent}
    template:
      metadata:
        labels: {app: log-agent}
      spec:
        containers:
        - {name: log-agent, image: "fluent/fluent-bit:3.2"}
        nodeSelector: {pilot: logging}
  EOF
requirements:
  - id: everywhere
    en: A `log-agent` pod runs on every node, the control plane too.
    zh: 每个节点上都运行着 `log-agent` 的 Pod，包括控制平面。
    checks:
      - {pods: ds/log-agent -n ops, on_every: nodes}
  - id: future
    en: A node that joins later gets one as well, whatever taints it has.
    zh: 以后加入的节点不管带什么污点，上面也会有一个。
    checks:
      - suppose:
          en: Suppose that a node joins with taints that nobody has seen before.
          zh: 假设新加入了一个节点，带着以前没见过的污点。
        after: |
          kubectl create -f - <<EOF
          apiVersion: v1
          kind: Node
          metadata:
            name: probe-new
            labels: {kubernetes.io/hostname: probe-new, kubernetes.io/os: linux}
          spec:
            taints:
            - {key: probe-a, effect: NoSchedule}
            - {key: probe-b, effect: NoExecute}
          EOF
        then:
          - {pods: ds/log-agent -n ops, on_every: node/probe-new}
  - id: nodes
    keep: true
    en: Leave the nodes as they are. Change no image.
    zh: 不要改动节点。不要更换镜像。
    checks:
      - {objects: nodes, unchanged: true}
      - {objects: ds/log-agent -n ops, unchanged: [".spec.template.spec.containers[*].image"]}
hints:
  - en: >-
      There is no Pending pod to ask: a DaemonSet makes none for a node that it cannot use. Compare its template
      with each node.
    zh: 这次没有 Pending 的 Pod 可查：用不了的节点，DaemonSet 压根不会为它创建 Pod。拿模板和各个节点逐一对照。
  - en: "`node03` has no taint, so there must be a second cause."
    zh: "`node03` 没有污点，可见原因不止一个。"
  - en: "Remove the `nodeSelector`, and add a toleration that has `operator: Exists` and nothing else."
    zh: "删掉 `nodeSelector`，再加一条只写 `operator: Exists` 的容忍度。"
wrong:
  - fails: everywhere  # NoExecute does not cover NoSchedule
    answer: kubectl patch ds log-agent -n ops -p '{"spec":{"template":{"spec":{"nodeSelector":null,"tolerations":[{"operator":"Exists","effect":"NoExecute"}]}}}}'
  - fails: everywhere
    answer: kubectl patch ds log-agent -n ops -p '{"spec":{"template":{"spec":{"tolerations":[{"operator":"Exists"}]}}}}'
  - fails: future
    answer: kubectl patch ds log-agent -n ops -p '{"spec":{"template":{"spec":{"nodeSelector":null,"tolerations":[{"key":"team","operator":"Exists"},{"key":"node-role.kubernetes.io/control-plane","operator":"Exists"}]}}}}'
  - fails: nodes
    answer: kubectl label nodes --all pilot=logging --overwrite
also_right:
  - kubectl patch ds log-agent -n ops -p '{"spec":{"template":{"spec":{"nodeSelector":null,"tolerations":[{"operator":"Exists","effect":"NoExecute"},{"operator":"Exists","effect":"NoSchedule"}]}}}}'
