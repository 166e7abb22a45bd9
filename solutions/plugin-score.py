# en: Higher scores win, so turn the price round. A label is a string, and a node with no price counts as the dearest.
# zh: 得分高的胜出，所以要把价格反过来。标签的值是字符串；没标价格的节点按最贵的算。
from k8slab import Plugin


class Cheapest(Plugin):
    def score(self, pod, node):
        return 100 - int(node.labels.get("price", 100))


# en: The built-in scores put an empty node about 50 points above a half-full one. At weight 20, ten cents earn 200.
# zh: 内置插件给空节点的分数比半满的节点高 50 分左右。权重设为 20 之后，10 分钱的差价就值 200 分。
cluster.add_plugin(Cheapest, weight=20)
