# en: The filter compares requests with what is allocatable. Limits and real usage play no part.
# zh: 过滤时只拿请求和可分配量比较，限制和实际用量都不参与。
kubectl describe nodes | grep -E '^Name:|^  (cpu|memory) '

# en: `node01` has one core left and `node03` has `1Gi`. `node02` is full only by its limits, and the six pods on `node04` request nothing.
# zh: `node01` 只剩 1 核，`node03` 只剩 `1Gi`。`node02` 只是限制占满了，`node04` 上的六个 Pod 则什么都没请求。
printf 'node02\nnode04\n' > /opt/room.txt
