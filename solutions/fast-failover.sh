# en: By default a pod tolerates a lost node for 300 seconds. Your own toleration takes the place of that one.
# zh: Pod 默认会容忍节点失联 300 秒。自己写了这条容忍度，默认的那条就不会再加。
kubectl describe pods -l app=checkout | grep -A 1 Tolerations

# en: About 50 seconds to notice, plus 40, is 90: between the two limits. `not-ready` is for a node that reports its own trouble; treat it alike.
# zh: 发现失联约 50 秒，再加 40 秒是 90 秒，正好在两个界限之间。`not-ready` 对应节点自己报告故障的情况，一并设置。
kubectl patch deployment checkout -p '
spec:
  template:
    spec:
      tolerations:
      - key: node.kubernetes.io/unreachable
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 40
      - key: node.kubernetes.io/not-ready
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 40'
