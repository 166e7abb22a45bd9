# en: Find the label to select, and the zone that it is in.
# zh: 先看缓存带什么标签，在哪个可用区。
kubectl get pod cache -o wide --show-labels
kubectl get nodes -L topology.kubernetes.io/zone

# en: The selector finds the pod, and the topology key widens its node to its whole zone.
# zh: 选择器负责找到那个 Pod，拓扑键再把范围从它所在的节点扩大到整个可用区。
kubectl patch deployment api -p '
spec:
  template:
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector:
              matchLabels:
                app: cache
            topologyKey: topology.kubernetes.io/zone'
kubectl get pods -o wide
