//go:build cluster

package kueue_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

// evictAndReturn checks the whole course of an eviction of the running resource "job".
func (q tenant) evictAndReturn(kind cluster.Kind, reason string, evict, allowBack func()) {
	t := q.t
	t.Helper()
	before, pods := q.Workload(kind, "job", podsReady), q.Pods(t, "")
	evict()
	yielded := q.Workload(kind, "job", evicted, pending)
	assert.Equal(t, reason, condition(yielded, kueue.WorkloadEvicted).Reason)
	assert.Nil(t, yielded.Status.Admission)
	assert.Equal(t, "WaitForStart", condition(yielded, kueue.WorkloadPodsReady).Reason)
	for _, uid := range uids(q.Pods(t, "")) {
		assert.NotContains(t, uids(pods), uid, "a pod outlived the reservation")
	}
	q.WaitForEvent(t, "job", "Suspended")

	allowBack()
	assert.Equal(t, before.UID, q.Workload(kind, "job", admitted, podsReady).UID)
	q.WaitForCurrentState(t, kind, "job", "RunningHealthy")
	if kind == app {
		assert.Contains(t, []string{"", "0"}, q.field(app, "job", "status.currentAttemptSummary.attemptInfo.restartCounter"))
		q.finish("job")
		q.WaitUntilEmpty()
	}
}

func TestAPreemptedResourceYieldsAndRunsAgain(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind cluster.Kind) {
		q := withRoom(t, 2)
		q.run(kind, "job")
		q.evictAndReturn(kind, "Preempted",
			func() { q.run(app, "urgent", queued.Label("priority-class", q.AddPriority(100))) },
			func() { q.finish("urgent") })
	})
}

func TestAStoppedQueueDrainsAndRefills(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"ClusterQueue", "LocalQueue"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			q := withRoom(t, 2)
			queue := q.ClusterQueue()
			if kind == "LocalQueue" {
				queue = &kueue.LocalQueue{ObjectMeta: metav1.ObjectMeta{Namespace: q.Name, Name: queued.Queue}}
			}
			q.run(app, "job")
			q.evictAndReturn(app, kind+"Stopped",
				func() { q.Edit(queue, `{"spec": {"stopPolicy": "HoldAndDrain"}}`) },
				func() { q.Edit(queue, `{"spec": {"stopPolicy": "None"}}`) })
		})
	}
}

func TestADeactivatedResourceWaitsForReactivation(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind cluster.Kind) {
		q := withRoom(t, 2)
		workload := q.run(kind, "job")
		q.evictAndReturn(kind, "Deactivated",
			func() { q.Edit(workload, `{"spec": {"active": false}}`) },
			func() {
				q.waitsBecause(kind, "job", "deactivated")
				q.staysWithoutPods()
				assert.Equal(t, "KueueEviction", q.field(kind, "job", "status.currentState.suspendReason"))
				q.Edit(workload, `{"spec": {"active": true}}`)
			})
	})
}

func TestAWaitingWorkloadCanBeDeactivatedAndReactivated(t *testing.T) {
	t.Parallel()
	q := newTenant(t, queued.Options{})
	q.Submit(app, "pi")
	workload := q.Workload(app, "pi", pending)
	q.Edit(workload, `{"spec": {"active": false}}`)
	q.waitsBecause(app, "pi", "deactivated")
	q.addRoom(3)
	q.Change(app, "pi", queued.Conf(`spark.executor.instances: "2"`))
	q.staysWithoutPods()
	q.Edit(workload, `{"spec": {"active": true}}`)
	q.Workload(app, "pi", podsReady)
	q.WaitForCPUs(3)
}

func TestARejectedCheckDeactivatesUntilReactivation(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 2)
	q.requireCheck()
	q.Submit(app, "job")
	q.answerCheck("job", kueue.CheckStateReady)
	q.evictAndReturn(app, "DeactivatedDueToAdmissionCheck",
		func() { q.answerCheck("job", kueue.CheckStateRejected) },
		func() {
			q.Edit(q.Workload(app, "job"), `{"spec": {"active": true}}`)
			q.answerCheck("job", kueue.CheckStateReady)
		})
}

