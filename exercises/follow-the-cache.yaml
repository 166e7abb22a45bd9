format: 1
lesson: 8
kind: build
level: 2
weight: 7
title:
  en: Stay in the cache's zone
  zh: 和缓存待在同一个可用区
story:
  en: >-
    Traffic between zones is billed, and the Deployment `api` talks to the pod `cache` all day. The cache is
    sometimes moved to the other zone.
  zh: 跨可用区的流量要收费，而 Deployment `api` 整天都在访问 Pod `cache`。缓存有时会被迁到另一个可用区。
cluster:
  workers: [node01, node02, node03, node04]
setup: |
  kubectl label node node01 node02 topology.kubernetes.io/zone=east
  kubectl label node node03 node04 topology.kubernetes.io/zone=west
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata:
    name: cache
    labels: {app: cache}
  spec:
    containers:
    - {name: cache, image: "redis:7.4"}
    nodeName: node03
  EOF
  kubectl create deployment api --image=nginx:1.27 --replicas=4
requirements:
  - id: near
    en: >-
      All four replicas of `api` run in the same zone as `cache`, and could not be scheduled to another. They can
      use every node of that zone.
    zh: "`api` 的四个副本都运行在 `cache` 所在的可用区，不可能被调度到别的可用区；该可用区里的每个节点它们都能用。"
    checks:
      - {pods: deploy/api, count: 4, running: all, beside: pod/cache, per: topology.kubernetes.io/zone, may_use: nodes node03 node04}
  - id: follows
    en: If the pod labelled `app=cache` moves to the other zone, new `api` pods follow it. They follow no other pod.
    zh: 如果带 `app=cache` 标签的 Pod 迁到了另一个可用区，新的 `api` Pod 也会跟过去。它们不会跟着别的 Pod 走。
    checks:
      - suppose:
          en: Suppose that the cache moves to `node01`.
          zh: 假设缓存迁到了 `node01`。
        after: |
          kubectl delete pod cache --now
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: Pod
          metadata:
            name: cache
            labels: {app: cache}
          spec:
            containers:
            - {name: cache, image: "redis:7.4"}
            nodeName: node01
          EOF
        reschedule: deploy/api
        then:
          - {pods: deploy/api, running: all, beside: pod/cache, per: topology.kubernetes.io/zone}
      - suppose:
          en: Suppose that an unrelated pod starts on `node01`.
          zh: 假设 `node01` 上启动了一个不相干的 Pod。
        after: |
          kubectl run probe-mail --image=nginx:1.27 --labels=app=mail --overrides='{"spec":{"nodeName":"node01"}}'
        then:
          - {pods: deploy/api, beside: pod/cache, per: topology.kubernetes.io/zone}
  - id: rest
    keep: true
    en: Leave `cache` and the nodes as they are. Change no image.
    zh: 不要改动 `cache` 和节点。不要更换镜像。
    checks:
      - {objects: pod/cache, unchanged: true}
      - {objects: nodes, unchanged: true}
      - {objects: deploy/api, unchanged: [".spec.template.spec.containers[*].image"]}
hints:
  - en: The rule must name the other pod, not the place where it is today.
    zh: 规则要指向那个 Pod，而不是它眼下所在的位置。
  - en: In a pod affinity, `topologyKey` says what counts as the same place.
    zh: Pod 亲和性里的 `topologyKey` 决定了怎样才算“在一起”。
  - en: "Add a required `podAffinity` that selects `app: cache`, with `topologyKey: topology.kubernetes.io/zone`."
    zh: "加一条必需的 `podAffinity`，选择 `app: cache`，并写上 `topologyKey: topology.kubernetes.io/zone`。"
wrong:
  - fails: follows
    answer: kubectl patch deploy api -p '{"spec":{"template":{"spec":{"nodeSelector":{"topology.kubernetes.io/zone":"west"}}}}}'
  - fails: near  # the same node is tighter than the same zone
    answer: kubectl patch deploy api -p '{"spec":{"template":{"spec":{"affinity":{"podAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchLabels":{"app":"cache"}},"topologyKey":"kubernetes.io/hostname"}]}}}}}}'
  - fails: near
    answer: kubectl patch deploy api -p '{"spec":{"template":{"spec":{"affinity":{"podAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"weight":100,"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"cache"}},"topologyKey":"topology.kubernetes.io/zone"}}]}}}}}}'
  - fails: rest
    after_solution: true
    answer: kubectl label pod cache pinned=true
  - fails: follows  # follows any pod but its own
    answer: |
      kubectl patch deploy api -p '{"spec":{"template":{"spec":{"affinity":{"podAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"topologyKey":"topology.kubernetes.io/zone","labelSelector":{"matchExpressions":[{"key":"app","operator":"NotIn","values":["api"]}]}}]}}}}}}'
also_right:
  - kubectl patch deploy api -p '{"spec":{"template":{"spec":{"affinity":{"podAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchExpressions":[{"key":"app","operator":"In","values":["cache"]}]},"topologyKey":"topology.kubernetes.io/zone"}]}}}}}}'
