# en: List every effect on every node, since a node may have several taints.
# zh: 一个节点可能有多个污点，所以先列出每个节点的全部效果。
kubectl get nodes --no-headers -o custom-columns='NAME:.metadata.name,EFFECTS:.spec.taints[*].effect' | tee effects.txt

# en: `NoSchedule` and `NoExecute` rule a node out; `PreferNoSchedule` does not. `grep -w` matches whole words only.
# zh: `NoSchedule` 和 `NoExecute` 会排除节点，`PreferNoSchedule` 不会。`grep -w` 只匹配完整的单词。
grep -vwE 'NoSchedule|NoExecute' effects.txt | awk '{print $1}' > /opt/open-nodes.txt
cat /opt/open-nodes.txt
