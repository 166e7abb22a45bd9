format: 1
lesson: 1
kind: find
level: 1
title:
  en: Play the scheduler
  zh: 当一回调度器
story:
  en: >-
    A colleague is about to apply `thumbnails.yaml`, and bets you a coffee that the pod will land on an empty node.
    Work out what the scheduler will do with the cluster as it is at the start.
  zh: 同事正要提交 `thumbnails.yaml`，还赌一杯咖啡，说 Pod 肯定会落到空节点上。请按集群的初始状态，推算调度器会怎么做。
cluster:
  workers: [node01, node02, node03, node04]
setup: |
  kubectl label node node01 disk=hdd
  kubectl label node node02 node03 node04 disk=ssd
  kubectl taint node node04 repair=fan:NoSchedule
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: Pod
  metadata: {name: warehouse}
  spec:
    containers:
    - name: warehouse
      image: postgres:17
      resources:
        requests: {cpu: 1, memory: 2Gi}
    nodeName: node02
  EOF
  kubectl apply -f - <<EOF
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: api}
  spec:
    replicas: 3
    selector:
      matchLabels: {app: api}
    template:
      metadata:
        labels: {app: api}
      spec:
        containers:
        - name: api
          image: nginx:1.27
          resources:
            requests: {cpu: 100m, memory: 200Mi}
        nodeSelector: {kubernetes.io/hostname: node03}
  EOF
  cat > thumbnails.yaml <<EOF
  apiVersion: v1
  kind: Pod
  metadata: {name: thumbnails}
  spec:
    containers:
    - name: thumbnails
      image: nginx:1.27
      resources:
        requests: {cpu: 250m, memory: 512Mi}
    nodeSelector: {disk: ssd}
  EOF
requirements:
  - id: feasible
    en: Write the nodes that pass every filter into `/opt/feasible.txt`, one a line.
    zh: 把能通过全部过滤的节点写入 `/opt/feasible.txt`，每行一个。
    checks:
      - {file: /opt/feasible.txt, output_of: echo node02 node03}
  - id: winner
    en: Write the node that then scores highest into `/opt/winner.txt`.
    zh: 把其中得分最高的节点写入 `/opt/winner.txt`。
    checks:
      - {file: /opt/winner.txt, value: node03}
hints:
  - en: Filters come first. A node that fails one is never scored, however empty it is.
    zh: 先过滤，后打分。没通过过滤的节点再空也不参加打分。
  - en: Compare the pod's `nodeSelector` with the nodes' labels, and look for taints.
    zh: 对照 Pod 的 `nodeSelector` 和节点的标签，再看看有没有污点。
  - en: >-
      Two nodes are left. The winner has the larger share of its CPU and memory unrequested; how many pods it runs
      does not matter.
    zh: 剩下两个节点。谁的 CPU 和内存未被请求的比例高，谁就胜出，和 Pod 的个数无关。
wrong:
  - fails: feasible  # overlooks the taint
    answer: printf 'node02\nnode03\nnode04\n' > /opt/feasible.txt
  - fails: winner  # the fewest pods
    answer: echo node02 > /opt/winner.txt
also_right:
  - |
    kubectl apply -f thumbnails.yaml
    kubectl get pod thumbnails -o jsonpath='{.spec.nodeName}' > /opt/winner.txt
    printf 'node03\nnode02\n' > /opt/feasible.txt
