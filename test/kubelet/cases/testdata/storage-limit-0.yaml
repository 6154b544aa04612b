# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:36:21Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:36:21.628301Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:36:25.733798Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:36:23Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:38:59.749487Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:38:58Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:38:51Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:40:47.649870Z","status":{"phase":"Failed","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:40:45Z","reason":"PodFailed"}],"message":"Pod ephemeral local storage usage exceeds the total limit of containers 1Mi. ","reason":"Evicted","containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"lastState":{"terminated":{"exitCode":137,"reason":"ContainerStatusUnknown","message":"The container could not be located when the pod was deleted.  The container used to be Running","startedAt":null,"finishedAt":null}},"ready":false,"restartCount":1}]}}
