format: 1
lesson: 9
kind: find
level: 3
weight: 4
title:
  en: Turned away by a stranger
  zh: 被别人的规则挡住了
story:
  en: >-
    The pod `backfill` asks only for a node with a fast disk. `node02` has one, and plenty of room. The pod has no
    affinity rules at all, yet its events speak of anti-affinity.
  zh: Pod `backfill` 只要求节点有快盘。`node02` 有快盘，资源也很充足。这个 Pod 没写任何亲和性规则，事件里却提到了反亲和性。
cluster:
  workers: [node01, node02, node03]
setup: |
  kubectl label node node01 node02 rack=r1
  kubectl label node node03 rack=r2
  kubectl label node node02 disk=ssd
  kubectl create namespace trading
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata: {name: quotes, namespace: trading}
  spec:
    containers:
    - {name: quotes, image: "nginx:1.27"}
    nodeName: node02
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels: {class: batch}
          topologyKey: kubernetes.io/hostname
  EOF
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata: {name: matcher, namespace: trading}
  spec:
    containers:
    - {name: matcher, image: "nginx:1.27"}
    nodeName: node01
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels: {class: batch}
          namespaceSelector: {}
          topologyKey: rack
  EOF
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata: {name: risk, namespace: trading}
  spec:
    containers:
    - {name: risk, image: "nginx:1.27"}
    nodeName: node03
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels: {class: batch}
          namespaceSelector: {}
          topologyKey: rack
  EOF
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata:
    name: backfill
    labels: {class: batch}
  spec:
    containers:
    - {name: backfill, image: "nginx:1.27"}
    nodeSelector: {disk: ssd}
  EOF
requirements:
  - id: culprit
    en: Find the pod whose rule keeps `backfill` off `node02`, and write `NAMESPACE/NAME` into `/opt/culprit.txt`.
    zh: 找出是哪个 Pod 的规则让 `backfill` 上不了 `node02`，按 `命名空间/名字` 的格式写入 `/opt/culprit.txt`。
    checks:
      - {file: /opt/culprit.txt, value: trading/matcher}
  - id: rest
    keep: true
    en: Leave the nodes and the pods in `trading` as they are.
    zh: 不要改动节点和 `trading` 里的 Pod。
    checks:
      - {objects: nodes, unchanged: true}
      - {objects: pods -n trading, unchanged: true}
hints:
  - en: Running pods' anti-affinity repels newcomers. `describe` does not show it, but `-o yaml` does.
    zh: 已在运行的 Pod 的反亲和性也会排斥新来的 Pod。`describe` 里看不到，要用 `-o yaml`。
  - en: For each rule, ask which namespaces it covers, and how far its `topologyKey` reaches.
    zh: 对每条规则问两个问题：它管哪些命名空间？它的 `topologyKey` 管到多大范围？
  - en: The culprit is not on `node02`. See `kubectl get nodes -L rack`.
    zh: 要找的 Pod 并不在 `node02` 上。看看 `kubectl get nodes -L rack`。
wrong:
  - fails: culprit  # on the same node, but its rule covers only its own namespace
    answer: echo trading/quotes > /opt/culprit.txt
  - fails: rest
    after_solution: true
    answer: kubectl delete pod matcher -n trading
also_right:
  - printf trading/matcher > /opt/culprit.txt
