# en: No controller will replace `notebook`, so save it. Drop `nodeName`, or it would return to `node01` despite the cordon.
# zh: `notebook` 没有控制器替它重建，所以先存下来。要去掉 `nodeName`，否则它会无视 cordon 回到 `node01`。
kubectl get pod notebook -o yaml | grep -v 'nodeName: node01' > notebook.yaml

# en: Each flag accepts one consequence: DaemonSet pods stay, `emptyDir` data is lost, and bare pods are deleted.
# zh: 每个参数都是在接受一种后果：DaemonSet 的 Pod 留下，`emptyDir` 的数据丢掉，裸 Pod 删除。
kubectl drain node01 --ignore-daemonsets --delete-emptydir-data --force
kubectl apply -f notebook.yaml
kubectl get pods -o wide
