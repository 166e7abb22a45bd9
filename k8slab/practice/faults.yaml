# What a drill can break. `pod` is merged into the healthy pod spec, and mended by putting those fields back.
# `cause` runs before the Deployment is created, and `mend` undoes it. $fast stands for the nodes labelled disk=ssd.
cordon:
  cause: kubectl cordon $fast
  mend: kubectl uncordon $fast
  why: [The fast nodes were left cordoned., 快盘节点被 cordon 之后没有恢复。]
leftover-taint:
  cause: kubectl taint node $fast upgrade=running:NoSchedule
  mend: kubectl taint node $fast upgrade-
  why: [An `upgrade` taint was left on the fast nodes., 快盘节点上遗留了 `upgrade` 污点。]
kubelet:
  cause: for n in $fast; do ssh $n systemctl stop kubelet; done; sleep 60
  mend: for n in $fast; do ssh $n systemctl start kubelet; done
  why: [The fast nodes are NotReady because their kubelets are stopped., 快盘节点的 kubelet 停了，所以节点是 NotReady。]
scheduler-down:
  cause: ssh controlplane mv /etc/kubernetes/manifests/kube-scheduler.yaml /etc/kubernetes/
  mend: ssh controlplane mv /etc/kubernetes/kube-scheduler.yaml /etc/kubernetes/manifests/
  why: [The scheduler's static pod was moved out of its folder., 调度器的静态 Pod 清单被移出了目录。]
hog:
  cause: |
    for n in $fast; do kubectl run load-test-$n --image=busybox --overrides='{"spec":{"nodeName":"'$n'","containers":
    [{"name":"load","image":"busybox","resources":{"requests":{"cpu":"1900m"}}}]}}' --labels=app=load-test; done
  mend: kubectl delete pods -l app=load-test
  why: [A forgotten load test has requested nearly all the CPU., 被遗忘的压测 Pod 请求了几乎全部的 CPU。]
quota:
  cause: kubectl create quota small -n $namespace --hard=pods=1
  mend: kubectl delete quota small -n $namespace; sleep 300
  why: [A quota stops the pods from being created at all., 配额让这些 Pod 根本创建不出来。]
no-toleration:
  cause: kubectl taint node $fast dedicated=$name:NoSchedule
  fixed: &tolerant {tolerations: [{key: dedicated, value: $name, effect: NoSchedule}]}
  why: [The fast nodes are dedicated and the pods have no toleration., 快盘节点是专用的，而 Pod 没有对应的容忍度。]
toleration-value:
  cause: kubectl taint node $fast dedicated=$name:NoSchedule
  pod: {tolerations: [{key: dedicated, value: "true", effect: NoSchedule}]}
  fixed: *tolerant
  why: [The toleration's value differs from the taint's., 容忍度的值和污点的不一样。]
toleration-effect:
  cause: kubectl taint node $fast dedicated=$name:NoSchedule
  pod: {tolerations: [{key: dedicated, value: $name, effect: NoExecute}]}
  fixed: *tolerant
  why: [A toleration for NoExecute does not cover NoSchedule., 容忍 NoExecute 并不等于容忍 NoSchedule。]
selector-case:
  pod: {nodeSelector: {disk: SSD}}
  why: [Label values are case-sensitive., 标签的值区分大小写。]
node-affinity:
  pod: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
    {matchExpressions: [{key: disk, operator: NotIn, values: [ssd]}]}]}}}}
  why: [The node affinity contradicts the selector., 节点亲和性和选择器互相矛盾。]
pod-affinity:
  pod: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
    {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: old-cache}}}]}}}
  why: [The pods insist on a neighbour that does not exist., Pod 要求和一个不存在的 Pod 做邻居。]
anti-affinity:
  pod: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
    {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: $name}}}]}}}
  why: [Anti-affinity allows one replica a node and there are too few nodes., 反亲和性要求每个节点只放一个副本，节点不够用。]
spread:
  pod: {topologySpreadConstraints: [
    {maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: $name}}}]}
  why: [No node has the label that the pods spread over., 拓扑分布约束用到的标签，哪个节点都没有。]
cpu:
  pod: {containers: [{name: app, image: nginx, resources: {requests: {cpu: "200"}}}]}
  why: [The request is for 200 CPUs rather than 200m., CPU 请求写成了 200 核，而不是 200m。]
memory:
  pod: {containers: [{name: app, image: nginx, resources: {requests: {cpu: 200m, memory: 64Gi}}}]}
  why: [No node has that much memory., 没有哪个节点有这么多内存。]
host-port:
  pod: {containers: [{name: app, image: nginx, resources: {requests: {cpu: 200m}}, ports: [{containerPort: 80, hostPort: 80}]}]}
  why: [A host port can be taken only once on each node., 同一个主机端口在每个节点上只能占用一次。]
scheduler-name:
  pod: {schedulerName: batch-scheduler}
  why: [No scheduler answers to that name., 没有叫这个名字的调度器。]
gate:
  pod: {schedulingGates: [{name: example.com/approval}]}
  why: [A scheduling gate keeps the pods out of the queue., 调度门控让 Pod 进不了调度队列。]
priority-class:
  pod: {priorityClassName: urgent}
  why: [The PriorityClass does not exist so the pods are refused., 这个 PriorityClass 不存在，Pod 被拒绝创建。]
