# en: The selector says `west`, the volume says `east`, and no node is in both.
# zh: 选择器要 `west`，卷要 `east`，没有哪个节点能同时满足。
kubectl get pvc pages
kubectl describe pv disk-17 | grep -A 3 'Node Affinity'

# en: Kubernetes moves no data, so it is the pod that gives way. The volume's affinity already keeps it in the right zone.
# zh: Kubernetes 不会搬数据，只能让 Pod 迁就盘。卷的亲和性本身就会把它留在正确的可用区。
kubectl patch deployment wiki -p '
spec:
  template:
    spec:
      nodeSelector: null'
kubectl get pods -o wide
