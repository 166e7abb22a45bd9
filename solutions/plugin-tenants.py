# en: Looking afresh each time covers later tenants too. Pods with no tenant neither repel nor are repelled.
# zh: 每次都现查节点上的 Pod，规则对以后才来的客户也就同样有效。不属于任何客户的 Pod 既不排斥别人，也不被排斥。
from k8slab import Plugin, Rejection


class OneTenant(Plugin):
    def filter(self, pod, node):
        tenant = pod.labels.get("tenant")
        strangers = [other for other in node.pods if other.labels.get("tenant") not in (None, tenant)]
        if tenant and strangers:
            return Rejection("node(s) belonged to another tenant")
        return None


# en: Without the plugin, every pod of every customer would need an anti-affinity rule of its own.
# zh: 没有这个插件的话，每个客户的每个 Pod 都得自己写一条反亲和性规则。
cluster.add_plugin(OneTenant)
