# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:46:02Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:46:02.679997Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:46:03.176805Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:46:02Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:46:25.524496Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:46:25Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:46:24Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:46:38.576607Z","status":{"phase":"Running"}}
- {"seen":"2026-12-29T14:46:48.248877Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:46:48Z","reason":"PodCompleted"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"2026-12-29T14:46:24Z","finishedAt":"2026-12-29T14:46:34Z"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:46:51.795967Z","status":{"phase":"Succeeded","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:46:48Z","reason":"PodCompleted"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"2026-12-29T14:46:24Z","finishedAt":"2026-12-29T14:46:34Z"}},"ready":false,"restartCount":0}]}}
