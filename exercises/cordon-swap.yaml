format: 1
lesson: 13
kind: build
level: 1
weight: 4
title:
  en: One node in, one node out
  zh: 一台回来，一台待修
story:
  en: >-
    The maintenance of one worker finished yesterday, but nobody put it back into service. Tonight it is the turn of
    `node02`, whose pod `render` needs until then to finish.
  zh: 有个工作节点昨天就维护完了，却没人把它恢复。今晚轮到 `node02`，它上面的 Pod `render` 要一直跑到那时候。
cluster:
  workers: [node01, node02, node03]
setup: |
  kubectl run render --image=nginx:1.27 --overrides='{"spec":{"nodeSelector":{"kubernetes.io/hostname":"node02"}}}'
  kubectl cordon node03
requirements:
  - id: closed
    en: "`node02` is marked unschedulable."
    zh: "`node02` 被标记为不可调度。"
    checks:
      - {objects: node/node02, field: .spec.unschedulable, value: true}
  - id: open
    en: A new pod with no scheduling rules can use both other workers.
    zh: 不带任何调度规则的新 Pod 可以使用另外两个工作节点。
    checks:
      - suppose:
          en: Suppose that someone runs a plain pod.
          zh: 假设有人运行了一个普通的 Pod。
        after: kubectl run probe-plain --image=nginx:1.27
        then:
          - {pods: pod/probe-plain, may_use: nodes node01 node03}
  - id: render
    keep: true
    en: "`render` keeps running, and is not recreated."
    zh: "`render` 继续运行，不能被重建。"
    checks:
      - {pods: pod/render, running: all, not_recreated: true}
hints:
  - en: Read the STATUS column of `kubectl get nodes`.
    zh: 看看 `kubectl get nodes` 的 STATUS 列。
  - en: A drain closes a node and evicts its pods. You need only the first half.
    zh: drain 会先封住节点，再驱逐上面的 Pod。这里只需要前一半。
  - en: Use `kubectl cordon` on one node and `kubectl uncordon` on the other.
    zh: 对一个节点执行 `kubectl cordon`，对另一个执行 `kubectl uncordon`。
wrong:
  - fails: render
    answer: kubectl drain node02 --ignore-daemonsets --force
  - fails: open  # the taint follows the field, so it comes straight back
    answer: kubectl taint node node03 node.kubernetes.io/unschedulable-
  - fails: closed
    answer: kubectl taint node node02 maintenance:NoSchedule
also_right:
  - |
    kubectl patch node node02 -p '{"spec":{"unschedulable":true}}'
    kubectl patch node node03 -p '{"spec":{"unschedulable":false}}'
