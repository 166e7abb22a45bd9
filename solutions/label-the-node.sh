# en: The selector has two labels, and both must match.
# zh: 选择器里有两个标签，缺一不可。
kubectl describe pod scan | grep -A 1 Node-Selectors
kubectl get nodes -L site,device

# en: `site` has a value already, so it takes `--overwrite`. The scheduler tries the waiting pod again by itself.
# zh: `site` 已经有值，所以要加 `--overwrite`。之后调度器会自动重试等待中的 Pod。
kubectl label node node02 site=lab device=scanner --overwrite
kubectl get pod scan -o wide
