# en: Protect `recorder` first. A JSON patch appends to the list; an ordinary patch would replace the two default tolerations, and be refused.
# zh: 先保护 `recorder`。JSON patch 可以往列表末尾追加；普通的 patch 会替换掉两条默认的容忍度，因而被拒绝。
kubectl patch pod recorder --type=json -p '
- op: add
  path: /spec/tolerations/-
  value: {key: quarantine, value: "true", effect: NoExecute}'

# en: The taint now deletes the `web` pods, and their ReplicaSet makes new ones, which go to `node01`.
# zh: 这时再加污点，`web` 的 Pod 会被删除，ReplicaSet 随即创建新的，调度到 `node01` 上。
kubectl taint node node02 quarantine=true:NoExecute
kubectl get pods -o wide
