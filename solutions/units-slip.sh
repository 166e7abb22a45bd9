# en: Both resources are short, because the pods ask for 250 cores and 256 gibibytes.
# zh: 两种资源都不够，因为 Pod 要的是 250 个核和 256 GiB 内存。
kubectl describe deployment mailer | grep -A 2 Requests

# en: `250m` is 250 thousandths of a core, and `Mi` is mebibytes.
# zh: `250m` 是千分之 250 个核，`Mi` 才是 MiB。
kubectl set resources deployment mailer --requests=cpu=250m,memory=256Mi
kubectl get pods
