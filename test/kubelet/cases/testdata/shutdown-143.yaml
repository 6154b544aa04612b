# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T15:18:54Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T15:18:54.342057Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T15:18:56.399913Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T15:18:54Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T15:19:41.773482Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T15:19:40Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T15:19:39Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T15:20:49.041512Z","status":{"phase":"Failed","conditions":[{"type":"DisruptionTarget","status":"True","lastTransitionTime":"2026-12-29T15:20:48Z","reason":"TerminationByKubelet","message":"Pod was terminated in response to imminent node shutdown."},{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T15:20:47Z","reason":"PodFailed"}],"message":"Pod was terminated in response to imminent node shutdown.","reason":"Terminated","containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":143,"reason":"Error","startedAt":"2026-12-29T15:19:39Z","finishedAt":"2026-12-29T15:20:17Z"}},"ready":false,"restartCount":0}]}}
