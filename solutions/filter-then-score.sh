# en: The selector leaves the three `ssd` nodes, and a taint removes `node04`. Both empty workers are out.
# zh: 选择器留下三个 `ssd` 节点，`node04` 又被污点排除。两个空的工作节点都出局了。
cat thumbnails.yaml
kubectl get nodes -o custom-columns='NAME:.metadata.name,DISK:.metadata.labels.disk,TAINTS:.spec.taints[*].key'
printf 'node02\nnode03\n' > /opt/feasible.txt

# en: One pod has requested half of `node02`. Three pods have requested 15% of `node03`, so it scores higher.
# zh: `node02` 被一个 Pod 请求掉了一半；`node03` 上虽有三个 Pod，却只请求了 15%，所以得分更高。
kubectl describe nodes node02 node03 | grep -E '^Name:|^  (cpu|memory) '
echo node03 > /opt/winner.txt
