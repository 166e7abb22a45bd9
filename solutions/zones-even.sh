# en: The selector says which pods to count, and `DoNotSchedule` makes the limit a filter rather than a score.
# zh: 选择器决定数哪些 Pod；`DoNotSchedule` 让这条约束在过滤阶段生效，而不只是影响打分。
cat > shop.yaml <<EOF
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 4
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
      - name: nginx
        image: nginx:1.27
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels: {app: shop}
EOF
kubectl apply -f shop.yaml

# en: `node04` is alone in `west`, so it takes two of the four.
# zh: `west` 只有 `node04` 一个节点，所以四个副本里有两个在它上面。
kubectl get pods -o wide
