format: 1
lesson: 16
kind: repair
level: 2
weight: 7
title:
  en: A taint that keeps coming back
  zh: 删了又回来的污点
story:
  en: >-
    The Deployment `archive` needs the tape drive on `node02`, and is Pending. A colleague has removed that node's
    taints twice, and each time they came back.
  zh: Deployment `archive` 要用 `node02` 上的磁带机，现在却是 Pending。同事已经把这个节点的污点删过两次，每次都又冒了出来。
setup: |
  kubectl label node node02 device=tape
  ssh node02 systemctl stop kubelet
  sleep 120
  kubectl apply -f - <<EOF
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: archive}
  spec:
    replicas: 1
    selector:
      matchLabels: {app: archive}
    template:
      metadata:
        labels: {app: archive}
      spec:
        containers:
        - {name: archive, image: "nginx:1.27"}
        nodeSelector: {device: tape}
  EOF
requirements:
  - id: ready
    en: "`node02` is Ready."
    zh: "`node02` 处于 Ready 状态。"
    checks:
      - {objects: node/node02, field: '.status.conditions[?(@.type=="Ready")].status', value: "True"}
  - id: running
    en: "`archive` runs on `node02`."
    zh: "`archive` 运行在 `node02` 上。"
    checks:
      - {pods: deploy/archive, running: all, only_on: node/node02}
  - id: rest
    keep: true
    en: Leave the Deployment and the nodes' labels as they are.
    zh: 不要改动这个 Deployment 和节点的标签。
    checks:
      - {objects: deploy/archive, unchanged: true}
      - {objects: nodes, unchanged: [.metadata.labels]}
hints:
  - en: These taints are a symptom. A controller keeps them in step with the node's conditions.
    zh: 这些污点只是症状，控制器会让它们始终跟节点的状况保持一致。
  - en: "`kubectl describe node node02` says who has stopped reporting."
    zh: "`kubectl describe node node02` 会告诉你是谁不再上报状态了。"
  - en: "`ssh node02`, look at `systemctl status kubelet`, and start it."
    zh: "`ssh node02`，用 `systemctl status kubelet` 看一下，然后把它启动起来。"
wrong:
  - fails: ready
    answer: kubectl taint node node02 node.kubernetes.io/unreachable-
  - fails: running  # scheduled, but nobody is there to start it
    answer: kubectl patch deploy archive -p '{"spec":{"template":{"spec":{"tolerations":[{"operator":"Exists"}]}}}}'
  - fails: rest
    answer: kubectl label node node01 device=tape
also_right:
  - ssh node02 sudo systemctl enable --now kubelet
