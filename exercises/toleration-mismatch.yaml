format: 1
lesson: 3
kind: repair
level: 2
weight: 7
title:
  en: But it has a toleration
  zh: 明明加了容忍度
story:
  en: >-
    The Deployment `audit` belongs on `node02`, which is reserved for the security team. It has a selector and a
    toleration, and yet it is Pending.
  zh: Deployment `audit` 应该跑在安全团队专用的 `node02` 上。选择器和容忍度都写了，它却还是 Pending。
setup: |
  kubectl label node node02 team=security
  kubectl taint node node02 team=security:NoSchedule team=security:NoExecute
  kubectl apply -f - <<EOF
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: audit}
  spec:
    replicas: 2
    selector:
      matchLabels: {app: audit}
    template:
      metadata:
        labels: {app: audit}
      spec:
        containers:
        - {name: audit, image: "nginx:1.27"}
        nodeSelector: {team: security}
        tolerations:
        - {key: team, value: security, effect: NoExecute}
  EOF
requirements:
  - id: running
    en: Both replicas of `audit` run on `node02` with no time limit, and could not be scheduled anywhere else.
    zh: "`audit` 的两个副本都运行在 `node02` 上，没有时间限制，而且不可能被调度到别的节点。"
    checks:
      - {pods: deploy/audit, count: 2, running: all, only_on: node/node02}
      - reschedule: deploy/audit
        then:
          - {pods: deploy/audit, running: all}
      - {pods: deploy/audit, field: '.spec.tolerations[?(@.key=="team")].tolerationSeconds', value: ""}
  - id: narrow
    keep: true
    en: A `NoSchedule` taint with another key would still keep new `audit` pods off the node.
    zh: 如果节点上多了一个其他键的 `NoSchedule` 污点，新的 `audit` Pod 仍然会被挡在外面。
    checks:
      - suppose:
          en: Suppose that `node02` is tainted `probe-repair:NoSchedule`.
          zh: 假设 `node02` 被加上了污点 `probe-repair:NoSchedule`。
        after: kubectl taint node node02 probe-repair:NoSchedule
        reschedule: deploy/audit
        then:
          - {pods: deploy/audit, running: 0}
  - id: nodes
    keep: true
    en: Leave the nodes as they are. Change no image.
    zh: 不要改动节点。不要更换镜像。
    checks:
      - {objects: nodes, unchanged: true}
      - {objects: deploy/audit, unchanged: [".spec.template.spec.containers[*].image"]}
hints:
  - en: How many taints does `node02` have? `grep Taints` shows only the first.
    zh: "`node02` 到底有几个污点？`grep Taints` 只能看到第一个。"
  - en: The effects are not ranked. Tolerating `NoExecute` says nothing about `NoSchedule`.
    zh: 效果之间没有高低之分，容忍了 `NoExecute` 不等于容忍了 `NoSchedule`。
  - en: Add a second toleration, or leave `effect` out so that one matches both.
    zh: 再加一条容忍度；或者去掉 `effect`，让一条同时匹配两个污点。
wrong:
  - fails: running  # the patch replaces the list, and so trades one effect for the other
    answer: kubectl patch deploy audit -p '{"spec":{"template":{"spec":{"tolerations":[{"key":"team","value":"security","effect":"NoSchedule"}]}}}}'
  - fails: narrow
    answer: kubectl patch deploy audit -p '{"spec":{"template":{"spec":{"tolerations":[{"operator":"Exists"}]}}}}'
  - fails: narrow
    answer: kubectl patch deploy audit -p '{"spec":{"template":{"spec":{"nodeName":"node02"}}}}'
  - fails: nodes
    answer: kubectl taint node node02 team:NoSchedule-
  - fails: running  # evicted and replaced every ten minutes
    answer: |
      kubectl patch deploy audit -p '{"spec":{"template":{"spec":{"tolerations":[{"key":"team","value":"security","effect":"NoSchedule"},{"key":"team","value":"security","effect":"NoExecute","tolerationSeconds":600}]}}}}'
also_right:
  - kubectl patch deploy audit --type=json -p '[{"op":"add","path":"/spec/template/spec/tolerations/-","value":{"key":"team","operator":"Exists","effect":"NoSchedule"}}]'
