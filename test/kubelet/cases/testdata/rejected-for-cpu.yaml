# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:40:52Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:40:52.320188Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:40:55.059661Z","status":{"phase":"Failed","message":"Pod was rejected: Node didn't have enough resource: cpu, requested: 64000, used: 300, capacity: 1000","reason":"OutOfcpu"}}
