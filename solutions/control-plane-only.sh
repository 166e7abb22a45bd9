# en: kubeadm gives every control plane this taint and this label. The toleration permits, and the selector insists. The label's value is empty.
# zh: kubeadm 会给每个控制平面节点加上这个污点和这个标签。容忍度负责“可以去”，选择器负责“只能去”。注意标签的值是空的。
kubectl apply -f - <<EOF
apiVersion: v1
kind: Pod
metadata:
  name: etcd-backup
spec:
  containers:
  - name: etcd-backup
    image: nginx:1.27
  tolerations:
  - key: node-role.kubernetes.io/control-plane
    operator: Exists
    effect: NoSchedule
  nodeSelector:
    node-role.kubernetes.io/control-plane: ""
EOF
kubectl get pod etcd-backup -o wide
