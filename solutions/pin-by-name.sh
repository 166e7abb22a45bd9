# en: A pod with `nodeName` is bound from birth. The scheduler never sees it, and the kubelet does not care about a cordon.
# zh: 写了 `nodeName` 的 Pod 一创建就已绑定。调度器根本看不到它，而 kubelet 并不理会 cordon。
kubectl apply -f - <<EOF
apiVersion: v1
kind: Pod
metadata:
  name: disk-check
spec:
  containers:
  - name: disk-check
    image: nginx:1.27
  nodeName: node02
EOF
kubectl get pod disk-check -o wide
