# en: Its owner is the node, so it is a static pod. This kubelet watches an unusual folder.
# zh: 它的属主是节点，说明是静态 Pod。这个 kubelet 监视的不是常见的目录。
kubectl describe pod demo-node01 | grep 'Controlled By'
ssh node01 grep staticPodPath /var/lib/kubelet/config.yaml

# en: A file's name need not match its pod's, so search the contents. Move it right out: a `.bak` in the same folder is still read.
# zh: 文件名不一定和 Pod 同名，所以按内容找。一定要移出目录：改名成 `.bak` 留在原处，照样会被读取。
ssh node01 'grep "name: demo" /etc/kubernetes/local/*'
ssh node01 mv /etc/kubernetes/local/20-extra.yaml /tmp/
kubectl get pods
