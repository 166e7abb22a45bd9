# en: Two pods and `minAvailable: 2` allow no disruption at all.
# zh: 两个 Pod 配上 `minAvailable: 2`，允许的干扰数就是零。
kubectl get pdb login

# en: A third replica gives the budget one to spare.
# zh: 有了第三个副本，预算就多出一个名额。
kubectl scale deployment login --replicas=3
kubectl rollout status deployment login

# en: The evicted pod's replacement stays Pending, because of its anti-affinity, until `node01` is back. Two keep serving.
# zh: 由于反亲和性，补建的那个 Pod 会一直 Pending，直到 `node01` 恢复；这期间始终有两个在提供服务。
kubectl drain node01 --ignore-daemonsets
kubectl get pods -o wide
