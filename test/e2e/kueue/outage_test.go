//go:build cluster

package kueue_test

import (
	"context"
	"errors"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/kueuetest"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

func TestADormantJobCostsNothingWhilePodsAndWorkloadsCannotBeListed(t *testing.T) {
	t.Parallel()
	var blind atomic.Bool
	var reads atomic.Int32
	q := newTenant(t, queued.Options{Intercept: func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch name := path.Base(r.URL.Path); {
		case !blind.Load():
		case name == "pods" || name == "workloads":
			http.Error(w, "unavailable", http.StatusInternalServerError)
			return
		case strings.HasSuffix(name, "ended"):
			reads.Add(1)
		}
		server.ServeHTTP(w, r)
	}})
	q.addRoom(3)
	q.run(app, "ended")
	q.finish("ended")
	q.Operator.Kill()
	blind.Store(true)
	q.Operator.Process.Start(t)

	var metrics string
	cluster.Eventually(t, "a reconcile", func() (err error) {
		if metrics, err = cluster.Fetch(q.Operator.MetricsURL + "/metrics"); !regexp.MustCompile(`firesteel_passes_total.* [1-9]`).MatchString(metrics) {
			return errors.Join(errors.New("there was none"), err)
		}
		return nil
	})
	assert.NotRegexp(t, `firesteel_passes_total.*result="error".* [1-9]`, metrics)
	assert.Zero(t, reads.Load())
}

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
