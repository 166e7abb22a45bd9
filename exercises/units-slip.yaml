format: 1
lesson: 10
kind: repair
level: 1
weight: 4
title:
  en: Too big for an empty cluster
  zh: 空集群也放不下
story:
  en: >-
    The Deployment `mailer` needs a quarter of a core and 256 mebibytes of memory for each replica. The workers are
    idle, but the scheduler says that they are too small.
  zh: Deployment `mailer` 每个副本只需要四分之一个核和 256 MiB 内存。工作节点都闲着，调度器却说放不下。
setup: |
  kubectl apply -f - <<EOF
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: mailer}
  spec:
    replicas: 2
    selector:
      matchLabels: {app: mailer}
    template:
      metadata:
        labels: {app: mailer}
      spec:
        containers:
        - name: mailer
          image: nginx:1.27
          resources:
            requests: {cpu: 250, memory: 256Gi}
  EOF
requirements:
  - id: running
    en: Both replicas of `mailer` run.
    zh: "`mailer` 的两个副本都在运行。"
    checks:
      - {pods: deploy/mailer, count: 2, running: all}
  - id: requests
    en: Each requests exactly a quarter of a core and 256 mebibytes.
    zh: 每个副本恰好请求四分之一个核和 256 MiB 内存。
    checks:
      - {pods: deploy/mailer, field: ".spec.containers[0].resources.requests.cpu", value: 250m}
      - {pods: deploy/mailer, field: ".spec.containers[0].resources.requests.memory", value: 256Mi}
  - id: nodes
    keep: true
    en: Leave the nodes as they are. Change no image.
    zh: 不要改动节点。不要更换镜像。
    checks:
      - {objects: nodes, unchanged: true}
      - {objects: deploy/mailer, unchanged: [".spec.template.spec.containers[*].image"]}
hints:
  - en: Read the Requests in `kubectl describe deployment mailer`, with their units.
    zh: 看看 `kubectl describe deployment mailer` 里的 Requests，留意单位。
  - en: >-
      A CPU with no suffix is a whole core, and `m` is a thousandth. For memory, `Mi`, `M` and `m` are three
      different units.
    zh: CPU 不带后缀就是整核，`m` 表示千分之一。内存的 `Mi`、`M` 和 `m` 是三种不同的单位。
  - en: Use `kubectl set resources` with `--requests=cpu=250m,memory=256Mi`.
    zh: 用 `kubectl set resources`，加上 `--requests=cpu=250m,memory=256Mi`。
wrong:
  - fails: requests  # a quarter of a byte
    answer: kubectl set resources deploy mailer --requests=cpu=250m,memory=256m
  - fails: requests
    answer: kubectl patch deploy mailer -p '{"spec":{"template":{"spec":{"containers":[{"name":"mailer","resources":null}]}}}}'
  - fails: running
    answer: kubectl set resources deploy mailer --requests=cpu=250m
also_right:
  - kubectl patch deploy mailer -p '{"spec":{"template":{"spec":{"containers":[{"name":"mailer","resources":{"requests":{"cpu":"0.25","memory":"0.25Gi"}}}]}}}}'
