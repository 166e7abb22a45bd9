format: 1
lesson: 2
kind: repair
level: 2
weight: 4
title:
  en: All eggs on one node
  zh: 鸡蛋都在一个篮子里
story:
  en: >-
    All three replicas of the Deployment `gateway` are on `node01`, and they come back there however often they are
    deleted. Someone debugged it last week and forgot to tidy up.
  zh: Deployment `gateway` 的三个副本全挤在 `node01` 上，删多少次都会回到那里。上周有人调试过它，事后忘了改回来。
cluster:
  workers: [node01, node02, node03]
setup: |
  kubectl apply -f - <<EOF
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: gateway}
  spec:
    replicas: 3
    selector:
      matchLabels: {app: gateway}
    template:
      metadata:
        labels: {app: gateway}
      spec:
        containers:
        - {name: gateway, image: "nginx:1.27"}
        nodeName: node01
  EOF
requirements:
  - id: free
    en: The scheduler can place the pods of `gateway` on any worker.
    zh: 调度器可以把 `gateway` 的 Pod 放到任意一个工作节点上。
    checks:
      - {pods: deploy/gateway, may_use: nodes node01 node02 node03}
  - id: running
    keep: true
    en: "`gateway` still runs three replicas. Change no image."
    zh: "`gateway` 仍有三个副本在运行。不要更换镜像。"
    checks:
      - {pods: deploy/gateway, count: 3, running: all}
      - {objects: deploy/gateway, unchanged: [".spec.template.spec.containers[*].image"]}
  - id: nodes
    keep: true
    en: Leave the nodes as they are.
    zh: 不要改动节点。
    checks:
      - {objects: nodes, unchanged: true}
hints:
  - en: These pods have no `Scheduled` event. Who chose their node?
    zh: 这些 Pod 都没有 `Scheduled` 事件。那节点是谁选的？
  - en: Look in the pod template. A cordon or a `NoSchedule` taint would change nothing here.
    zh: 看看 Pod 模板。在这里，cordon 和 `NoSchedule` 污点都不起作用。
  - en: Remove `nodeName` from `.spec.template.spec`.
    zh: 把 `.spec.template.spec` 里的 `nodeName` 删掉。
wrong:
  - fails: free  # a pod with nodeName ignores a cordon
    answer: |
      kubectl cordon node01
      kubectl rollout restart deploy gateway
      kubectl uncordon node01
  - fails: free
    answer: kubectl patch deploy gateway -p '{"spec":{"template":{"spec":{"nodeName":"node02"}}}}'
  - fails: running
    after_solution: true
    answer: kubectl scale deploy gateway --replicas=1
  - fails: running  # another application under the same name
    answer: |
      kubectl delete deploy gateway
      kubectl create deploy gateway --image=httpd --replicas=3
also_right:
  - |
    kubectl get deploy gateway -o yaml | grep -v 'nodeName: node01' | kubectl replace -f -
