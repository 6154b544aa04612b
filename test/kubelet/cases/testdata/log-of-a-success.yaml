# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:42:23Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:42:23.221642Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:42:24.977680Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:42:24Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:43:03.541392Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:43:03Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:43:01Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:43:11.580308Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:43:11Z","reason":"PodCompleted"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"2026-12-29T14:43:01Z","finishedAt":"2026-12-29T14:43:07Z"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:43:23.158390Z","status":{"phase":"Succeeded","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:43:11Z","reason":"PodCompleted"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"2026-12-29T14:43:01Z","finishedAt":"2026-12-29T14:43:07Z"}},"ready":false,"restartCount":0}]}}
