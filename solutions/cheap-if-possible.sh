# en: A preference adds points and rules nothing out. It is one score among several, so it is no guarantee; here it outweighs the default spreading.
# zh: 首选规则只加分，不排除任何节点。它只是多项得分中的一项，并不是保证；在这里它胜过了默认的打散倾向。
kubectl patch deployment crawler -p '
spec:
  template:
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 50
            preference:
              matchExpressions:
              - key: billing
                operator: In
                values:
                - spot'
kubectl get pods -o wide
