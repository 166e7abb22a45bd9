# en: Each worker holds an old pod, and the anti-affinity rule keeps the new pod away from both.
# zh: 两个工作节点上各有一个旧 Pod，反亲和性规则让新 Pod 哪个都去不了。
kubectl get pods -o wide

# en: With two replicas, the default `maxUnavailable` of 25% rounds down to 0, so no old pod may leave before a new one is ready. Allow one.
# zh: 只有两个副本时，默认的 `maxUnavailable`（25%）向下取整为 0，新 Pod 就绪之前旧 Pod 一个都不能退出。把它改成 1。
kubectl patch deployment cache -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":1}}}}'
kubectl rollout status deployment cache
