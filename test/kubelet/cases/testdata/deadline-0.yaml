# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:33:53Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:33:53.534523Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:33:58.852284Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:33:55Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:35:22.580544Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:35:21Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:35:17Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:35:31.848092Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:35:30Z","reason":"PodFailed"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:35:17Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:36:11.555377Z","status":{"phase":"Failed","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:35:30Z","reason":"PodFailed"}],"message":"Pod was active on the node longer than the specified deadline","reason":"DeadlineExceeded","containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"2026-12-29T14:35:17Z","finishedAt":"2026-12-29T14:35:38Z"}},"ready":false,"restartCount":0}]}}
