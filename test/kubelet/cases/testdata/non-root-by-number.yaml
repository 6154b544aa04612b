# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:41:02Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:41:02.338129Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:41:03.167008Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:41:02Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:41:45.446370Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:41:45Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:41:41Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:41:59.751371Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:41:58Z","reason":"PodCompleted"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"2026-12-29T14:41:41Z","finishedAt":"2026-12-29T14:41:52Z"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:42:12.496508Z","status":{"phase":"Succeeded","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:41:58Z","reason":"PodCompleted"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"2026-12-29T14:41:41Z","finishedAt":"2026-12-29T14:41:52Z"}},"ready":false,"restartCount":0}]}}
