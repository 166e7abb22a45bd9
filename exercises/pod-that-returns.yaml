format: 1
lesson: 15
kind: repair
level: 3
weight: 7
title:
  en: The pod that will not die
  zh: 删不掉的 Pod
story:
  en: >-
    A contractor left the pod `demo-node01` behind. It comes back whenever it is deleted, though there is no
    Deployment, DaemonSet or Job.
  zh: 外包人员留下了一个 Pod `demo-node01`。集群里并没有对应的 Deployment、DaemonSet 或 Job，可它每次删掉都会回来。
setup: |
  ssh node01 mkdir -p /etc/kubernetes/local
  kubectl run demo --image=nginx:1.27 --dry-run=client -o yaml | ssh node01 'cat > /etc/kubernetes/local/20-extra.yaml'
  kubectl run ntp --image=nginx:1.27 --dry-run=client -o yaml | ssh node01 'cat > /etc/kubernetes/local/10-base.yaml'
  ssh node01 "sed -i 's#/etc/kubernetes/manifests#/etc/kubernetes/local#' /var/lib/kubelet/config.yaml"
  ssh node01 systemctl restart kubelet
requirements:
  - id: gone
    en: "`demo-node01` is gone, and stays gone when the kubelet restarts."
    zh: "`demo-node01` 已经消失，kubelet 重启之后也不会再出现。"
    checks:
      - suppose:
          en: Suppose that the kubelet on `node01` restarts.
          zh: 假设 `node01` 的 kubelet 重启了。
        after: |
          ssh node01 systemctl restart kubelet
          sleep 60
        then:
          - {objects: pod/demo-node01, count: 0}
  - id: ntp
    keep: true
    en: "`ntp-node01` keeps running, before and after such a restart."
    zh: "`ntp-node01` 继续运行，kubelet 重启前后都不受影响。"
    checks:
      - {pods: pod/ntp-node01, running: all}
      - suppose:
          en: Suppose that the kubelet on `node01` restarts.
          zh: 假设 `node01` 的 kubelet 重启了。
        after: |
          ssh node01 systemctl restart kubelet
          sleep 60
        then:
          - {pods: pod/ntp-node01, running: all}
hints:
  - en: See `Controlled By` in `kubectl describe pod demo-node01`.
    zh: 看看 `kubectl describe pod demo-node01` 里的 `Controlled By`。
  - en: It is a static pod, and its folder need not be the usual one. The kubelet's configuration knows.
    zh: 这是个静态 Pod，它的目录未必是常见的那个，kubelet 的配置里有答案。
  - en: >-
      On `node01`, find `staticPodPath` in `/var/lib/kubelet/config.yaml`, and move the file that defines `demo` out
      of that folder.
    zh: 在 `node01` 上查 `/var/lib/kubelet/config.yaml` 里的 `staticPodPath`，把定义 `demo` 的那个文件移出该目录。
wrong:
  - fails: gone  # deletes only the mirror
    answer: kubectl delete pod demo-node01 --force --grace-period=0
  - fails: gone  # the kubelet reads a file whatever its extension
    answer: ssh node01 mv /etc/kubernetes/local/20-extra.yaml /etc/kubernetes/local/20-extra.yaml.bak
  - fails: ntp
    answer: ssh node01 rm /etc/kubernetes/local/10-base.yaml /etc/kubernetes/local/20-extra.yaml
  - fails: ntp
    answer: ssh node01 systemctl stop kubelet
also_right:
  - ssh node01 rm /etc/kubernetes/local/20-extra.yaml
