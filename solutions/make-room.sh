# en: `pager` has priority 0, below even `batch`.
# zh: `pager` 的优先级是 0，比 `batch` 还低。
kubectl get pods -o custom-columns=NAME:.metadata.name,PRIORITY:.spec.priority,NODE:.spec.nodeName

# en: A class between the two makes `batch` the only possible victim. The scheduler removes just enough: two pods, whose replacements then wait.
# zh: 优先级夹在两者之间，牺牲者就只可能是 `batch`。调度器只赶走够用的数量，也就是两个；补建的 Pod 只能排队等着。
kubectl create priorityclass on-call --value=5000
kubectl patch deployment pager -p '
spec:
  template:
    spec:
      priorityClassName: on-call'
kubectl rollout status deployment pager
kubectl get pods
