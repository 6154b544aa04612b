# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:30:28Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:30:28.713778Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:30:31.823905Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:30:29Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:31:27.268976Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:31:26Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:31:24Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:31:44.860366Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:31:44Z","reason":"PodFailed"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":137,"reason":"OOMKilled","startedAt":"2026-12-29T14:31:24Z","finishedAt":"2026-12-29T14:31:40Z"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:31:56.558917Z","status":{"phase":"Failed","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:31:44Z","reason":"PodFailed"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":137,"reason":"OOMKilled","startedAt":"2026-12-29T14:31:24Z","finishedAt":"2026-12-29T14:31:40Z"}},"ready":false,"restartCount":0}]}}
