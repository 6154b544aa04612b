# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T15:20:15Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T15:20:15.403818Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T15:20:19.087328Z","status":{"phase":"Failed","message":"Pod was rejected: Pod was rejected as the node is shutting down.","reason":"NodeShutdown"}}
