# en: With `Immediate`, the claim took the smallest disk that fits, with no thought for the pod.
# zh: 在 `Immediate` 模式下，PVC 直接挑了够用的盘里最小的那块，完全不考虑 Pod。
kubectl get storageclass,pv,pvc

# en: Neither can be edited, so start again. The pod goes first, since a claim in use is protected.
# zh: 两样都不能改，只能重来。使用中的 PVC 受保护，所以先删 Pod。
kubectl delete pod trainer
kubectl delete pvc scratch
kubectl delete storageclass local

# en: Now the scheduler chooses node and disk together. `disk-node01` stays `Released` until an administrator frees it.
# zh: 现在由调度器同时选节点和盘。`disk-node01` 会保持 `Released`，直到管理员回收它。
sed -i 's/Immediate/WaitForFirstConsumer/' trainer.yaml
kubectl apply -f trainer.yaml
kubectl get pods,pvc -o wide