func TestACheckThatSaysRetryRequeues(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 2)
	q.requireCheck()
	q.Submit(app, "pi")
	for _, started := range []bool{false, true} {
		if started {
			q.answerCheck("pi", kueue.CheckStateReady)
			q.Workload(app, "pi", podsReady)
		}
		q.answerCheck("pi", kueue.CheckStateRetry)
		q.Workload(app, "pi", queued.Is(kueue.WorkloadQuotaReserved), queued.IsNot(kueue.WorkloadEvicted), func(w *kueue.Workload) bool {
			return w.Status.AdmissionChecks[0].State == kueue.CheckStatePending
		})
		assert.Empty(t, q.Pods(t, ""))
	}
	q.answerCheck("pi", kueue.CheckStateReady)
	q.finish("pi")
}

func TestTheTimeLimitDeactivatesAndReactivationStartsItAfresh(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 2)
	q.Submit(app, "pi", queued.Label("max-exec-time-seconds", `"2"`))
	stopped := q.Workload(app, "pi", evicted, pending, queued.IsNot(kueue.WorkloadRequeued))
	assert.Equal(t, "DeactivatedDueToMaximumExecutionTimeExceeded", condition(stopped, kueue.WorkloadEvicted).Reason)
	assert.Nil(t, stopped.Status.AccumulatedPastExecutionTimeSeconds)
	q.waitsBecause(app, "pi", "maximum execution time")

	q.Change(app, "pi", queued.Label("max-exec-time-seconds", `"3600"`))
	q.Workload(app, "pi", func(w *kueue.Workload) bool { return *w.Spec.MaximumExecutionTimeSeconds == 3600 })
	q.Edit(stopped, `{"spec": {"active": true}}`)
	assert.Equal(t, stopped.UID, q.Workload(app, "pi", podsReady).UID)
	q.finish("pi")
}

func TestATimeLimitThatRunsOutDuringAPreemptionDoesNotUndoTheReactivation(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 2)
	workload := q.run(app, "slow", queued.Label("max-exec-time-seconds", `"3600"`))
	letGo := q.SlowToStop(nil)
	q.Submit(app, "urgent", queued.Label("priority-class", q.AddPriority(100)))
	q.WaitForCurrentState(t, app, "slow", "Suspended")
	usedUp := client.RawPatch(types.MergePatchType, []byte(`{"status": {"accumulatedPastExecutionTimeSeconds": 3600}}`))
	require.NoError(t, plane.Client.Status().Patch(t.Context(), workload, usedUp))
	q.Workload(app, "slow", queued.Is(kueue.WorkloadDeactivationTarget), func(w *kueue.Workload) bool { return !ptr.Deref(w.Spec.Active, true) })

	letGo()
	require.Zero(t, condition(q.Workload(app, "slow", pending), kueue.WorkloadDeactivationTarget))
	q.finish("urgent")
	q.Edit(workload, `{"spec": {"active": true}}`)
	assert.Equal(t, workload.UID, q.Workload(app, "slow", admitted, podsReady).UID)
}

func TestAnEvictedResourceKeepsItsQuotaUntilItsLastPodIsGone(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 2)
	q.run(app, "slow")
	letGo := q.SlowToStop(func(pod *corev1.Pod) bool { return pod.Labels["spark-role"] == "executor" })
	q.Submit(app, "urgent", queued.Label("priority-class", q.AddPriority(100)))
	q.WaitForCurrentState(t, app, "slow", "Suspended")
	q.KeepsCPUs(2)
	assert.True(t, pending(q.Workload(app, "urgent")))

	letGo()
	q.Workload(app, "urgent", podsReady)
	assert.Positive(t, *q.Workload(app, "slow", pending).Status.AccumulatedPastExecutionTimeSeconds)
}

func TestSuspendingAnEvictedResourceWithdrawsItsWorkload(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 2)
	q.Edit(q.run(app, "pi"), `{"spec": {"active": false}}`)
	q.Workload(app, "pi", pending)
	q.Change(app, "pi", suspend)
	q.WaitUntilEmpty()
	assert.Equal(t, "SpecSuspend", q.field(app, "pi", "status.currentState.suspendReason"))
}
