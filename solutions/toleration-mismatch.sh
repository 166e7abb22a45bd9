# en: The node has two taints with one key. The pods tolerate only the `NoExecute` one.
# zh: 节点上有两个同键的污点，Pod 只容忍了 `NoExecute` 那一个。
kubectl describe node node02 | grep -A 1 Taints

# en: A toleration with no effect matches every effect. The key and value keep it narrow.
# zh: 不写效果的容忍度匹配所有效果；键和值还在，范围不会放得太宽。
kubectl patch deployment audit -p '
spec:
  template:
    spec:
      tolerations:
      - key: team
        value: security'
kubectl get pods -o wide
