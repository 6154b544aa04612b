# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T15:16:46Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T15:16:46.674806Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T15:16:50.208801Z","status":{"phase":"Failed","message":"Pod was rejected: The node had condition: [DiskPressure]. ","reason":"Evicted"}}
