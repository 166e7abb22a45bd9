# en: The scheduler is crashing, because its manifest names a kubeconfig that does not exist.
# zh: 调度器在反复崩溃，因为清单里写的 kubeconfig 并不存在。
kubectl get pods -n kube-system -l component=kube-scheduler
ssh controlplane grep kubeconfig /etc/kubernetes/manifests/kube-scheduler.yaml
ssh controlplane ls /etc/kubernetes

# en: A static pod is repaired in its file. Once it is up, it finds the waiting pods by itself.
# zh: 静态 Pod 要到文件里去修。它起来以后，会自己处理那些等待中的 Pod。
ssh controlplane "sed -i 's#/kube-scheduler.conf#/scheduler.conf#' /etc/kubernetes/manifests/kube-scheduler.yaml"
kubectl rollout status deployment web
