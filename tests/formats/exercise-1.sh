# en: The taint keeps other pods off the node, and the label gives `trainer` something to ask for.
# zh: 污点把别的 Pod 挡在外面，标签则让 `trainer` 能指名要这个节点。
kubectl taint node node03 dedicated=gpu:NoSchedule
kubectl label node node03 dedicated=gpu

# en: The toleration lets `trainer` in. It is the selector that keeps it from going anywhere else.
# zh: 容忍度让 `trainer` 进得去，而让它不去别处的是选择器。
kubectl patch deployment trainer -n ml -p '
spec:
  template:
    spec:
      nodeSelector:
        dedicated: gpu
      tolerations:
      - key: dedicated
        value: gpu
        effect: NoSchedule'

# en: `NoSchedule` leaves running pods alone, so the `web` pod on `node03` has to be made anew.
# zh: `NoSchedule` 不会赶走正在运行的 Pod，所以 `node03` 上的那个 `web` Pod 需要重建。
kubectl rollout restart deployment web
kubectl get pods -A -o wide -l 'app in (web,trainer)'
