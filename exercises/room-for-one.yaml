format: 1
lesson: 1
kind: find
level: 1
weight: 4
title:
  en: Where is there room?
  zh: 哪里还放得下？
story:
  en: >-
    Tonight's report needs a pod that requests `1200m` of CPU and `2Gi` of memory. Every worker has 2 cores and
    `4Gi`, and each already runs something.
  zh: 今晚的报表任务要起一个 Pod，请求 `1200m` CPU 和 `2Gi` 内存。每个工作节点都是 2 核、`4Gi`，上面也都已经跑着别的东西。
cluster:
  workers: [node01, node02, node03, node04]
setup: |
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata: {name: encoder}
  spec:
    containers:
    - name: encoder
      image: nginx:1.27
      resources:
        requests: {cpu: 1, memory: 256Mi}
    nodeName: node01
  EOF
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata: {name: bursty}
  spec:
    containers:
    - name: bursty
      image: nginx:1.27
      resources:
        requests: {cpu: 200m, memory: 256Mi}
        limits: {cpu: 2, memory: 4Gi}
    nodeName: node02
  EOF
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata: {name: index}
  spec:
    containers:
    - name: index
      image: nginx:1.27
      resources:
        requests: {cpu: 100m, memory: 3Gi}
    nodeName: node03
  EOF
  kubectl apply -f - <<EOF
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: crowd}
  spec:
    replicas: 6
    selector:
      matchLabels: {app: crowd}
    template:
      metadata:
        labels: {app: crowd}
      spec:
        containers:
        - {name: crowd, image: "nginx:1.27"}
        nodeSelector: {kubernetes.io/hostname: node04}
  EOF
requirements:
  - id: names
    en: >-
      Write the workers that have room for that pod, as things stand at the start, into `/opt/room.txt`, one a line.
    zh: 按初始状态判断，把放得下这个 Pod 的工作节点写入 `/opt/room.txt`，每行一个。
    checks:
      - {file: /opt/room.txt, output_of: echo node02 node04}
hints:
  - en: The scheduler does not measure how busy a node is. It adds up numbers that the pods declare.
    zh: 调度器不关心节点实际有多忙，它只是把各个 Pod 声明的数字加起来。
  - en: Requests count, and limits do not. CPU and memory must both fit.
    zh: 算数的是请求，不是限制。CPU 和内存都得放得下才行。
  - en: In `kubectl describe nodes`, subtract the Requests column under `Allocated resources` from 2 cores and `4Gi`.
    zh: 在 `kubectl describe nodes` 里找到 `Allocated resources`，用 2 核和 `4Gi` 减去 Requests 那一列。
wrong:
  - fails: names  # counts limits
    answer: echo node04 > /opt/room.txt
  - fails: names  # looks at CPU alone
    answer: printf 'node02\nnode03\nnode04\n' > /opt/room.txt
  - fails: names  # takes the node with the most pods for the fullest
    answer: echo node02 > /opt/room.txt
also_right:
  - for n in node04 node02; do echo $n >> /opt/room.txt; done
