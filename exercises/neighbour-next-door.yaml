format: 1
lesson: 8
kind: repair
level: 3
weight: 7
title:
  en: It is right there
  zh: 明明就在那儿
story:
  en: >-
    The Deployment `exporter` in the namespace `monitoring` must share a node with the pod `postgres` in `data`. The
    database is running and its label is right, but `exporter` is Pending.
  zh: 命名空间 `monitoring` 里的 Deployment `exporter` 必须和 `data` 里的 Pod `postgres` 在同一个节点上。数据库在运行，标签也没错，`exporter` 却是 Pending。
cluster:
  workers: [node01, node02, node03]
setup: |
  for ns in monitoring data staging; do kubectl create namespace $ns; done
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata:
    name: postgres
    namespace: data
    labels: {app: postgres}
  spec:
    containers:
    - {name: postgres, image: "postgres:17"}
    nodeName: node02
  EOF
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata:
    name: postgres
    namespace: staging
    labels: {app: postgres}
  spec:
    containers:
    - {name: postgres, image: "postgres:17"}
    nodeName: node03
  EOF
  kubectl apply -f - <<EOF
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: exporter, namespace: monitoring}
  spec:
    replicas: 1
    selector:
      matchLabels: {app: exporter}
    template:
      metadata:
        labels: {app: exporter}
      spec:
        containers:
        - {name: exporter, image: "nginx:1.27"}
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels: {app: postgres}
              topologyKey: kubernetes.io/hostname
  EOF
requirements:
  - id: beside
    en: >-
      The one replica of `exporter` runs, and can only be scheduled to the node of the `postgres` in `data`,
      wherever that is.
    zh: "`exporter` 唯一的副本在运行，而且不管 `data` 里的 `postgres` 在哪个节点，它都只能被调度到那个节点。"
    checks:
      - {pods: deploy/exporter -n monitoring, count: 1, running: all, beside: pod/postgres -n data}
      - suppose:
          en: Suppose that the database moves to `node01`.
          zh: 假设数据库迁到了 `node01`。
        after: |
          kubectl delete pod postgres -n data --now
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: Pod
          metadata:
            name: postgres
            namespace: data
            labels: {app: postgres}
          spec:
            containers:
            - {name: postgres, image: "postgres:17"}
            nodeName: node01
          EOF
        reschedule: deploy/exporter -n monitoring
        then:
          - {pods: deploy/exporter -n monitoring, running: all, beside: pod/postgres -n data}
      - suppose:
          en: Suppose that an unrelated pod of `data` starts on `node01`.
          zh: 假设 `data` 里有个不相干的 Pod 在 `node01` 上启动了。
        after: |
          kubectl run probe-etl -n data --image=nginx:1.27 --labels=app=etl --overrides='{"spec":{"nodeName":"node01"}}'
        then:
          - {pods: deploy/exporter -n monitoring, beside: pod/postgres -n data}
  - id: rest
    keep: true
    en: Leave the nodes, and the pods in `data` and `staging`, as they are. Change no image.
    zh: 不要改动节点，也不要改动 `data` 和 `staging` 里的 Pod。不要更换镜像。
    checks:
      - {objects: nodes, unchanged: true}
      - {objects: pods -n data, unchanged: true}
      - {objects: pods -n staging, unchanged: true}
      - {objects: deploy/exporter -n monitoring, unchanged: [".spec.template.spec.containers[*].image"]}
hints:
  - en: Where does the rule look for pods with that label?
    zh: 这条规则是在哪里找带那个标签的 Pod 的？
  - en: By default, only in the pod's own namespace. Mind that `staging` has a `postgres` too.
    zh: 默认只在 Pod 自己的命名空间里找。另外注意，`staging` 里也有一个 `postgres`。
  - en: "Add `namespaces: [data]` to the affinity term."
    zh: "在这条亲和性规则里加上 `namespaces: [data]`。"
wrong:
  - fails: beside  # every namespace includes staging
    answer: kubectl patch deploy exporter -n monitoring -p '{"spec":{"template":{"spec":{"affinity":{"podAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchLabels":{"app":"postgres"}},"namespaceSelector":{},"topologyKey":"kubernetes.io/hostname"}]}}}}}}'
  - fails: beside
    answer: kubectl patch deploy exporter -n monitoring -p '{"spec":{"template":{"spec":{"affinity":null,"nodeSelector":{"kubernetes.io/hostname":"node02"}}}}}'
  - fails: rest
    after_solution: true
    answer: kubectl delete pod postgres -n staging
  - fails: beside  # an empty selector matches every pod of the namespace
    answer: |
      kubectl patch deploy exporter -n monitoring -p '{"spec":{"template":{"spec":{"affinity":{"podAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"topologyKey":"kubernetes.io/hostname","labelSelector":{},"namespaces":["data"]}]}}}}}}'
also_right:
  - kubectl patch deploy exporter -n monitoring -p '{"spec":{"template":{"spec":{"affinity":{"podAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchLabels":{"app":"postgres"}},"namespaceSelector":{"matchLabels":{"kubernetes.io/metadata.name":"data"}},"topologyKey":"kubernetes.io/hostname"}]}}}}}}'
