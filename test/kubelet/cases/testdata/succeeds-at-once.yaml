# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:35:44Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:35:44.439508Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:35:46.584767Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:35:45Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:37:05.544335Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:37:04Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:37:02Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:37:12.615289Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:37:11Z","reason":"PodCompleted"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"2026-12-29T14:37:02Z","finishedAt":"2026-12-29T14:37:03Z"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:37:43.475132Z","status":{"phase":"Succeeded","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:37:11Z","reason":"PodCompleted"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"2026-12-29T14:37:02Z","finishedAt":"2026-12-29T14:37:03Z"}},"ready":false,"restartCount":0}]}}
