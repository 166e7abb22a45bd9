# en: The node is NotReady because its kubelet has stopped reporting. The taints only follow from that.
# zh: 节点 NotReady，是因为 kubelet 不再上报状态。污点只是由此而来的结果。
kubectl get nodes
kubectl describe node node02 | grep -m 1 'Kubelet stopped'

# en: Start it. The taints go by themselves, and the scheduler tries the pod again.
# zh: 把它启动起来。污点会自动消失，调度器也会重试那个 Pod。
ssh node02 systemctl start kubelet
kubectl get pods -o wide
