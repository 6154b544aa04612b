# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:45:20Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:45:20.128568Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:45:21.734992Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:45:21Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:45:41.186365Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:45:41Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:45:40Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:45:51.149825Z","status":{"phase":"Succeeded","conditions":[{"type":"DisruptionTarget","status":"True","lastTransitionTime":"2026-12-29T14:45:51Z","reason":"TerminationByKubelet","message":"Pod was preempted by Kubelet to accommodate a critical pod."},{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:45:51Z","reason":"PodCompleted"}],"containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"2026-12-29T14:45:40Z","finishedAt":"2026-12-29T14:45:48Z"}},"ready":false,"restartCount":0}]}}
