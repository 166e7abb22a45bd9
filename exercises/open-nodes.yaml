format: 1
lesson: 3
kind: find
level: 1
weight: 4
title:
  en: Which nodes are open?
  zh: 哪些节点还能用？
story:
  en: A colleague is about to start a batch of pods that have no tolerations, and asks where they could go.
  zh: 同事准备启动一批不带容忍度的 Pod，想知道它们能去哪些节点。
cluster:
  workers: [node01, node02, node03, node04, node05]
setup: |
  kubectl taint node node01 legacy=true:PreferNoSchedule
  kubectl taint node node02 team=data:NoSchedule
  kubectl taint node node02 disk=slow:PreferNoSchedule
  kubectl taint node node04 repair=fan:NoExecute
requirements:
  - id: names
    en: Write the names of the nodes that such a pod can be scheduled to into `/opt/open-nodes.txt`, one a line.
    zh: 把这种 Pod 能调度到的节点的名字写入 `/opt/open-nodes.txt`，每行一个。
    checks:
      - {file: /opt/open-nodes.txt, output_of: echo node01 node03 node05}
  - id: nodes
    keep: true
    en: Leave the nodes as they are.
    zh: 不要改动节点。
    checks:
      - {objects: nodes, unchanged: true}
hints:
  - en: Two of the three taint effects rule a node out. The third only lowers its score.
    zh: 污点有三种效果，其中两种会排除节点，另一种只是降低节点的得分。
  - en: "`kubectl describe nodes | grep Taints` shows only each node's first taint."
    zh: "`kubectl describe nodes | grep Taints` 只能看到每个节点的第一个污点。"
  - en: Try `kubectl get nodes -o custom-columns='NAME:.metadata.name,EFFECTS:.spec.taints[*].effect'`.
    zh: 试试 `kubectl get nodes -o custom-columns='NAME:.metadata.name,EFFECTS:.spec.taints[*].effect'`。
wrong:
  - fails: names  # only the nodes with no taint at all
    answer: printf 'node03\nnode05\n' > /opt/open-nodes.txt
  - fails: names  # misled by the first taint of node02
    answer: printf 'node01\nnode02\nnode03\nnode05\n' > /opt/open-nodes.txt
  - fails: nodes
    after_solution: true
    answer: kubectl taint node node01 legacy-
also_right:
  - for n in node05 node03 node01; do echo $n >> /opt/open-nodes.txt; done
