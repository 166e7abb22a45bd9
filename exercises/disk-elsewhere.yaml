format: 1
lesson: 14
kind: repair
level: 2
weight: 7
title:
  en: The disk did not move
  zh: 盘没有跟着搬
story:
  en: >-
    To balance the zones, someone told the Deployment `wiki` to run in `west`. It has been Pending ever since.
    Getting it back, with its data, matters more than the balance.
  zh: 为了平衡各可用区的负载，有人把 Deployment `wiki` 改到了 `west`，之后它就一直 Pending。眼下最要紧的是让它带着原来的数据恢复运行，平不平衡以后再说。
cluster:
  workers: [node01, node02, node03]
setup: |
  kubectl label node node01 node02 topology.kubernetes.io/zone=east
  kubectl label node node03 topology.kubernetes.io/zone=west
  kubectl apply -f - <<EOF
  apiVersion: v1
  kind: PersistentVolume
  metadata: {name: disk-17}
  spec:
    capacity: {storage: 10Gi}
    accessModes: [ReadWriteOnce]
    csi: {driver: disk.example.com, volumeHandle: disk-17}
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [east]}]
  ---
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: pages}
  spec:
    accessModes: [ReadWriteOnce]
    resources: {requests: {storage: 10Gi}}
  EOF
  kubectl apply -f - <<EOF
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: wiki}
  spec:
    replicas: 1
    selector:
      matchLabels: {app: wiki}
    template:
      metadata:
        labels: {app: wiki}
      spec:
        containers:
        - name: wiki
          image: nginx:1.27
          volumeMounts:
          - {name: pages, mountPath: /data}
        nodeSelector: {topology.kubernetes.io/zone: west}
        volumes:
        - name: pages
          persistentVolumeClaim: {claimName: pages}
  EOF
requirements:
  - id: running
    en: The one replica of `wiki` runs, and could be scheduled to any node that can reach its disk.
    zh: "`wiki` 唯一的副本在运行，而且凡是能访问那块盘的节点，它都可以被调度过去。"
    checks:
      - {pods: deploy/wiki, count: 1, running: all, may_use: nodes node01 node02}
  - id: data
    keep: true
    en: It still mounts the claim `pages` at `/data`. Leave the claim and its volume as they are.
    zh: 它仍然把 PVC `pages` 挂载在 `/data`。不要改动这个 PVC 和它的卷。
    checks:
      - {pods: deploy/wiki, field: ".spec.volumes[*].persistentVolumeClaim.claimName", value: pages}
      - {pods: deploy/wiki, field: '.spec.containers[0].volumeMounts[?(@.mountPath=="/data")].name', value: pages}
      - {objects: pvc/pages pv/disk-17, unchanged: true, not_recreated: true}
  - id: nodes
    keep: true
    en: Leave the nodes as they are. Change no image.
    zh: 不要改动节点。不要更换镜像。
    checks:
      - {objects: nodes, unchanged: true}
      - {objects: deploy/wiki, unchanged: [".spec.template.spec.containers[*].image"]}
hints:
  - en: The event gives two reasons for the workers. Only one of them is in the pod's YAML.
    zh: 事件里，工作节点被排除的原因有两种，其中只有一种写在 Pod 的 YAML 里。
  - en: Follow the pod to its claim, and the claim to its volume. Read the volume's node affinity.
    zh: 从 Pod 找到 PVC，再从 PVC 找到卷，看看卷的节点亲和性。
  - en: The disk is in `east`. Remove the `nodeSelector`, and the volume will steer the pod.
    zh: 盘在 `east`。删掉 `nodeSelector`，卷自己就会把 Pod 引过去。
wrong:
  - fails: data
    answer: kubectl patch deploy wiki --type=merge -p '{"spec":{"template":{"spec":{"volumes":[{"name":"pages","emptyDir":{}}]}}}}'
  - fails: nodes
    answer: kubectl label node node01 topology.kubernetes.io/zone=west --overwrite
  - fails: running
    answer: kubectl patch deploy wiki -p '{"spec":{"template":{"spec":{"nodeSelector":null,"nodeName":"node01"}}}}'
also_right:
  - kubectl patch deploy wiki -p '{"spec":{"template":{"spec":{"nodeSelector":{"topology.kubernetes.io/zone":"east"}}}}}'
