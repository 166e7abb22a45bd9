# en: The template names a node, so no pod ever reaches the scheduler.
# zh: 模板里写死了节点，所以这些 Pod 从来没经过调度器。
kubectl get deployment gateway -o jsonpath='{.spec.template.spec.nodeName}{"\n"}'

# en: Remove the field. The rollout makes new pods, and the scheduler places them.
# zh: 删掉这个字段。滚动更新会创建新的 Pod，交给调度器安排。
kubectl patch deployment gateway --type=json -p '[{"op":"remove","path":"/spec/template/spec/nodeName"}]'
kubectl get pods -o wide
