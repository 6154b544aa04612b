//go:build cluster

package kueue_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/kueuetest"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

func onlyFirstRoleIsScheduled(pod *corev1.Pod) cluster.Step {
	if role := pod.Labels["spark-role"]; role == "executor" || role == "worker" {
		return cluster.Unschedulable("no node has room")
	}
	return cluster.Ready
}

// The timeout applies to every Workload, so this test runs before the parallel ones.
func TestThePodsReadyTimeoutEvictsOnlyWhatIsNotReady(t *testing.T) {
	healthy, stuck := withRoom(t, 2), withRoom(t, 4)
	healthy.run(sparkCluster, "job")
	pods := uids(healthy.Pods(t, ""))
	require.NoError(t, plane.Kueue.Restart(t.Context(), kueuetest.Options{PodsReadyTimeout: 4 * time.Second, RequeueLimit: 1}))
	t.Cleanup(func() { require.NoError(t, plane.Kueue.Restart(context.Background(), kueuetest.Options{})) })

	stuck.SetPolicy(playSpark(onlyFirstRoleIsScheduled))
	kinds := []cluster.Kind{app, sparkCluster}
	for _, kind := range kinds {
		stuck.Submit(kind, "job")
	}
	for _, kind := range kinds {
		// Only a Workload that is kept across evictions can reach the limit.
		workload := stuck.Workload(kind, "job", pending, func(w *kueue.Workload) bool {
			return condition(w, kueue.WorkloadEvicted).Reason == "DeactivatedDueToRequeuingLimitExceeded"
		})
		assert.Contains(t, workload.Status.SchedulingStats.Evictions,
			kueue.WorkloadSchedulingStatsEviction{Reason: "PodsReadyTimeout", UnderlyingCause: "WaitForStart", Count: 1})
	}
	stuck.WaitForCPUs(0)
	assert.Empty(t, stuck.Pods(t, ""))
	assert.False(t, evicted(healthy.Workload(sparkCluster, "job")))
	assert.Equal(t, pods, uids(healthy.Pods(t, "")))

	// Without the timeout, a slow machine cannot use up the limit again.
	require.NoError(t, plane.Kueue.Restart(t.Context(), kueuetest.Options{}))
	stuck.SetPolicy(playSpark(cluster.Always(cluster.Ready)))
	for _, kind := range kinds {
		workload := stuck.Workload(kind, "job")
		stuck.Edit(workload, `{"spec": {"active": true}}`)
		assert.Equal(t, workload.UID, stuck.Workload(kind, "job", podsReady).UID)
	}
}

func TestPodsReadyWaitsForEveryPodAndThenStays(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind cluster.Kind) {
		q := withRoom(t, 2)
		q.SetPolicy(playSpark(onlyFirstRoleIsScheduled))
		q.Submit(kind, "job")
		last := q.WaitForPods(t, "spark-role in (executor, worker)", 1)[0].Name
		q.KeepsCPUs(2)
		assert.False(t, podsReady(q.Workload(kind, "job")))

		q.Set(t, last, cluster.Ready)
		q.Workload(kind, "job", podsReady)
		q.Set(t, last, cluster.Running)
		q.KeepsCPUs(2)
		assert.True(t, podsReady(q.Workload(kind, "job")))
	})
}

func TestARefusedPodsReadyIsReportedAndRetried(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind cluster.Kind) {
		q := newTenant(t, queued.Options{
			Withheld: []string{"* kueue.x-k8s.io/workloads/status"},
			Settings: map[string]string{"reconciler.intervalSeconds": "2"},
		})
		q.addRoom(2)
		q.Submit(kind, "job")
		q.WaitForEvent(t, "job", "KueuePodsReadyUpdateFailed")
		q.WaitForCurrentState(t, kind, "job", "RunningHealthy")
		q.GrantAll()
		q.Workload(kind, "job", podsReady)
	})
}
