# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:30:28Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:30:28.849169Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:30:32.450910Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:30:29Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:31:29.149282Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:31:28Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:31:27Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:31:45.529921Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:31:45Z","reason":"PodFailed"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":137,"reason":"OOMKilled","startedAt":"2026-12-29T14:31:27Z","finishedAt":"2026-12-29T14:31:41Z"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:31:56.930497Z","status":{"phase":"Failed","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:31:45Z","reason":"PodFailed"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":137,"reason":"OOMKilled","startedAt":"2026-12-29T14:31:27Z","finishedAt":"2026-12-29T14:31:41Z"}},"ready":false,"restartCount":0}]}}
