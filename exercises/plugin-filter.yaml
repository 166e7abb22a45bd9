format: 1
lesson: 15
kind: plugin
level: 2
title:
  en: "A plugin: no databases on spot nodes"
  zh: 写插件：数据库不上竞价节点
story:
  en: >-
    Teams keep forgetting the affinity that holds their databases off spot nodes. Put the rule into the scheduler:
    write a `Plugin` class in Python, and add it with `cluster.add_plugin`.
  zh: 各团队总是忘记写亲和性，结果数据库跑到了竞价节点上。干脆把规则做进调度器：用 Python 写一个 `Plugin` 类，再用 `cluster.add_plugin` 加进去。
cluster:
  workers: [node01, node02, node03]
setup: |
  kubectl label node node01 billing=on-demand
  kubectl label node node03 billing=spot
requirements:
  - id: barred
    en: >-
      A new pod labelled `stateful=true` can never be scheduled to a node labelled `billing=spot`, and can use every
      other worker.
    zh: 带 `stateful=true` 标签的新 Pod 绝不会被调度到带 `billing=spot` 标签的节点，其余工作节点都能用。
    checks:
      - suppose:
          en: Suppose that a second spot node joins, and someone runs a stateful pod.
          zh: 假设又加入了一个竞价节点，这时有人运行了一个有状态的 Pod。
        after: |
          kubectl create -f - <<EOF
          apiVersion: v1
          kind: Node
          metadata:
            name: probe-spot
            labels: {kubernetes.io/hostname: probe-spot, kubernetes.io/os: linux, billing: spot}
          EOF
          kubectl run probe-db --image=postgres:17 --labels=stateful=true
        then:
          - {pods: pod/probe-db, never_on: nodes -l billing=spot, may_use: nodes node01 node02}
  - id: others
    keep: true
    en: Every other pod can still use every worker.
    zh: 其他 Pod 仍然可以使用所有工作节点。
    checks:
      - suppose:
          en: Suppose that someone runs a plain pod, and one labelled `stateful=false`.
          zh: 假设有人运行了一个普通的 Pod，还有一个带 `stateful=false` 标签的。
        after: |
          kubectl run probe-plain --image=nginx:1.27
          kubectl run probe-false --image=nginx:1.27 --labels=stateful=false
        then:
          - {pods: pods probe-plain probe-false, may_use: nodes node01 node02 node03}
  - id: nodes
    keep: true
    en: Leave the nodes as they are.
    zh: 不要改动节点。
    checks:
      - {objects: nodes, unchanged: true}
hints:
  - en: "\"Never\" calls for a filter. Begin with `from k8slab import Plugin, Rejection`."
    zh: 要做到“绝不”，得靠过滤。先写 `from k8slab import Plugin, Rejection`。
  - en: >-
      `filter(self, pod, node)` returns `Rejection("why")` to refuse a node, and `None` to accept it. Labels are
      strings, and may be missing.
    zh: "`filter(self, pod, node)` 返回 `Rejection(\"原因\")` 表示拒绝，返回 `None` 表示放行。标签的值是字符串，也可能根本没有。"
  - en: Refuse when `pod.labels.get("stateful") == "true"` and `node.labels.get("billing") == "spot"`.
    zh: 当 `pod.labels.get("stateful") == "true"` 并且 `node.labels.get("billing") == "spot"` 时拒绝。
wrong:
  - fails: barred  # a score is no guarantee
    answer: |
      from k8slab import Plugin
      class Mine(Plugin):
          def score(self, pod, node):
              return 0 if node.labels.get("billing") == "spot" else 100
      cluster.add_plugin(Mine, weight=100)
  - fails: others  # the string "false" is true
    answer: |
      from k8slab import Plugin, Rejection
      class Mine(Plugin):
          def filter(self, pod, node):
              if pod.labels.get("stateful") and node.labels.get("billing") == "spot":
                  return Rejection("spot")
      cluster.add_plugin(Mine)
  - fails: nodes
    answer: cluster.sh("kubectl taint node node03 spot:NoSchedule")
also_right:
  - |
    from k8slab import Plugin
    class Mine(Plugin):
        def pre_filter(self, pod):
            if pod.labels.get("stateful") == "true":
                self.only_nodes = {node.name for node in self.cluster.nodes if node.labels.get("billing") != "spot"}
    cluster.add_plugin(Mine)
