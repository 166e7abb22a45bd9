# en: Ask the kubelet's configuration which folder it watches.
# zh: 先从 kubelet 的配置里查出它监视的是哪个目录。
ssh node02 grep staticPodPath /var/lib/kubelet/config.yaml

# en: The file is all it takes. What kubectl then lists, as `status-node02`, is the mirror pod.
# zh: 把文件放进去就行了。之后 kubectl 列出的 `status-node02` 是它的镜像 Pod。
kubectl run status --image=nginx:1.27 --dry-run=client -o yaml > status.yaml
scp status.yaml node02:/etc/kubernetes/manifests/
kubectl get pods -o wide
