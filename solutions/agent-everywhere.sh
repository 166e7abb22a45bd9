# en: Two things keep it off nodes: a selector left from a pilot, and taints.
# zh: 挡住它的有两样东西：试点时留下的选择器，以及节点上的污点。
kubectl get daemonset log-agent -n ops
kubectl get nodes -o custom-columns='NAME:.metadata.name,PILOT:.metadata.labels.pilot,TAINTS:.spec.taints[*].key'

# en: `Exists` with no key and no effect matches every taint, those still to be invented too.
# zh: 不写键也不写效果的 `Exists` 匹配一切污点，将来才出现的也不例外。
kubectl patch daemonset log-agent -n ops -p '
spec:
  template:
    spec:
      nodeSelector: null
      tolerations:
      - operator: Exists'
kubectl get pods -n ops -o wide
