# en: The rule selects the pods' own label, so a node that has one of them is filtered out for the rest.
# zh: 规则选的是 Pod 自己的标签，所以节点上只要有了一个，其余的就都进不来。
kubectl apply -f - <<EOF
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quorum
spec:
  replicas: 3
  selector:
    matchLabels:
      app: quorum
  template:
    metadata:
      labels:
        app: quorum
    spec:
      containers:
      - name: quorum
        image: nginx:1.27
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector:
              matchLabels:
                app: quorum
            topologyKey: kubernetes.io/hostname
EOF
kubectl get pods -o wide
