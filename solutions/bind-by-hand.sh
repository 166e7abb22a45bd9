# en: Filter first, as a scheduler would. The pod needs one core, which `node01` lacks, and `node02` has a `NoExecute` taint.
# zh: 像调度器那样先过滤。Pod 要 1 个核，`node01` 不够；`node02` 则有 `NoExecute` 污点。
kubectl describe nodes node01 node02 node03 | grep -E '^Name:|^Taints:|^  cpu '

# en: Then bind. A Binding has the pod's name, and sets its `nodeName` without replacing it.
# zh: 然后绑定。Binding 和 Pod 同名，它会填上 Pod 的 `nodeName`，Pod 还是原来那个。
kubectl create -f - <<EOF
apiVersion: v1
kind: Binding
metadata:
  name: payroll
target:
  kind: Node
  name: node03
EOF
kubectl get pod payroll -o wide
