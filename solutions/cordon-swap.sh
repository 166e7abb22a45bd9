# en: `SchedulingDisabled` shows which node was forgotten.
# zh: 状态里带 `SchedulingDisabled` 的，就是被忘掉的那个节点。
kubectl get nodes
kubectl uncordon node03

# en: A cordon stops new pods, and leaves the running ones alone.
# zh: cordon 只拦新的 Pod，不动正在运行的。
kubectl cordon node02
kubectl get pods -o wide
