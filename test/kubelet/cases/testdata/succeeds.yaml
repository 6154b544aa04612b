# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:36:16Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:36:16.393252Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:36:18.089452Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:36:17Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:39:14.825144Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:39:06Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:38:54Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:39:43.333301Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:39:43Z","reason":"PodCompleted"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"2026-12-29T14:38:54Z","finishedAt":"2026-12-29T14:39:34Z"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:39:58.762582Z","status":{"phase":"Succeeded","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:39:43Z","reason":"PodCompleted"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"2026-12-29T14:38:54Z","finishedAt":"2026-12-29T14:39:34Z"}},"ready":false,"restartCount":0}]}}
