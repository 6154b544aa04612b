//go:build cluster

package promises_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// interruption is a way to stop a running application, and to let it go on.
type interruption struct{ submit, stop, allow func(tenant) }

var interruptions = map[string]interruption{
	"suspend": {
		submit: func(q tenant) { q.submit() },
		stop:   func(q tenant) { q.Change(app, name, suspend) },
		allow:  func(q tenant) { q.Change(app, name, resume) },
	},
	"eviction": {
		submit: func(q tenant) { q.addQueue(); q.Submit(app, name) },
		stop:   func(q tenant) { q.Edit(q.ClusterQueue(), `{"spec":{"stopPolicy":"HoldAndDrain"}}`) },
		allow:  func(q tenant) { q.Edit(q.ClusterQueue(), `{"spec":{"stopPolicy":"None"}}`) },
	},
}

// succeededAt is the late report of an exit with status 0.
func succeededAt(at time.Time) cluster.Step {
	return func(pod *corev1.Pod) {
		cluster.Succeed(pod)
		for _, status := range pod.Status.ContainerStatuses {
			status.State.Terminated.FinishedAt = metav1.NewTime(at).Rfc3339Copy()
		}
	}
}

// interrupt stops a running application whose kubelet has yet to report, and returns the time of
// the entry Suspended.
func (q tenant) interrupt(by interruption) (at time.Time, release func()) {
	q.t.Helper()
	by.submit(q)
	q.runs(0)
	release = q.SlowToStop(nil)
	nextSecond()
	by.stop(q)
	q.WaitForCurrentState(q.t, app, name, "Suspended")
	q.deleting(driverName(0))
	at, err := time.Parse(time.RFC3339, q.stored().Status.CurrentState.LastTransitionTime)
	require.NoError(q.t, err)
	return at, release
}

func TestASuccessJustBeforeAStopCounts(t *testing.T) {
	t.Parallel()
	for how, by := range interruptions {
		t.Run(how, func(t *testing.T) {
			q := newTenant(t)
			at, release := q.interrupt(by)
			q.Set(t, driverName(0), succeededAt(at.Add(-time.Second)))
			release()
			q.succeeds()

			by.allow(q)
			q.hasCreated(1)
			workloads, err := q.Workloads()
			require.NoError(t, err)
			assert.Empty(t, workloads)
		})
	}
}

func TestAnExitWithZeroInTheSecondOfAStopIsNoSuccess(t *testing.T) {
	t.Parallel()
	for how, by := range interruptions {
		t.Run(how, func(t *testing.T) {
			q := newTenant(t)
			at, release := q.interrupt(by)
			q.Set(t, driverName(0), succeededAt(at))
			release()
			q.WaitForPods(t, "", 0)
			assert.Empty(t, q.stored().Status.Outcome)

			by.allow(q)
			q.runs(1)
		})
	}
}

func TestASuccessJustBeforeADrainReplacesTheEviction(t *testing.T) {
	q := newTenant(t)
	q.submit(retryOnce("OnFailure"))
	driver, release := q.runs(0), q.SlowToStop(nil)
	exit := time.Now().Add(-2 * time.Second)
	q.Drain(t, driver.Name)
	q.WaitForCondition(t, app, name, "Interrupted", metav1.ConditionTrue)

	q.Set(t, driver.Name, succeededAt(exit))
	release()
	q.succeeds()
	q.hasCreated(1)
}
