//go:build cluster

package lifecycle_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func TestADormantJobLosesALateDriverAndKeepsItsStatus(t *testing.T) {
	j := newJob(t, "")
	operator := j.withOwnOperator(nil, nil)
	driver := j.submit().runs(0)
	j.driver(0, cluster.Succeed)
	j.reaches("ResourceReleased")
	ended := j.stored().Status
	operator.Restart(t)

	late := &corev1.Pod{Spec: driver.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: driver.Namespace, Name: driver.Name, Labels: driver.Labels, Annotations: driver.Annotations,
		OwnerReferences: driver.OwnerReferences, Finalizers: driver.Finalizers,
	}}
	require.NoError(t, plane.Client.Create(t.Context(), late))
	j.ns.WaitUntilGone(t, late.Name, &corev1.Pod{})
	assert.Equal(t, ended, j.stored().Status)

	j.patch(`{"spec": {"applicationTolerations": {"ttlAfterStopMillis": 3000}}}`)
	j.ns.WaitUntilGone(t, j.name, j.ns.Object(cluster.Application, j.name))
}

func TestWhatHasNotEndedDoesNotWaitForTheFirstList(t *testing.T) {
	j := newJob(t, "")
	var slow atomic.Bool
	operator := j.withOwnOperator(nil, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if slow.Load() && strings.HasSuffix(r.URL.Path, "/sparkapplications") && !r.URL.Query().Has("fieldSelector") {
			<-r.Context().Done()
			return
		}
		server.ServeHTTP(w, r)
	})
	j.submit().runs(0)
	operator.Kill()
	slow.Store(true)
	j.driver(0, cluster.Succeed)
	next := jobIn(t, j.ns, "next", "")
	next.app.Labels = j.app.Labels

	operator.Process.Start(t)
	assert.Equal(t, "Succeeded", j.ends().Name)
	next.submit().runs(0)
	_, err := cluster.Fetch(operator.HealthURL + "/readyz")
	assert.ErrorContains(t, err, "starting", "the list is still missing")
}
