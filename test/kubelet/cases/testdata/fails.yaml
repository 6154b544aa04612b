# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:41:04Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:41:04.788869Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:41:06.481549Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:41:05Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:41:44.469291Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:41:44Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:41:41Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:41:55.304611Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:41:55Z","reason":"PodFailed"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":1,"reason":"Error","startedAt":"2026-12-29T14:41:41Z","finishedAt":"2026-12-29T14:41:49Z"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:42:07.305442Z","status":{"phase":"Failed","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:41:55Z","reason":"PodFailed"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":1,"reason":"Error","startedAt":"2026-12-29T14:41:41Z","finishedAt":"2026-12-29T14:41:49Z"}},"ready":false,"restartCount":0}]}}
