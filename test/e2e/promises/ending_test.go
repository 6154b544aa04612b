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

func TestAStartTimeoutDoesNotResetTheRestartCounter(t *testing.T) {
	q := newTenant(t)
	q.submit(retryOnce("OnFailure"), tolerating("restartConfig: {restartCounterResetMillis: 500}"), startTimeout(time.Second))
	assert.Equal(t, "DriverStartTimedOut", q.fails().Reason)
	q.hasCreated(2)
}

func TestADriverThatNeverStartedIsNotRetained(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"OnFailure", "Always"} {
		t.Run(policy, func(t *testing.T) {
			q := newTenant(t)
			q.submit(tolerating("resourceRetainPolicy: "+policy), startTimeout(time.Second))
			q.WaitForCondition(t, app, name, "Failed", metav1.ConditionTrue)
			assert.Empty(t, q.Pods(t, ""), "a pod that could still be scheduled")
			assert.Equal(t, "DriverStartTimedOut", q.fails().Reason)
		})
	}
}

func TestARetainedDriverLosesItsFinalizer(t *testing.T) {
	q := newTenant(t)
	q.submit(tolerating("resourceRetainPolicy: OnFailure"))
	driver := q.Set(t, q.runs(0).Name, cluster.Fail)
	q.WaitForCurrentState(t, app, name, "TerminatedWithoutReleaseResources")
	retained := &corev1.Pod{}
	q.WaitFor(t, driver.Name, retained, func() bool { return len(retained.Finalizers) == 0 })
	assert.Nil(t, retained.DeletionTimestamp)
}

// landsLate creates a driver again, as the delayed request of an operator that has lost its lease
// does, and waits until it has been removed.
func (q tenant) landsLate(driver *corev1.Pod) {
	q.t.Helper()
	late := &corev1.Pod{Spec: driver.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: driver.Namespace, Name: driver.Name, Labels: driver.Labels, Annotations: driver.Annotations,
		OwnerReferences: driver.OwnerReferences, Finalizers: []string{outcomeFinalizer},
	}}
	require.NoError(q.t, plane.Client.Create(q.t.Context(), late))
	q.WaitUntilGone(q.t, late.Name, &corev1.Pod{})
}

func TestALateDriverOfAFinishedApplicationIsDeleted(t *testing.T) {
	q := newTenant(t)
	q.submit()
	driver := q.Set(t, q.runs(0).Name, cluster.Succeed)
	before := q.succeeds()
	q.landsLate(driver)
	assert.Equal(t, before, q.succeeds())
}

func TestALateDriverOfAnEarlierAttemptIsDeletedAndTheCurrentOneRunsOn(t *testing.T) {
	q := newTenant(t)
	q.submit(retryOnce("OnFailure"))
	first := q.Set(t, q.runs(0).Name, cluster.Fail)
	second := q.runs(1)
	q.landsLate(first)
	assert.Equal(t, second.UID, q.Set(t, second.Name, cluster.Succeed).UID)
	q.succeeds()
}
