format: 1
lesson: 2
kind: build
level: 1
weight: 4
title:
  en: A test pod on a closed node
  zh: 在停用的节点上跑测试
story:
  en: "`node02` is cordoned after a disk swap. Before it goes back into service, you want to try one pod on it."
  zh: "`node02` 刚换过硬盘，还处于 cordon 状态。重新投入使用之前，你想先在上面跑一个 Pod 试试。"
setup: |
  kubectl cordon node02
requirements:
  - id: there
    en: >-
      A pod `disk-check`, with the image `nginx:1.27`, runs on `node02`. Made again from the same spec, it would run
      there again, though the node is still cordoned.
    zh: Pod `disk-check` 使用镜像 `nginx:1.27`，运行在 `node02` 上。即使节点仍处于 cordon 状态，按同样的 spec 重建后它也还能在那里运行。
    checks:
      - {pods: pod/disk-check, running: all, only_on: node/node02, field: ".spec.containers[0].image", value: "nginx:1.27"}
      - reschedule: pod/disk-check
        then:
          - {pods: pod/disk-check, running: all, only_on: node/node02}
  - id: nodes
    keep: true
    en: "Leave the nodes as they are: `node02` stays cordoned."
    zh: 不要改动节点，`node02` 要保持 cordon。
    checks:
      - {objects: nodes, unchanged: true}
hints:
  - en: A cordon is a message to the scheduler. Does every pod go through the scheduler?
    zh: cordon 是说给调度器听的。可是每个 Pod 都得经过调度器吗？
  - en: A `nodeSelector` is read by the scheduler. Another field skips it altogether.
    zh: "`nodeSelector` 由调度器处理，还有一个字段能完全绕过调度器。"
  - en: "Write the manifest with `kubectl run --dry-run=client -o yaml`, and add `nodeName: node02` under `spec`."
    zh: "用 `kubectl run --dry-run=client -o yaml` 生成清单，在 `spec` 下加上 `nodeName: node02`。"
wrong:
  - fails: there  # a selector still goes through the scheduler
    answer: kubectl run disk-check --image=nginx:1.27 --overrides='{"spec":{"nodeSelector":{"kubernetes.io/hostname":"node02"}}}'
  - fails: there
    answer: |
      kubectl uncordon node02
      kubectl run disk-check --image=nginx:1.27 --overrides='{"spec":{"nodeSelector":{"kubernetes.io/hostname":"node02"}}}'
      kubectl cordon node02
  - fails: nodes
    after_solution: true
    answer: kubectl uncordon node02
also_right:
  - kubectl run disk-check --image=nginx:1.27 --overrides='{"spec":{"nodeSelector":{"kubernetes.io/hostname":"node02"},"tolerations":[{"key":"node.kubernetes.io/unschedulable","operator":"Exists"}]}}'
