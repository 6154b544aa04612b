//go:build cluster

package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/kubelet/cases"
)

const driver = "driver"

type play func(t *testing.T, ns *cluster.Namespace)

func atOnce(step cluster.Step) play {
	return func(t *testing.T, ns *cluster.Namespace) { ns.Set(t, driver, step) }
}

func whileRunning(step cluster.Step) play {
	return func(t *testing.T, ns *cluster.Namespace) {
		ns.Set(t, driver, cluster.Ready)
		ns.Set(t, driver, step)
	}
}

func deleted(code int32, before cluster.Step) play {
	return func(t *testing.T, ns *cluster.Namespace) {
		ns.ExitOnSignal(code)
		require.NoError(t, plane.Client.Delete(t.Context(), ns.Set(t, driver, before)))
	}
}

func drained(code int32, before cluster.Step) play {
	return func(t *testing.T, ns *cluster.Namespace) {
		ns.ExitOnSignal(code)
		ns.Set(t, driver, before)
		ns.Drain(t, driver)
	}
}

// The cases that the kubelet reports in more than one way are left out.
var plays = map[string]play{
	"succeeds":                whileRunning(cluster.Succeed),
	"fails":                   whileRunning(cluster.Fail),
	"termination-message":     whileRunning(cluster.Steps(cluster.Fail, cluster.TerminationMessage("the table is missing"))),
	"out-of-memory":           whileRunning(cluster.ExitContainer(cases.Spark, 137, "OOMKilled")),
	"init-fails":              atOnce(cluster.InitFails(2)),
	"no-such-command":         atOnce(cluster.StartError("no such file or directory")),
	"deleted-0":               deleted(0, cluster.Ready),
	"deleted-143":             deleted(143, cluster.Ready),
	"non-root-by-name":        deleted(143, cluster.Waiting("CreateContainerConfigError", "non-numeric user")),
	"drained-0":               drained(0, cluster.Ready),
	"drained-143":             drained(143, cluster.Ready),
	"succeeds-then-drained":   drained(143, cluster.Succeed),
	"shutdown-0":              whileRunning(cluster.NodeShutdown(0)),
	"shutdown-143":            whileRunning(cluster.NodeShutdown(143)),
	"disk-pressure-0":         whileRunning(cluster.NodePressure(0)),
	"disk-pressure-143":       whileRunning(cluster.NodePressure(143)),
	"critical-pod-0":          whileRunning(cluster.CriticalPod(0)),
	"critical-pod-143":        whileRunning(cluster.CriticalPod(143)),
	"deadline-0":              whileRunning(cluster.DeadlineExceeded(0)),
	"deadline-143":            whileRunning(cluster.DeadlineExceeded(143)),
	"rejected-for-cpu":        atOnce(cluster.Rejected("OutOfcpu", "too little")),
	"rejected-for-affinity":   atOnce(cluster.Rejected("NodeAffinity", "no match")),
	"rejected-in-shutdown":    atOnce(cluster.Rejected("NodeShutdown", "shutting down")),
	"rejected-under-pressure": atOnce(cluster.Rejected("Evicted", "DiskPressure")),
	"reboot":                  whileRunning(cluster.Rebooted),
}

func TestFakeKubeletWritesWhatARealOneDid(t *testing.T) {
	for name, play := range plays {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := cases.Load(t, name)
			ns := plane.Namespace(t)
			seen := createDriver(t, ns, want.Spec)
			play(t, ns)
			cluster.Eventually(t, "the recorded ending", func() error { return seen().EndsLike(want) })
		})
	}
}

func TestLostNodeLeavesOnlyThePodNotReady(t *testing.T) {
	t.Parallel()
	want := cases.Load(t, "frozen")
	var lost cases.Version
	for _, version := range want.Versions {
		if version.Status.Phase == corev1.PodRunning && !version.Ended() && version.Condition(corev1.PodReady).Status == corev1.ConditionFalse {
			lost = version
		}
	}
	ns := plane.Namespace(t)
	createDriver(t, ns, want.Spec)
	got := cases.Version{Status: ns.Set(t, driver, cluster.Ready, cluster.NodeLost).Status}
	require.Equal(t, lost.Status.Phase, got.Status.Phase)
	require.Equal(t, lost.Condition(corev1.PodReady).Status, got.Condition(corev1.PodReady).Status)
	require.Equal(t, lost.Status.ContainerStatuses[0].Ready, got.Status.ContainerStatuses[0].Ready)
}

// createDriver gives the pod a finalizer, so that it outlasts its last delete as a driver does.
func createDriver(t *testing.T, ns *cluster.Namespace, spec corev1.PodSpec) (seen func() cases.Recording) {
	t.Helper()
	seen, err := cases.Record(t.Context(), plane.Clientset.CoreV1().Pods(ns.Name), driver)
	require.NoError(t, err)
	spec.RestartPolicy = corev1.RestartPolicyNever
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			containers[i].Image = "none"
		}
	}
	require.NoError(t, plane.Client.Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: driver, Finalizers: []string{"example.com/keep"}}, Spec: spec,
	}))
	return seen
}
