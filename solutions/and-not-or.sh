# en: There are two terms, and terms are alternatives.
# zh: 这里写成了两项，而各项之间是“或”的关系。
kubectl get deployment simulator -o yaml | grep -A 10 ' nodeSelectorTerms:'

# en: Expressions within one term must all hold. `Gt` compares numbers, so 10 is above 3, though the value is written as a string.
# zh: 同一项里的表达式才是“与”。`Gt` 按数值比较，所以 10 大于 3，只是值必须写成字符串。
kubectl patch deployment simulator -p '
spec:
  template:
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: disk
                operator: In
                values:
                - ssd
              - key: generation
                operator: Gt
                values:
                - "3"'
kubectl get pods -o wide
