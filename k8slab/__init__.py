"""A Kubernetes scheduling lab in a notebook."""
