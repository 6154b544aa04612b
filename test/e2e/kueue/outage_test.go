//go:build cluster

package kueue_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/kueuetest"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

// Every test feels the outage, so this one runs before the parallel ones.
func TestNothingFailsOrLeaksWhileKueuesWebhookIsDown(t *testing.T) {
	q := withRoom(t, 6)
	q.run(app, "ending")
	q.run(app, "guarded")
	q.run(sparkCluster, "steady")
	steady := uids(q.Pods(t, "spark.operator/spark-cluster-name"))

	// The webhook also blocks taking a pod's finalizer off. So that a release can fail, one driver goes first.
	release := q.SlowToStop(func(pod *corev1.Pod) bool { return pod.Labels["spark-role"] == "executor" })
	q.WaitUntilGone(t, q.Set(t, q.driver("ending").Name, cluster.Succeed).Name, &corev1.Pod{})

	plane.Kueue.Stop()
	restart := sync.OnceFunc(func() { require.NoError(t, plane.Kueue.Restart(context.Background(), kueuetest.Options{})) })
	t.Cleanup(restart)
	release()
	q.Set(t, q.driver("guarded").Name, cluster.Succeed)
	q.WaitForState(t, app, "guarded", "Succeeded")
	assert.Contains(t, q.WaitForEvent(t, "guarded", "ReconcileError").Message, "webhook")
	q.Submit(app, "new")
	assert.Contains(t, q.WaitForEvent(t, "new", "KueueAdmissionRequestFailed").Message, "webhook")
	cluster.Eventually(t, "a release to have failed", func() error {
		if len(plane.Requests(t, q.Operator.Identity).Writes().Where(func(r cluster.Request) bool {
			return r.Name == queued.WorkloadName(app, "ending") && r.Code == http.StatusInternalServerError
		})) == 0 {
			return errors.New("none has")
		}
		return nil
	})

	restart()
	q.WaitForCurrentState(t, app, "ending", "ResourceReleased")
	q.WaitForCurrentState(t, app, "guarded", "ResourceReleased")
	assert.NotContains(t, q.finish("new").States(), "SchedulingFailure")
	assert.Equal(t, steady, uids(q.Pods(t, "spark.operator/spark-cluster-name")))
	q.Delete(t, sparkCluster, "steady")
	q.WaitUntilEmpty()
}
