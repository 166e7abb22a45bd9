# en: The pods ask for `encrypted=true`, but the nodes say `storage=encrypted`.
# zh: Pod 要的是 `encrypted=true`，节点上的标签却是 `storage=encrypted`。
kubectl get deployment invoices -n billing -o yaml | grep -A 1 nodeSelector
kubectl get nodes -L encrypted,storage

# en: A patch merges maps, so the old key has to be removed with `null`.
# zh: patch 会把两个映射合并，所以旧的键要用 `null` 明确删掉。
kubectl patch deployment invoices -n billing -p '
spec:
  template:
    spec:
      nodeSelector:
        encrypted: null
        storage: encrypted'
kubectl get pods -n billing -o wide
