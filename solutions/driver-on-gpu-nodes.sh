# en: The selector picks the nodes. `Exists` matches the key whatever its value, so new models need no change.
# zh: 选择器负责挑节点。`Exists` 只看键不看值，所以来了新型号也不用改。
kubectl apply -f - <<EOF
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: gpu-driver
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app: gpu-driver
  template:
    metadata:
      labels:
        app: gpu-driver
    spec:
      containers:
      - name: gpu-driver
        image: nginx:1.27
      nodeSelector:
        accelerator: gpu
      tolerations:
      - key: gpu
        operator: Exists
        effect: NoSchedule
EOF
kubectl get pods -n kube-system -l app=gpu-driver -o wide
