# Recorded by "make test-kubelet RECORD=1".
created: "2026-12-29T14:45:20Z"
spec: {"containers":[{"name":"spark"}]}
versions:
- {"seen":"2026-12-29T14:45:20.554398Z","status":{"phase":"Pending"}}
- {"seen":"2026-12-29T14:45:22.155994Z","status":{"phase":"Pending","conditions":[{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:45:21Z","reason":"ContainersNotReady","message":"containers with unready status: [spark]"}],"containerStatuses":[{"name":"spark","state":{"waiting":{"reason":"ContainerCreating"}},"ready":false,"restartCount":0}]}}
- {"seen":"2026-12-29T14:45:42.225794Z","status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-12-29T14:45:42Z"}],"containerStatuses":[{"name":"spark","state":{"running":{"startedAt":"2026-12-29T14:45:40Z"}},"ready":true,"restartCount":0}]}}
- {"seen":"2026-12-29T14:45:47.987530Z","status":{"phase":"Failed","conditions":[{"type":"DisruptionTarget","status":"True","lastTransitionTime":"2026-12-29T14:45:47Z","reason":"TerminationByKubelet","message":"Pod was preempted by Kubelet to accommodate a critical pod."},{"type":"Ready","status":"False","lastTransitionTime":"2026-12-29T14:45:47Z","reason":"PodFailed"}],"message":"Preempted in order to admit critical pod","reason":"Preempting","containerStatuses":[{"name":"spark","state":{"terminated":{"exitCode":143,"reason":"Error","startedAt":"2026-12-29T14:45:40Z","finishedAt":"2026-12-29T14:45:44Z"}},"ready":false,"restartCount":0}]}}
