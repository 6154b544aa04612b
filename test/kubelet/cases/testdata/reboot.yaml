# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:47:00Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:47:00.545467Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:47:00.815739Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:47:00Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:47:12.651269Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:47:12Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:47:11Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:47:37.614907Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:47:37Z","reason":"PodFailed"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":255,"reason":"Unknown","startedAt":"2026-12-29T14:47:11Z","finishedAt":"2026-12-29T14:47:24Z"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:47:43.212005Z","status":{"phase":"Failed","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:47:37Z","reason":"PodFailed"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":255,"reason":"Unknown","startedAt":"2026-12-29T14:47:11Z","finishedAt":"2026-12-29T14:47:24Z"}},"ready":false,"restartCount":0}]}}
