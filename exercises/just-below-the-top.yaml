format: 1
lesson: 12
kind: build
level: 2
weight: 7
title:
  en: Second in line
  zh: 排在第二位
story:
  en: >-
    The Deployment `orders` in the namespace `shop` is to outrank everything that the teams run, except for the most
    important class that they have already defined.
  zh: 命名空间 `shop` 里的 Deployment `orders` 需要比各团队的其他业务都优先，只排在他们已经定义的最高优先级类之后。
setup: |
  kubectl create priorityclass batch --value=900
  kubectl create priorityclass critical --value=80000
  kubectl create priorityclass payments --value=250000
  kubectl create priorityclass standard --value=5000
  kubectl create namespace shop
  kubectl create deployment orders -n shop --image=nginx:1.27 --replicas=2
requirements:
  - id: class
    en: A PriorityClass `orders-high` has a value one less than the highest existing class that is not built in.
    zh: 优先级类 `orders-high` 的值，比现有的非内置优先级类中最高的那个小一。
    checks:
      - {objects: priorityclass/orders-high, field: .value, value: 249999}
  - id: used
    en: Both replicas of `orders` run with that class.
    zh: "`orders` 的两个副本都使用这个优先级类运行。"
    checks:
      - {pods: deploy/orders -n shop, count: 2, running: all, field: .spec.priorityClassName, value: orders-high}
      - {pods: deploy/orders -n shop, field: .spec.priority, value: 249999}
  - id: others
    keep: true
    en: The existing classes stay as they are, and a pod that names no class still gets priority 0. Change no image.
    zh: 现有的优先级类保持不变；没有指定优先级类的 Pod，优先级仍然是 0。不要更换镜像。
    checks:
      - {objects: priorityclasses batch critical payments standard, unchanged: true}
      - suppose:
          en: Suppose that someone runs a plain pod.
          zh: 假设有人运行了一个普通的 Pod。
        after: kubectl run probe-plain --image=nginx:1.27
        then:
          - {pods: pod/probe-plain, field: .spec.priority, value: 0}
      - {objects: deploy/orders -n shop, unchanged: [".spec.template.spec.containers[*].image"]}
hints:
  - en: List the classes by value. Those whose names start with `system-` are built in.
    zh: 把优先级类按值排个序。名字以 `system-` 开头的是内置的。
  - en: "`kubectl create priorityclass` makes one. A pod's priority is fixed when the pod is created."
    zh: 用 `kubectl create priorityclass` 创建。Pod 的优先级在创建时就定下来了。
  - en: Create it with `--value=249999`, then set `priorityClassName` in the Deployment's pod template.
    zh: 创建时写 `--value=249999`，再在 Deployment 的 Pod 模板里设置 `priorityClassName`。
wrong:
  - fails: class  # goes by the name
    answer: kubectl create priorityclass orders-high --value=79999
  - fails: used
    answer: kubectl create priorityclass orders-high --value=249999
  - fails: others
    answer: |
      kubectl create priorityclass orders-high --value=249999 --global-default
      kubectl rollout restart deploy orders -n shop
also_right:
  - |
    top=$(kubectl get pc --no-headers --sort-by=.value | grep -v ^system- | tail -1 | awk '{print $2}')
    kubectl create pc orders-high --value=$((top - 1))
    kubectl patch deploy orders -n shop --type=merge -p '{"spec":{"template":{"spec":{"priorityClassName":"orders-high"}}}}'
