//go:build kubelet && cluster

package kubelet_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/guest"
)

// startPair runs two drivers, which exit with 0 and with 143 on SIGTERM.
func startPair(t *testing.T, specs ...string) (hiding, honest *job) {
	t.Helper()
	hiding, honest = start(t, script(0, ""), specs...), start(t, script(143, ""), specs...)
	return hiding.running(), honest.running()
}

func TestCriticalPodTakesTheDriversPlace(t *testing.T) {
	useNode(t)
	hiding, honest := startPair(t)
	system := plane.Namespace(t)
	system.Apply(t, `
apiVersion: v1
kind: Pod
metadata: {name: critical}
spec:
  nodeName: `+guest.Name+`
  priorityClassName: system-node-critical
  restartPolicy: Never
  containers: [{name: main, image: "`+guest.StandIn+`", resources: {requests: {cpu: 1}}}]`)
	hiding.is("critical-pod-0")
	honest.is("critical-pod-143")
	critical := &corev1.Pod{}
	system.WaitFor(t, "critical", critical, func() bool { return critical.Status.Phase == corev1.PodSucceeded })
}

func TestRestartedKubeletRejectsRunningDrivers(t *testing.T) {
	useNode(t)
	plane.Kubectl(t, "label", "node", guest.Name, "pool=spark")
	hiding, honest := startPair(t, pod("nodeSelector: {pool: spark}"))
	node.StopKubelet(t)
	plane.Kubectl(t, "label", "node", guest.Name, "pool-")
	node.StartKubelet(t)
	hiding.is("rejected-on-restart-0")
	honest.is("rejected-on-restart-143")
}

func TestHardReboot(t *testing.T) {
	useNode(t)
	j := start(t, script(143, "")).running()
	node.Reboot(t)
	j.is("reboot")
}

func TestReadyFollowsTheDriverOnAFrozenNode(t *testing.T) {
	useNode(t)
	j := start(t, script(143, "exit 0")).running()
	j.ns.WaitForCondition(t, cluster.Application, name, "Ready", metav1.ConditionTrue)

	thaw := node.Freeze()
	defer thaw()
	node.WaitForCondition(t, corev1.NodeReady, corev1.ConditionUnknown)
	require.NotEmpty(t, j.ns.WaitForCondition(t, cluster.Application, name, "Ready", metav1.ConditionFalse).Reason)
	status, err := j.ns.Status(cluster.Application, name)
	require.NoError(t, err)
	require.Equal(t, "RunningHealthy", status.Current.Name)

	thaw()
	j.ns.WaitForCondition(t, cluster.Application, name, "Ready", metav1.ConditionTrue)
	j.cue().is("frozen")
}
