# en: Go by value, not by name. Leaving out the two `system-` classes, `payments` is highest.
# zh: 看值，不要看名字。除去两个 `system-` 类，最高的是 `payments`。
kubectl get priorityclasses --sort-by=.value
kubectl create priorityclass orders-high --value=249999

# en: The template's change makes new pods, and each gets its number from the class as it is created.
# zh: 模板一改就会创建新的 Pod，它们在创建时从优先级类取得数值。
kubectl patch deployment orders -n shop -p '
spec:
  template:
    spec:
      priorityClassName: orders-high'
kubectl get pods -n shop -o custom-columns=NAME:.metadata.name,PRIORITY:.spec.priority
