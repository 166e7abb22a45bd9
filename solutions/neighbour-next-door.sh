# en: Two pods have the label, and neither is in `monitoring`, the only place where the rule looks.
# zh: 带这个标签的 Pod 有两个，但都不在 `monitoring` 里，而规则只在那里找。
kubectl get pods -A -l app=postgres -o wide

# en: Name the namespace. A patch replaces the whole list of terms, so write the term in full.
# zh: 写明命名空间。patch 会替换整个规则列表，所以这一条要写完整。
kubectl patch deployment exporter -n monitoring -p '
spec:
  template:
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector:
              matchLabels:
                app: postgres
            namespaces:
            - data
            topologyKey: kubernetes.io/hostname'
kubectl get pods -n monitoring -o wide
