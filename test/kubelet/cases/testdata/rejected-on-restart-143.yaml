# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:46:03Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:46:03.020092Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:46:03.475245Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:46:03Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:46:25.709204Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:46:25Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:46:24Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:46:37.230768Z","status":{"phase":"Running"}}
- {"seen":"2026-12-29T14:46:48.419378Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:46:48Z","reason":"PodFailed"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":143,"reason":"Error","startedAt":"2026-12-29T14:46:24Z","finishedAt":"2026-12-29T14:46:35Z"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:46:51.687033Z","status":{"phase":"Failed","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:46:48Z","reason":"PodFailed"}],"message":"Pod was rejected: Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector","reason":"NodeAffinity","containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":143,"reason":"Error","startedAt":"2026-12-29T14:46:24Z","finishedAt":"2026-12-29T14:46:35Z"}},"ready":false,"restartCount":0}]}}
