"""The kinds of object that k8slab stores."""

from typing import NamedTuple


class Kind(NamedTuple):
    name: str
    api_version: str
    plural: str
    short: tuple[str, ...] = ()
    namespaced: bool = True

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def singular(self) -> str:
        """As kubectl names it in `deployment.apps/web created`."""
        return f"{self.name.lower()}.{self.group}".rstrip(".")

    @property
    def resource(self) -> str:
        """As the API server names it in `deployments.apps "web" not found`."""
        return f"{self.plural}.{self.group}".rstrip(".")


KINDS = {
    kind.name: kind
    for kind in (
        Kind("Binding", "v1", "bindings"),
        Kind("ConfigMap", "v1", "configmaps", ("cm",)),
        Kind("Event", "v1", "events", ("ev",)),
        Kind("LimitRange", "v1", "limitranges", ("limits",)),
        Kind("Namespace", "v1", "namespaces", ("ns",), namespaced=False),
        Kind("Node", "v1", "nodes", ("no",), namespaced=False),
        Kind("PersistentVolumeClaim", "v1", "persistentvolumeclaims", ("pvc",)),
        Kind("PersistentVolume", "v1", "persistentvolumes", ("pv",), namespaced=False),
        Kind("Pod", "v1", "pods", ("po",)),
        Kind("ReplicationController", "v1", "replicationcontrollers", ("rc",)),
        Kind("ResourceQuota", "v1", "resourcequotas", ("quota",)),
        Kind("Secret", "v1", "secrets"),
        Kind("ServiceAccount", "v1", "serviceaccounts", ("sa",)),
        Kind("Service", "v1", "services", ("svc",)),
        Kind("ControllerRevision", "apps/v1", "controllerrevisions"),
        Kind("DaemonSet", "apps/v1", "daemonsets", ("ds",)),
        Kind("Deployment", "apps/v1", "deployments", ("deploy",)),
        Kind("ReplicaSet", "apps/v1", "replicasets", ("rs",)),
        Kind("StatefulSet", "apps/v1", "statefulsets", ("sts",)),
        Kind("HorizontalPodAutoscaler", "autoscaling/v2", "horizontalpodautoscalers", ("hpa",)),
        Kind("CronJob", "batch/v1", "cronjobs", ("cj",)),
        Kind("Job", "batch/v1", "jobs"),
        Kind("Ingress", "networking.k8s.io/v1", "ingresses", ("ing",)),
        Kind("NetworkPolicy", "networking.k8s.io/v1", "networkpolicies", ("netpol",)),
        Kind("RuntimeClass", "node.k8s.io/v1", "runtimeclasses", namespaced=False),
        Kind("PodDisruptionBudget", "policy/v1", "poddisruptionbudgets", ("pdb",)),
        Kind("ClusterRoleBinding", "rbac.authorization.k8s.io/v1", "clusterrolebindings", namespaced=False),
        Kind("ClusterRole", "rbac.authorization.k8s.io/v1", "clusterroles", namespaced=False),
        Kind("RoleBinding", "rbac.authorization.k8s.io/v1", "rolebindings"),
        Kind("Role", "rbac.authorization.k8s.io/v1", "roles"),
        Kind("PriorityClass", "scheduling.k8s.io/v1", "priorityclasses", ("pc",), namespaced=False),
        Kind("CSINode", "storage.k8s.io/v1", "csinodes", namespaced=False),
        Kind("StorageClass", "storage.k8s.io/v1", "storageclasses", ("sc",), namespaced=False),
    )
}
