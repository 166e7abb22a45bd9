# en: The node has 2 cores and `4Gi`. After `mysql`, that leaves at most `500m` and `1Gi` for each replica.
# zh: 节点有 2 核、`4Gi`。扣掉 `mysql`，每个副本最多能分到 `500m` 和 `1Gi`。
kubectl describe node node01 | grep -A 6 'Non-terminated Pods'

# en: Clear the old pod out of the way, and lower both containers: the larger of the two is what counts. Leave a little to spare.
# zh: 先让旧 Pod 腾出位置，再把两个容器都调低，因为算数的是两者中较大的那个。顺便留一点余量。
kubectl scale deployment blog --replicas=0
kubectl patch deployment blog -p '
spec:
  template:
    spec:
      initContainers:
      - name: setup
        resources:
          requests:
            cpu: 450m
            memory: 900Mi
      containers:
      - name: blog
        resources:
          requests:
            cpu: 450m
            memory: 900Mi'
kubectl scale deployment blog --replicas=3
kubectl get pods
