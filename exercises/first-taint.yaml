format: 1
lesson: 3
kind: build
level: 1
weight: 4
title:
  en: No newcomers, please
  zh: 只出不进
story:
  en: >-
    `node02` is being handed to the data team. The pod `export` on it may finish its work, but nothing else should
    arrive uninvited.
  zh: "`node02` 要划给数据团队了。上面的 Pod `export` 可以继续把活干完，但别的 Pod 不能再随便进来。"
setup: |
  kubectl run export --image=nginx:1.27 --overrides='{"spec":{"nodeName":"node02"}}'
requirements:
  - id: closed
    en: A new pod with no tolerations can be scheduled to `node01`, but never to `node02`.
    zh: 不带容忍度的新 Pod 可以被调度到 `node01`，但绝不会到 `node02`。
    checks:
      - suppose:
          en: Suppose that someone runs a plain pod.
          zh: 假设有人运行了一个普通的 Pod。
        after: kubectl run probe-plain --image=nginx:1.27
        then:
          - {pods: pod/probe-plain, never_on: node/node02, may_use: node/node01}
  - id: invited
    keep: true
    en: >-
      A pod that tolerates the key `team` with the value `data`, for any effect, can still be scheduled to `node02`.
    zh: 如果 Pod 容忍键为 `team`、值为 `data` 的污点（不限效果），它仍然能被调度到 `node02`。
    checks:
      - suppose:
          en: Suppose that the data team runs such a pod.
          zh: 假设数据团队运行了这样一个 Pod。
        after: kubectl run probe-data --image=nginx:1.27 --overrides='{"spec":{"tolerations":[{"key":"team","value":"data"}]}}'
        then:
          - {pods: pod/probe-data, may_use: node/node02}
  - id: export
    keep: true
    en: "`export` keeps running, and is not recreated."
    zh: "`export` 继续运行，不能被重建。"
    checks:
      - {pods: pod/export, running: all, not_recreated: true}
hints:
  - en: A taint has a key, a value and an effect. The task gives you the first two.
    zh: 污点由键、值和效果组成，前两项题目已经给了。
  - en: One effect only discourages, one bars new pods, and one also evicts those already there.
    zh: 三种效果里，一种只是尽量避开，一种拒绝新 Pod，还有一种连已有的 Pod 也会驱逐。
  - en: The form is `kubectl taint node NAME KEY=VALUE:NoSchedule`.
    zh: 命令的格式是 `kubectl taint node NAME KEY=VALUE:NoSchedule`。
wrong:
  - fails: closed
    answer: kubectl taint node node02 team=data:PreferNoSchedule
  - fails: export
    answer: kubectl taint node node02 team=data:NoExecute
  - fails: invited
    answer: kubectl cordon node02
also_right:
  - kubectl patch node node02 -p '{"spec":{"taints":[{"key":"team","value":"data","effect":"NoSchedule"}]}}'
