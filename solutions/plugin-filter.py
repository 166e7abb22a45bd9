# en: A filter sees one pod and one node. `get` copes with a missing label, and `None` lets the pod pass.
# zh: 过滤函数每次看一个 Pod 和一个节点。用 `get` 就不怕标签不存在，返回 `None` 表示放行。
from k8slab import Plugin, Rejection


class NoStateOnSpot(Plugin):
    def filter(self, pod, node):
        if pod.labels.get("stateful") == "true" and node.labels.get("billing") == "spot":
            return Rejection("node(s) were spot nodes")
        return None


# en: The plugin joins the built-in ones, and a node has to pass them all.
# zh: 这个插件和内置插件一起工作，节点必须全部通过才行。
cluster.add_plugin(NoStateOnSpot)
