# en: A bare `operator: Exists` tolerates every taint, so no taint can keep this DaemonSet out.
# zh: 只写 `operator: Exists` 就是容忍一切，所以什么污点都挡不住这个 DaemonSet。
kubectl get daemonset profiler -o jsonpath='{.spec.template.spec.tolerations}{"\n"}'

# en: Node affinity can say "not there". The controller then deletes the pod from the node that no longer matches.
# zh: 节点亲和性可以表达“不去那里”。节点不再匹配之后，控制器会删掉上面的 Pod。
kubectl patch daemonset profiler -p '
spec:
  template:
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: pci
                operator: DoesNotExist'
kubectl get pods -o wide
