# en: `In` takes a list of values, and any one will do. A node with another value, or without the label, is filtered out.
# zh: `In` 后面是一组值，满足任意一个即可。值不在其中的节点，以及没有这个标签的节点，都会被过滤掉。
kubectl patch deployment records -p '
spec:
  template:
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: site
                operator: In
                values:
                - paris
                - berlin'
kubectl get pods -o wide
