# k8slab answer, format 1
# ---- step ----
kubectl taint node node03 gpu:NoSchedule
# ---- step ----
cat > patch.yaml <<EOF
spec: {template: {spec: {nodeSelector: {kubernetes.io/hostname: node03}, tolerations: [{key: gpu, operator: Exists}]}}}
EOF
# ---- step ----
kubectl patch deploy trainer -n ml --patch-file patch.yaml
# ---- step ----
kubectl delete pod/web-754f67d8d4-5cclp
