# en: The event blames the rules of existing pods, so list those.
# zh: 事件说的是已有 Pod 的规则，那就把它们列出来。
kubectl describe pod backfill | grep FailedScheduling
kubectl get pods -n trading -o json | jq -c '.items[] | [.metadata.name, .spec.nodeName, .spec.affinity.podAntiAffinity[][]]'
kubectl get nodes -L rack

# en: `quotes` repels only pods of its own namespace, and `risk` is in the other rack. `matcher` covers every namespace and all of rack `r1`.
# zh: `quotes` 只排斥本命名空间的 Pod，`risk` 在另一个机架。`matcher` 的规则覆盖所有命名空间和整个机架 `r1`。
echo trading/matcher > /opt/culprit.txt
