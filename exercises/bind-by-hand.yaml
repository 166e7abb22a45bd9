format: 1
lesson: 15
kind: repair
level: 3
weight: 7
title:
  en: Be the scheduler
  zh: 自己动手绑定
story:
  en: >-
    The pod `payroll` waits for a scheduler that was uninstalled last month. An audit tool tracks it by its UID, so
    it has to be this very pod that runs.
  zh: Pod `payroll` 在等一个上个月就已卸载的调度器。审计工具是按 UID 跟踪它的，所以必须让这个 Pod 本身跑起来，不能另建一个。
cluster:
  workers: [node01, node02, node03]
setup: |
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata: {name: archive}
  spec:
    containers:
    - name: archive
      image: nginx:1.27
      resources:
        requests: {cpu: 1500m}
    nodeName: node01
  EOF
  kubectl taint node node02 repair=fan:NoExecute
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata: {name: payroll}
  spec:
    containers:
    - name: payroll
      image: nginx:1.27
      resources:
        requests: {cpu: 1}
    schedulerName: night-scheduler
  EOF
requirements:
  - id: running
    en: "`payroll` runs on a worker."
    zh: "`payroll` 运行在某个工作节点上。"
    checks:
      - {pods: pod/payroll, running: all, never_on: node/controlplane}
  - id: same
    keep: true
    en: Do not recreate `payroll`, and leave `archive` and the nodes as they are.
    zh: 不要重建 `payroll`，也不要改动 `archive` 和节点。
    checks:
      - {objects: pod/payroll, not_recreated: true}
      - {objects: pod/archive, unchanged: true}
      - {objects: nodes, unchanged: true}
hints:
  - en: Neither `nodeName` nor `schedulerName` can be edited. What does a scheduler send to the API server?
    zh: "`nodeName` 和 `schedulerName` 都不能修改。想一想，调度器向 API 服务器提交的是什么？"
  - en: >-
      A Binding is final, and nobody filters for you. The kubelet refuses a pod that does not fit, and `NoExecute`
      still evicts.
    zh: Binding 提交了就不能反悔，也没人替你过滤。放不下的 Pod 会被 kubelet 拒绝，`NoExecute` 也照样驱逐。
  - en: "Create a `Binding` (`apiVersion: v1`) named `payroll`, with `target: {kind: Node, name: node03}`."
    zh: "创建一个名为 `payroll` 的 `Binding`（`apiVersion: v1`），写上 `target: {kind: Node, name: node03}`。"
wrong:
  - fails: running  # no room, and the kubelet checks
    answer: echo '{"apiVersion":"v1","kind":"Binding","metadata":{"name":"payroll"},"target":{"kind":"Node","name":"node01"}}' | kubectl create -f -
  - fails: running  # skipping the scheduler does not skip NoExecute
    answer: echo '{"apiVersion":"v1","kind":"Binding","metadata":{"name":"payroll"},"target":{"kind":"Node","name":"node02"}}' | kubectl create -f -
  - fails: same
    answer: kubectl get pod payroll -o yaml | sed s/night-scheduler/default-scheduler/ | kubectl replace --force -f -
also_right:
  - |
    kubectl patch pod payroll --type=json -p '[{"op":"add","path":"/spec/tolerations/-","value":{"key":"repair","operator":"Exists"}}]'
    echo '{"apiVersion":"v1","kind":"Binding","metadata":{"name":"payroll"},"target":{"kind":"Node","name":"node02"}}' | kubectl create -f -
