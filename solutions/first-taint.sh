# en: `NoSchedule` is read only when a pod is being placed, so `export` is left alone.
# zh: `NoSchedule` 只在调度的那一刻起作用，所以 `export` 不受影响。
kubectl taint node node02 team=data:NoSchedule
kubectl get pod export -o wide
