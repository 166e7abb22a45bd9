# en: The value puts the pod at the head of the queue, and `Never` stops it from evicting anyone.
# zh: 数值让 Pod 排到队首，`Never` 让它不去驱逐任何人。
kubectl create priorityclass rush --value=2000 --preemption-policy=Never

# en: A pod's class cannot be changed later, so add it to the file first.
# zh: Pod 创建之后就不能再改优先级类，所以先写进文件。
sed -i 's/^spec:/spec:\n  priorityClassName: rush/' urgent.yaml
kubectl apply -f urgent.yaml
kubectl get pods
