# en: Another effect is another taint. Add the soft one first, so that the node is never without either.
# zh: 效果不同就是另一个污点。先加软的，节点就不会有毫无保护的空档。
kubectl taint node node02 aging=true:PreferNoSchedule

# en: Name the effect when you remove the old one: `aging-` alone would remove both.
# zh: 删除旧污点时要写明效果，只写 `aging-` 会把两个都删掉。
kubectl taint node node02 aging:NoSchedule-
kubectl describe node node02 | grep -A 1 Taints
