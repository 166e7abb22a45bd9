format: 1
lesson: 11
kind: build
level: 2
weight: 7
title:
  en: Survive the loss of a zone
  zh: 扛住一个可用区的故障
story:
  en: Zone `east` has three workers and zone `west` has one. The shop must not lose most of its pods when a zone fails.
  zh: 可用区 `east` 有三个工作节点，`west` 只有一个。任何一个可用区出故障时，商城都不能失去大部分 Pod。
cluster:
  workers: [node01, node02, node03, node04]
setup: |
  kubectl label node node01 node02 node03 topology.kubernetes.io/zone=east
  kubectl label node node04 topology.kubernetes.io/zone=west
requirements:
  - id: running
    en: A Deployment `shop` runs four replicas of `nginx:1.27`.
    zh: Deployment `shop` 用镜像 `nginx:1.27` 运行四个副本。
    checks:
      - {pods: deploy/shop, count: 4, running: all, field: ".spec.containers[0].image", value: "nginx:1.27"}
  - id: even
    en: However many replicas there are, the two zones never differ by more than one pod.
    zh: 无论有多少个副本，两个可用区的 Pod 数量最多相差一个。
    checks:
      - {pods: deploy/shop, max_skew: 1, per: topology.kubernetes.io/zone}
      - suppose: {en: "Suppose that `shop` grows to seven replicas.", zh: 假设 `shop` 扩容到七个副本。}
        after: kubectl scale deployment shop --replicas=7
        then:
          - {pods: deploy/shop, running: all, max_skew: 1, per: topology.kubernetes.io/zone}
  - id: nodes
    keep: true
    en: Leave the nodes as they are.
    zh: 不要改动节点。
    checks:
      - {objects: nodes, unchanged: true}
hints:
  - en: Anti-affinity allows one pod a zone. You need the rule that counts pods.
    zh: 反亲和性只允许每个可用区放一个 Pod，这里需要的是会数 Pod 个数的那种规则。
  - en: See `kubectl explain pod.spec.topologySpreadConstraints`. Without a `labelSelector` it counts nothing.
    zh: 看看 `kubectl explain pod.spec.topologySpreadConstraints`。不写 `labelSelector` 的话，它一个 Pod 也不会数。
  - en: "Use `maxSkew: 1`, `topologyKey: topology.kubernetes.io/zone` and `whenUnsatisfiable: DoNotSchedule`."
    zh: "用 `maxSkew: 1`、`topologyKey: topology.kubernetes.io/zone` 和 `whenUnsatisfiable: DoNotSchedule`。"
wrong:
  - fails: even
    answer: kubectl create deployment shop --image=nginx:1.27 --replicas=4
  - fails: even  # even for now, but only as a preference
    after_solution: true
    answer: sed s/DoNotSchedule/ScheduleAnyway/ shop.yaml | kubectl replace --force -f -
