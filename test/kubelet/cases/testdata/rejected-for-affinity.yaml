# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:40:59Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:40:59.594955Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:41:00.051114Z","status":{"phase":"Failed","message":"Pod was rejected: Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector","reason":"NodeAffinity"}}
