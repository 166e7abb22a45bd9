format: 1
lesson: 12
kind: build
level: 3
weight: 7
title:
  en: Jump the queue, but push nobody out
  zh: 可以插队，不许赶人
story:
  en: >-
    The pod `training` has filled the only worker for hours, and must not lose its work. The pod `routine` is
    waiting for its turn. An urgent job, ready in `urgent.yaml`, should be next.
  zh: Pod `training` 已经占着唯一的工作节点跑了几个小时，不能让它白跑。Pod `routine` 正在排队。现在来了个急活，清单在 `urgent.yaml` 里，下一个应该轮到它。
cluster:
  workers: [node01]
setup: |
  kubectl create priorityclass normal --value=1000
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata: {name: training}
  spec:
    containers:
    - name: training
      image: nginx:1.27
      resources:
        requests: {cpu: 1500m}
    priorityClassName: normal
  EOF
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata: {name: routine}
  spec:
    containers:
    - name: routine
      image: nginx:1.27
      resources:
        requests: {cpu: 1500m}
    priorityClassName: normal
  EOF
  cat > urgent.yaml <<EOF
  apiVersion: v1
  kind: Pod
  metadata: {name: urgent}
  spec:
    containers:
    - name: urgent
      image: nginx:1.27
      resources:
        requests: {cpu: 1500m}
  EOF
requirements:
  - id: next
    en: >-
      The pod `urgent` exists, requests `1500m` of CPU, and waits. When `training` ends, it starts on `node01` ahead
      of `routine`.
    zh: Pod `urgent` 已经创建，请求 `1500m` CPU，正在等待。`training` 一结束，它就抢在 `routine` 前面在 `node01` 上启动。
    checks:
      - {pods: pod/urgent, running: 0, field: ".spec.containers[0].resources.requests.cpu", value: 1500m}
      - suppose:
          en: Suppose that `training` ends.
          zh: 假设 `training` 结束了。
        after: |
          kubectl delete pod training
          sleep 60
        then:
          - {pods: pod/urgent, running: all, only_on: node/node01}
  - id: rest
    keep: true
    en: >-
      `training` keeps running. Do not change or recreate `training` or `routine`, and leave the nodes as they are. A
      pod that names no class still gets priority 0.
    zh: "`training` 要继续运行。不要修改或重建 `training` 和 `routine`，也不要改动节点。没有指定优先级类的 Pod，优先级仍然是 0。"
    checks:
      - {pods: pod/training, running: all}
      - {objects: pods training routine, unchanged: true, not_recreated: true}
      - {objects: nodes, unchanged: true}
      - suppose:
          en: Suppose that someone runs a plain pod.
          zh: 假设有人运行了一个普通的 Pod。
        after: |
          kubectl run probe-plain --image=nginx:1.27
        then:
          - {pods: pod/probe-plain, field: .spec.priority, value: 0}
hints:
  - en: "Priority does two things: it orders the queue, and it allows preemption. You want only the first."
    zh: 优先级有两个作用：决定排队顺序，以及允许抢占。这里只要前一个。
  - en: See `kubectl explain priorityclass.preemptionPolicy`.
    zh: 看看 `kubectl explain priorityclass.preemptionPolicy`。
  - en: >-
      Create a class above 1000 with `--preemption-policy=Never`, and name it in `urgent.yaml` before you apply
      that.
    zh: 用 `--preemption-policy=Never` 创建一个值大于 1000 的优先级类，先写进 `urgent.yaml`，再提交。
wrong:
  - fails: rest
    answer: |
      kubectl create priorityclass rush --value=2000
      echo '  priorityClassName: rush' >> urgent.yaml
      kubectl apply -f urgent.yaml
  - fails: next
    answer: kubectl apply -f urgent.yaml
  - fails: rest
    answer: |
      kubectl delete pod routine
      kubectl apply -f urgent.yaml
  - fails: rest  # promotes every new pod
    answer: |
      kubectl create priorityclass polite --value=2000 --preemption-policy=Never --global-default
      kubectl apply -f urgent.yaml
also_right:
  - |
    kubectl apply -f - <<EOF
    apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata: {name: polite}
    value: 1001
    preemptionPolicy: Never
    EOF
    kubectl apply -f - <<EOF
    apiVersion: v1
    kind: Pod
    metadata: {name: urgent}
    spec:
      containers:
      - name: urgent
        image: nginx:1.27
        resources:
          requests: {cpu: 1500m}
      priorityClassName: polite
    EOF
