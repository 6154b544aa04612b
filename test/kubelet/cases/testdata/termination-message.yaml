# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:33:52Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:33:52.738745Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:33:55.509296Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:33:53Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:35:25.962558Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:35:25Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:35:18Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:35:49.467827Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:35:47Z","reason":"PodFailed"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":1,"reason":"Error","message":"the table is missing","startedAt":"2026-12-29T14:35:18Z","finishedAt":"2026-12-29T14:35:33Z"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:36:15.094814Z","status":{"phase":"Failed","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:35:47Z","reason":"PodFailed"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":1,"reason":"Error","message":"the table is missing","startedAt":"2026-12-29T14:35:18Z","finishedAt":"2026-12-29T14:35:33Z"}},"ready":false,"restartCount":0}]}}
