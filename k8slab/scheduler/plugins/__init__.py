"""One file a plugin, under the names that kube-scheduler uses."""
