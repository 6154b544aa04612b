//go:build cluster

package processnode_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

var plane *cluster.Cluster

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = cluster.Start(t, cluster.Options{Pods: cluster.RealPods, WithoutSparkCRDs: true})
	})
}

func start(t *testing.T, spec string) *cluster.Namespace {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Apply(t, "apiVersion: v1\nkind: Pod\nmetadata: {name: one, labels: {app: one}}\nspec:"+spec)
	return ns
}

func await(t *testing.T, ns *cluster.Namespace, check func(corev1.PodStatus) bool) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{}
	ns.WaitFor(t, "one", pod, func() bool { return check(pod.Status) })
	return pod
}

func inPhase(phase corev1.PodPhase) func(corev1.PodStatus) bool {
	return func(s corev1.PodStatus) bool { return s.Phase == phase }
}

func waitingFor(reason string) func(corev1.PodStatus) bool {
	return func(s corev1.PodStatus) bool {
		if len(s.ContainerStatuses) == 0 {
			return false
		}
		waiting := s.ContainerStatuses[0].State.Waiting
		return waiting != nil && waiting.Reason == reason && waiting.Message != ""
	}
}

func TestPodWaitsForItsSourcesAndSeesTheirChanges(t *testing.T) {
	ns := start(t, `
  restartPolicy: Never
  volumes:
  - {name: settings, configMap: {name: settings, items: [{key: COLOUR, path: sub/colour}]}}
  - {name: secret, secret: {secretName: secret}}
  containers:
  - name: main
    image: bash
    command: [bash, -c, 'echo "$0 $BOTH $(cat /secret/word) $(id -u)"; until grep -q blue /settings/sub/colour; do sleep 0.1; done; exit 3', '$(MY_COLOUR) $$(NAME)']
    envFrom: [{prefix: MY_, configMapRef: {name: settings}}]
    env:
    - {name: NAME, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
    - {name: WORD, valueFrom: {secretKeyRef: {name: secret, key: word}}}
    - {name: BOTH, value: $(NAME)-$(WORD)}
    volumeMounts: [{name: settings, mountPath: /settings}, {name: secret, mountPath: /secret}]`)
	await(t, ns, waitingFor("ContainerCreating"))

	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {COLOUR: %s}}"
	ns.Apply(t, fmt.Sprintf(settings, "red"))
	ns.Apply(t, "{apiVersion: v1, kind: Secret, metadata: {name: secret}, stringData: {word: hush}}")
	ns.WaitForLog(t, "one", "", "red $(NAME) one-hush hush 185\n")

	ns.Apply(t, fmt.Sprintf(settings, "blue"))
	pod := await(t, ns, inPhase(corev1.PodFailed))
	require.EqualValues(t, 3, pod.Status.ContainerStatuses[0].State.Terminated.ExitCode)
}

func TestInitContainersComeFirstAndSidecarsEndLast(t *testing.T) {
	ns := start(t, `
  restartPolicy: Never
  volumes: [{name: shared, emptyDir: {}}]
  initContainers:
  - {name: first, image: bash, args: [bash, -c, 'echo first > /s/order'], volumeMounts: [{name: shared, mountPath: /s}]}
  - name: side
    image: bash
    restartPolicy: Always
    args: [bash, -c, 'trap "cat /s/order; exit 7" TERM; echo side >> /s/order; sleep 600 & wait']
    startupProbe: {exec: {command: [grep, side, /s/order]}, failureThreshold: 100}
    volumeMounts: [{name: shared, mountPath: /s}]
  containers:
  - {name: main, image: bash, args: [bash, -c, 'echo main >> /s/order'], volumeMounts: [{name: shared, mountPath: /s}]}`)
	await(t, ns, inPhase(corev1.PodSucceeded))
	require.Equal(t, "first\nside\nmain\n", ns.Kubectl(t, "logs", "one", "-c", "side", "--follow"))
}

func TestContainerIsRestartedAndItsServiceNameFollowsReadiness(t *testing.T) {
	ns := start(t, `
  volumes: [{name: kept, emptyDir: {}}]
  containers:
  - name: main
    image: bash
    args: [bash, -c, 'mkdir /kept/ran && echo crash && exit 1; touch /tmp/up; until getent hosts web; do sleep 0.1; done; sleep 600']
    readinessProbe: {exec: {command: [test, -e, /tmp/up]}}
    volumeMounts: [{name: kept, mountPath: /kept}]
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {clusterIP: None, selector: {app: one}}}`)
	pod := await(t, ns, func(s corev1.PodStatus) bool { return len(s.ContainerStatuses) > 0 && s.ContainerStatuses[0].Ready })
	require.EqualValues(t, 1, pod.Status.ContainerStatuses[0].RestartCount)
	require.Contains(t, ns.WaitForLog(t, "one", "", "web."+ns.Name+".svc"), pod.Status.PodIP)
	require.Equal(t, "crash\n", ns.Kubectl(t, "logs", "one", "--previous"))
}

func TestPodThatIgnoresTermIsKilledAfterItsGracePeriod(t *testing.T) {
	ns := start(t, `
  terminationGracePeriodSeconds: 2
  containers: [{name: main, image: bash, args: [sleep, "600"]}]`)
	pod := await(t, ns, inPhase(corev1.PodRunning))
	patch := func(finalizers string) {
		ns.Kubectl(t, "patch", "pod", "one", "--type=merge", "-p", `{"metadata":{"finalizers":`+finalizers+`}}`)
	}
	patch(`["example.com/keep"]`)
	require.NoError(t, plane.Client.Delete(context.Background(), pod))
	pod = await(t, ns, inPhase(corev1.PodFailed))
	require.EqualValues(t, 137, pod.Status.ContainerStatuses[0].State.Terminated.ExitCode)
	patch("null")
	ns.WaitUntilGone(t, "one", pod)
}

func TestGatedPodWithAGPURunsOnceTheGateIsLifted(t *testing.T) {
	ns := start(t, `
  restartPolicy: Never
  schedulingGates: [{name: example.com/gate}]
  containers: [{name: main, image: bash, args: ["true"], resources: {limits: {nvidia.com/gpu: 1}}}]`)
	pod := ns.WaitForPod(t, "one")
	require.Equal(t, corev1.PodReasonSchedulingGated, pod.Status.Conditions[0].Reason)
	lift := client.MergeFrom(pod.DeepCopy())
	pod.Spec.SchedulingGates = nil
	require.NoError(t, plane.Client.Patch(context.Background(), pod, lift))
	await(t, ns, inPhase(corev1.PodSucceeded))
}

func TestUnknownImageCannotBePulled(t *testing.T) {
	ns := start(t, `
  containers: [{name: main, image: example.com/other:1}]`)
	pod := await(t, ns, waitingFor("ErrImagePull"))
	require.Equal(t, corev1.PodPending, pod.Status.Phase)
	require.NoError(t, plane.Client.Delete(context.Background(), pod))
	ns.WaitUntilGone(t, "one", pod)
}
