"""What acts on the cluster besides the scheduler: one file a controller, and the kubelet."""
