format: 1
lesson: 2
kind: repair
level: 1
title:
  en: The scanner has moved
  zh: 扫描仪搬家了
story:
  en: >-
    `node02` was carried from the office to the lab, and a scanner was plugged into it. Nobody updated its labels,
    so the pod `scan` is still Pending.
  zh: "`node02` 从办公室搬到了实验室，还接上了扫描仪。可是没人更新它的标签，所以 Pod `scan` 一直是 Pending。"
cluster:
  workers: [node01, node02, node03]
setup: |
  kubectl label node node01 site=lab
  kubectl label node node02 node03 site=office
  kubectl run scan --image=nginx:1.27 --overrides='{"spec":{"nodeSelector":{"site":"lab","device":"scanner"}}}'
requirements:
  - id: running
    en: "`scan` runs on `node02`, and its selector matches that node."
    zh: "`scan` 运行在 `node02` 上，而且它的选择器与该节点匹配。"
    checks:
      - {pods: pod/scan, running: all, only_on: node/node02}
      - {objects: "nodes -l site=lab,device=scanner", field: .metadata.name, value: node02}
  - id: rest
    keep: true
    en: Do not recreate the pod, and leave the other nodes as they are.
    zh: 不要重建这个 Pod，也不要改动其他节点。
    checks:
      - {objects: pod/scan, not_recreated: true}
      - {objects: nodes controlplane node01 node03, unchanged: true}
hints:
  - en: "`kubectl describe pod scan` shows what it asks of a node."
    zh: "`kubectl describe pod scan` 会显示它对节点有什么要求。"
  - en: It asks for two labels, and one node must have both.
    zh: 它要两个标签，而且必须在同一个节点上。
  - en: Use `kubectl label node node02`. To change a label that is already there, add `--overwrite`.
    zh: 用 `kubectl label node node02`。要修改已有的标签，得加上 `--overwrite`。
wrong:
  - fails: running  # one matching label is not enough
    answer: kubectl label node node02 device=scanner
  - fails: rest
    answer: kubectl label node node01 device=scanner
  - fails: rest
    answer: |
      kubectl delete pod scan
      kubectl run scan --image=nginx:1.27 --overrides='{"spec":{"nodeName":"node02"}}'
also_right:
  - kubectl patch node node02 -p '{"metadata":{"labels":{"site":"lab","device":"scanner"}}}'
