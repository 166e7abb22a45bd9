# en: The pods tolerate `master`, but the taint says `control-plane`.
# zh: Pod 容忍的是 `master`，污点写的却是 `control-plane`。
kubectl get deployment tickets -o jsonpath='{.spec.template.spec.tolerations}{"\n"}'
kubectl describe node controlplane | grep Taints

# en: A toleration opens the node to this workload alone, and does not tie it there. The old pods stay Terminating until `node01` answers.
# zh: 用容忍度，就只对这一个工作负载开放节点，也不会把它绑死在上面。旧 Pod 会一直是 Terminating，直到 `node01` 恢复。
kubectl patch deployment tickets -p '
spec:
  template:
    spec:
      tolerations:
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
        effect: NoSchedule'
kubectl get pods -o wide
