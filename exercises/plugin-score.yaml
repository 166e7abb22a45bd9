format: 1
lesson: 15
kind: plugin
level: 2
title:
  en: "A plugin: the cheapest node first"
  zh: 写插件：便宜的节点优先
story:
  en: >-
    Each worker's `price` label gives its cost in cents an hour, a whole number from 0 to 100. Write a `Plugin`
    class in Python that saves money, and add it with `cluster.add_plugin`.
  zh: 每个工作节点的 `price` 标签是它每小时的价格，单位是分，取 0 到 100 的整数。用 Python 写一个能省钱的 `Plugin` 类，再用 `cluster.add_plugin` 加进去。
cluster:
  workers: [node01, node02, node03]
setup: |
  kubectl label node node01 price=80
  kubectl label node node02 price=30
  kubectl label node node03 price=45
requirements:
  - id: cheapest
    en: >-
      A plain pod goes to the cheapest worker that has room, even if that one is half full and the others are empty.
      Prices may change, and differ by at least 10.
    zh: 普通 Pod 会去放得下它的最便宜的工作节点，哪怕那个节点已经用掉一半、别的节点都空着。价格可能变动，彼此至少相差 10。
    checks:
      - suppose:
          en: Suppose that `node02` is half full, and someone runs a plain pod.
          zh: 假设 `node02` 已经用掉一半，这时有人运行了一个普通的 Pod。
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
                requests: {cpu: 1, memory: 2Gi}
            nodeName: node02
          EOF
          kubectl run probe-plain --image=nginx:1.27
        then:
          - {pods: pod/probe-plain, only_on: node/node02, rule: soft}
      - suppose:
          en: Suppose that the price of `node01` falls to 9, and someone runs a plain pod.
          zh: 假设 `node01` 的价格降到了 9，这时有人运行了一个普通的 Pod。
        after: |
          kubectl label node node01 price=9 --overwrite
          kubectl run probe-plain --image=nginx:1.27
        then:
          - {pods: pod/probe-plain, only_on: node/node01, rule: soft}
  - id: usable
    keep: true
    en: No worker is ruled out, not even a new one with no `price` label.
    zh: 任何工作节点都不会被排除，包括没有 `price` 标签的新节点。
    checks:
      - suppose:
          en: Suppose that a node with no price joins, and someone runs a plain pod.
          zh: 假设新加入了一个没标价格的节点，这时有人运行了一个普通的 Pod。
        after: |
          kubectl create -f - <<EOF
          apiVersion: v1
          kind: Node
          metadata:
            name: probe-new
            labels: {kubernetes.io/hostname: probe-new, kubernetes.io/os: linux}
          EOF
          kubectl run probe-plain --image=nginx:1.27
        then:
          - {pods: pod/probe-plain, running: all, may_use: nodes node01 node02 node03 probe-new}
  - id: nodes
    keep: true
    en: Leave the nodes as they are.
    zh: 不要改动节点。
    checks:
      - {objects: nodes, unchanged: true}
hints:
  - en: >-
      `score(self, pod, node)` returns a whole number from 0 to 100, and higher is better. Begin with `from k8slab
      import Plugin`.
    zh: "`score(self, pod, node)` 返回 0 到 100 的整数，越高越好。先写 `from k8slab import Plugin`。"
  - en: >-
      Your score is one among several, and the built-in ones favour empty nodes. Run a pod and see
      `cluster.explain`.
    zh: 你的得分只是其中一项，而内置插件偏爱空节点。运行一个 Pod，用 `cluster.explain` 看看。
  - en: Return `100 - int(node.labels.get("price", 100))`, and add the plugin with `weight=20`.
    zh: 返回 `100 - int(node.labels.get("price", 100))`，添加插件时写 `weight=20`。
wrong:
  - fails: cheapest  # outvoted at weight 1
    answer: |
      from k8slab import Plugin
      class Mine(Plugin):
          def score(self, pod, node):
              return 100 - int(node.labels.get("price", 100))
      cluster.add_plugin(Mine)
  - fails: cheapest  # today's answer, not the rule
    answer: |
      from k8slab import Plugin
      class Mine(Plugin):
          def score(self, pod, node):
              return 100 if node.name == "node02" else 0
      cluster.add_plugin(Mine, weight=20)
  - fails: usable
    answer: |
      from k8slab import Plugin, Rejection
      class Mine(Plugin):
          def filter(self, pod, node):
              return Rejection("costly") if int(node.labels.get("price", 100)) > 30 else None
      cluster.add_plugin(Mine)
also_right:
  - |
    from k8slab import Plugin
    class Mine(Plugin):
        def score(self, pod, node):
            return int(node.labels.get("price", 100))
        def normalize(self, scores):
            return [100 if score == min(scores) else 0 for score in scores]
    cluster.add_plugin(Mine, weight=3)
