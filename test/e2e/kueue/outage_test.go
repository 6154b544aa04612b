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

	"github.com/firesteel-operator/firesteel/test/e2e/kueue/internal/queued"
	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/kueuetest"
)

// Every test feels the outage, so this one runs before the parallel ones.
func TestNothingFailsOrLeaksWhileKueuesWebhookIsDown(t *testing.T) {
	q := withRoom(t, 4)
	q.run(app, "ending")
	q.run(sparkCluster, "steady")
	steady := uids(q.Pods(t, "spark.operator/spark-cluster-name"))

	plane.Kueue.Stop()
	restart := sync.OnceFunc(func() { require.NoError(t, plane.Kueue.Restart(context.Background(), kueuetest.Options{})) })
	t.Cleanup(restart)
	q.Set(t, q.driver("ending").Name, cluster.Succeed)
	q.WaitForState(t, app, "ending", "Succeeded")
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
	assert.NotContains(t, q.finish("new").States(), "SchedulingFailure")
	assert.Equal(t, steady, uids(q.Pods(t, "spark.operator/spark-cluster-name")))
	q.Delete(t, sparkCluster, "steady")
	q.WaitUntilEmpty()
}
