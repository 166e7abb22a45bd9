format: 1
lesson: 3
kind: repair
level: 2
weight: 4
title:
  en: From never to last resort
  zh: 从禁用改成备用
story:
  en: >-
    The old machine `node02` was closed with a taint whose key is `aging`. The cluster is short of room now, so it
    is to serve as a spare.
  zh: 老机器 `node02` 之前被一个键为 `aging` 的污点封住了。现在集群资源吃紧，打算把它当作备用节点。
setup: |
  kubectl taint node node02 aging=true:NoSchedule
requirements:
  - id: spare
    en: A pod with no tolerations can be scheduled to `node02`.
    zh: 不带容忍度的 Pod 可以被调度到 `node02`。
    checks:
      - suppose:
          en: Suppose that someone runs a plain pod.
          zh: 假设有人运行了一个普通的 Pod。
        after: kubectl run probe-plain --image=nginx:1.27
        then:
          - {pods: pod/probe-plain, may_use: node/node02}
  - id: last
    keep: true
    en: Such a pod goes to `node01` for as long as it fits there, even when `node02` is emptier.
    zh: 只要 `node01` 还放得下，这种 Pod 就去 `node01`，哪怕 `node02` 更空。
    checks:
      - suppose:
          en: Suppose that `node01` is three quarters full, and someone runs a plain pod.
          zh: 假设 `node01` 已经用掉四分之三，这时有人运行了一个普通的 Pod。
        after: |
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: Pod
          metadata: {name: probe-load}
          spec:
            containers:
            - name: probe-load
              image: nginx:1.27
              resources:
                requests: {cpu: 1500m, memory: 3Gi}
            nodeName: node01
          EOF
          kubectl run probe-plain --image=nginx:1.27
        then:
          - {pods: pod/probe-plain, only_on: node/node01, rule: soft}
  - id: nodes
    keep: true
    en: Leave the other nodes as they are.
    zh: 不要改动其他节点。
    checks:
      - {objects: nodes controlplane node01, unchanged: true}
hints:
  - en: One of the three effects lowers a node's score and does not rule it out.
    zh: 三种效果里，有一种只降低节点的得分，不会把它排除。
  - en: >-
      A taint is identified by its key and its effect, so `--overwrite` cannot change an effect. List the taints
      after you try.
    zh: 污点由键和效果共同确定，所以 `--overwrite` 改不了效果。改完记得再看一眼污点列表。
  - en: Add `aging=true:PreferNoSchedule`, and remove the old one with `aging:NoSchedule-`.
    zh: 加上 `aging=true:PreferNoSchedule`，再用 `aging:NoSchedule-` 删掉原来的。
wrong:
  - fails: spare  # adds a second taint
    answer: kubectl taint node node02 aging=true:PreferNoSchedule --overwrite
  - fails: last
    answer: kubectl taint node node02 aging-
  - fails: nodes
    after_solution: true
    answer: kubectl taint node controlplane node-role.kubernetes.io/control-plane-
also_right:
  - kubectl patch node node02 --type=json -p '[{"op":"replace","path":"/spec/taints/0/effect","value":"PreferNoSchedule"}]'
