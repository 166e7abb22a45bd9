format: 1
lesson: 6
kind: repair
level: 3
weight: 7
title:
  en: The profiler that goes everywhere
  zh: 无孔不入的性能探针
story:
  en: >-
    An auditor found the DaemonSet `profiler` on `node03`, which handles card payments. Payment nodes have the label
    `pci=true` and the taint `pci=true:NoSchedule`, and the taint was supposed to prevent this.
  zh: 审计发现 DaemonSet `profiler` 跑到了处理银行卡支付的 `node03` 上。支付节点都带 `pci=true` 标签和 `pci=true:NoSchedule` 污点，按理说污点应该能挡住它。
cluster:
  workers: [node01, node02, node03]
setup: |
  kubectl taint node node02 batch=true:NoSchedule
  kubectl taint node node03 pci=true:NoSchedule
  kubectl label node node03 pci=true
  kubectl apply -f - <<EOF
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: profiler}
  spec:
    selector:
      matchLabels: {app: profiler}
    template:
      metadata:
        labels: {app: profiler}
      spec:
        containers:
        - {name: profiler, image: "nginx:1.27"}
        tolerations:
        - {operator: Exists}
  EOF
requirements:
  - id: out
    en: No `profiler` pod is on a payment node, and a new payment node gets none.
    zh: 支付节点上没有 `profiler` 的 Pod，以后新增的支付节点上也不会有。
    checks:
      - {pods: ds/profiler, never_on: nodes -l pci=true}
      - suppose:
          en: Suppose that another payment node joins.
          zh: 假设又加入了一个支付节点。
        after: |
          kubectl create -f - <<EOF
          apiVersion: v1
          kind: Node
          metadata:
            name: probe-pci
            labels: {kubernetes.io/hostname: probe-pci, kubernetes.io/os: linux, pci: "true"}
          spec:
            taints:
            - {key: pci, value: "true", effect: NoSchedule}
          EOF
        then:
          - {pods: ds/profiler, never_on: nodes -l pci=true}
  - id: rest
    keep: true
    en: It still runs on the other three nodes, and would run on a new, untainted worker.
    zh: 它仍然运行在其余三个节点上；新加入的无污点工作节点上也会运行。
    checks:
      - suppose:
          en: Suppose that a plain worker joins.
          zh: 假设新加入了一个普通的工作节点。
        after: |
          kubectl create -f - <<EOF
          apiVersion: v1
          kind: Node
          metadata:
            name: probe-plain
            labels: {kubernetes.io/hostname: probe-plain, kubernetes.io/os: linux}
          EOF
        then:
          - {pods: ds/profiler, on_every: nodes controlplane node01 node02 probe-plain}
  - id: nodes
    keep: true
    en: Leave the nodes as they are. Change no image.
    zh: 不要改动节点。不要更换镜像。
    checks:
      - {objects: nodes, unchanged: true}
      - {objects: ds/profiler, unchanged: [".spec.template.spec.containers[*].image"]}
hints:
  - en: Which of the template's lines lets it past that taint?
    zh: 模板里是哪一行让它越过了那个污点？
  - en: A toleration cannot say "all but this one". Either list what it may tolerate, or keep it away by the label.
    zh: 容忍度表达不了“除了这个都行”。要么逐个列出可以容忍的污点，要么借助标签避开。
  - en: Add a required node affinity with the key `pci` and the operator `DoesNotExist`.
    zh: 加一条必需的节点亲和性，键为 `pci`，操作符用 `DoesNotExist`。
wrong:
  - fails: out
    answer: kubectl delete pods -l app=profiler --field-selector spec.nodeName=node03
  - fails: rest
    answer: kubectl patch ds profiler -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  - fails: out
    answer: kubectl patch ds profiler -p '{"spec":{"template":{"spec":{"affinity":{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[{"matchExpressions":[{"key":"kubernetes.io/hostname","operator":"NotIn","values":["node03"]}]}]}}}}}}}'
  - fails: nodes
    answer: kubectl taint node node03 pci=true:NoExecute
also_right:
  - |
    kubectl patch ds profiler -p '{"spec":{"template":{"spec":{"tolerations":[{"key":"batch","operator":"Exists"},{"key":"node-role.kubernetes.io/control-plane","operator":"Exists"}]}}}}'
    kubectl delete pods -l app=profiler --field-selector spec.nodeName=node03
