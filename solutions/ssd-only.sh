# en: Select by the label and not by a node's name, so that new nodes qualify too. Changing the template replaces the pods.
# zh: 按标签选而不是按节点名选，新节点才能自动算进来。模板一改，Pod 就会被替换。
kubectl patch deployment search -p '
spec:
  template:
    spec:
      nodeSelector:
        disk: ssd'
kubectl get pods -o wide
