//go:build cluster

package promises_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// kept waits until only a finalizer keeps a pod, as after the kubelet's last delete.
func (q tenant) kept(pod string) {
	q.t.Helper()
	found := &corev1.Pod{}
	q.WaitFor(q.t, pod, found, func() bool { return found.DeletionTimestamp != nil && *found.DeletionGracePeriodSeconds == 0 })
	assert.Equal(q.t, []string{outcomeFinalizer}, found.Finalizers)
}

func TestASuccessOutlivesItsPodWhileTheOperatorIsDown(t *testing.T) {
	t.Parallel()
	for how, remove := range map[string]func(tenant, *corev1.Pod){
		"deleted": func(q tenant, driver *corev1.Pod) { require.NoError(q.t, plane.Client.Delete(q.t.Context(), driver)) },
		"drained": func(q tenant, driver *corev1.Pod) { q.Drain(q.t, driver.Name) },
	} {
		t.Run(how, func(t *testing.T) {
			q := newTenant(t)
			q.submit(retryOnce("OnFailure"))
			driver := q.runs(0)
			q.Operator.Kill()
			q.Set(t, driver.Name, cluster.Succeed)
			nextSecond()
			remove(q, driver)
			q.kept(driver.Name)

			q.Operator.Start(t)
			q.succeeds()
			q.hasCreated(1)
		})
	}
}

func TestADriverThatIsDrainedAndThenExitsWithZeroIsEvictedThoughTheOperatorWasDown(t *testing.T) {
	q := newTenant(t)
	q.submit()
	driver := q.runs(0)
	q.Operator.Kill()
	release := q.SlowToStop(nil)
	q.Drain(t, driver.Name)
	q.Set(t, driver.Name, cluster.Succeed)
	// The last delete then moves the deletion timestamp past the exit.
	nextSecond()
	release()
	q.kept(driver.Name)

	q.Operator.Start(t)
	assert.Equal(t, "DriverEvicted", q.fails().Reason)
}

func TestADriverThatTheKubeletStoppedIsNoSuccess(t *testing.T) {
	t.Parallel()
	for how, c := range map[string]struct {
		stop          cluster.Step
		state, quoted string
	}{
		"shutdown, exit 0":     {cluster.NodeShutdown(0), "DriverEvicted", "TerminationByKubelet: Pod was terminated in response to imminent node shutdown"},
		"pressure, exit 143":   {cluster.NodePressure(143), "DriverEvicted", "Evicted: The node was low on resource"},
		"critical pod, exit 0": {cluster.CriticalPod(0), "DriverEvicted", "Preempted in order to admit critical pod"},
		"deadline, exit 0":     {cluster.DeadlineExceeded(0), "Failed", "DeadlineExceeded: Pod was active on the node longer"},
		"deadline, exit 143":   {cluster.DeadlineExceeded(143), "Failed", "DeadlineExceeded: Pod was active on the node longer"},
		"rejected on restart":  {cluster.Rejected("NodeAffinity", "Predicate NodeAffinity failed"), "DriverEvicted", "NodeAffinity"},
	} {
		t.Run(how, func(t *testing.T) {
			q := newTenant(t)
			q.submit(retryOnce("OnInfrastructureFailure"))
			q.Set(t, q.runs(0).Name, c.stop)
			failed := q.fails()
			assert.Equal(t, c.state, failed.Reason)
			assert.Contains(t, failed.Message, c.quoted)
		})
	}
}

func TestADriverThatTheKubeletRejectedIsASchedulingFailureAndIsRetried(t *testing.T) {
	q := newTenant(t)
	q.submit(retryOnce("OnInfrastructureFailure"))
	rejected := cluster.Rejected("OutOfcpu", "Node didn't have enough resource: cpu")
	q.Set(t, driverName(0), rejected)
	q.Set(t, driverName(1), rejected, func(pod *corev1.Pod) {
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: pod.Spec.Containers[0].Name, State: corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "ContainerStatusUnknown"},
		}}}
	})
	failed := q.fails()
	assert.Equal(t, "SchedulingFailure", failed.Reason)
	assert.Contains(t, failed.Message, "OutOfcpu")
}

func TestReadyFollowsTheDriverAndTheStateStays(t *testing.T) {
	q := newTenant(t)
	q.submit()
	driver := q.runs(0)
	q.WaitForCondition(t, app, name, "Ready", metav1.ConditionTrue)
	before := q.stored().Status.StateTransitionHistory

	q.Set(t, driver.Name, cluster.NodeLost)
	assert.Contains(t, q.unreadyBecause("DriverNotReady"), driver.Name)
	q.Set(t, driver.Name, cluster.Ready)
	q.WaitForCondition(t, app, name, "Ready", metav1.ConditionTrue)
	assert.Equal(t, before, q.stored().Status.StateTransitionHistory)
}
