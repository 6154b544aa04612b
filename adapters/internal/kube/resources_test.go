package kube

import (
	"encoding/json"
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
)

const finishedApplication = `{
	"apiVersion": "spark.apache.org/v1", "kind": "SparkApplication",
	"metadata": {"namespace": "jobs", "name": "nightly-report-%d", "uid": "1942f3d4-d2ce-444c-a340-393efacdfce9", "resourceVersion": "123456",
		"generation": 1, "creationTimestamp": "2026-12-25T07:07:06Z", "finalizers": ["sparkapplications.spark.apache.org/finalizer"],
		"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{}"}, "managedFields": [{"manager": "kubectl"}]},
	"spec": {"runtimeVersions": {"sparkVersion": "4.1.0"}, "sparkConf": {"spark.kubernetes.container.image": "spark"},
		"applicationTolerations": {"ttlAfterStopMillis": 60000}},
	"status": {
		"applicationState": {"state": "COMPLETED"}, "outcome": "Succeeded", "observedGeneration": 1,
		"driverInfo": {"podName": "nightly-report-0-driver", "podUID": "f7ad4dd0-ca9d-4f84-8ed1-191dbd5eeaa7"},
		"conditions": [{"type": "Complete", "status": "True", "reason": "Succeeded", "message": "The driver finished.", "lastTransitionTime": "2026-12-25T07:07:07Z"}],
		"currentAttemptSummary": {"attemptInfo": {"id": 0, "restartCounter": 0, "failureRestartCounter": 0, "schedulingFailureRestartCounter": 0}},
		"currentState": {"currentStateSummary": "ResourceReleased", "lastTransitionTime": "2026-12-25T07:07:07.112836021Z"},
		"stateTransitionHistory": {
			"0": {"currentStateSummary": "Submitted", "lastTransitionTime": "2026-12-25T07:07:06.001339562Z"},
			"1": {"currentStateSummary": "DriverRequested", "lastTransitionTime": "2026-12-25T07:07:06.175985164Z", "message": "Requested driver pod nightly-report-0-driver."},
			"2": {"currentStateSummary": "DriverStarted", "lastTransitionTime": "2026-12-25T07:07:06.373780492Z", "message": "The driver has started."},
			"3": {"currentStateSummary": "DriverReady", "lastTransitionTime": "2026-12-25T07:07:06.469281766Z", "message": "The driver is ready."},
			"4": {"currentStateSummary": "RunningHealthy", "lastTransitionTime": "2026-12-25T07:07:06.469281766Z", "message": "The application is running."},
			"5": {"currentStateSummary": "Succeeded", "lastTransitionTime": "2026-12-25T07:07:06.860945918Z", "message": "The driver finished."},
			"6": {"currentStateSummary": "ResourceReleased", "lastTransitionTime": "2026-12-25T07:07:07.112836021Z"}}}}`

// hubWithFinished returns a hub that has listed so many finished applications. It sends no request.
func hubWithFinished(tb testing.TB, count int) *Hub {
	tb.Helper()
	listed := make([]any, count)
	for i := range listed {
		listed[i] = &v1.SparkApplication{}
		require.NoError(tb, json.Unmarshal(fmt.Appendf(nil, finishedApplication, i), listed[i]))
	}
	return hubHolding(tb, &rest.Config{}, "123456", listed...)
}

// hubHolding returns a hub whose watch of the namespace "jobs" has listed these applications.
func hubHolding(tb testing.TB, config *rest.Config, version string, listed ...any) *Hub {
	tb.Helper()
	hub, err := NewHub(config, Options{})
	require.NoError(tb, err)
	hub.Applications.open("jobs")
	require.NoError(tb, hub.Applications.stores["jobs"].Replace(listed, version))
	tb.Cleanup(hub.Applications.keys.ShutDown)
	tb.Cleanup(hub.Clusters.keys.ShutDown)
	return hub
}

func TestAFinishedApplicationKeepsOnlyWhatIsStillRead(t *testing.T) {
	hub := hubWithFinished(t, 1)
	app, found, err := hub.Applications.Get("jobs", "nightly-report-0")
	require.NoError(t, err)
	require.True(t, found)
	assert.Equal(t, v1.ApplicationSpec{ApplicationTolerations: &v1.ApplicationTolerations{TTLAfterStopMillis: new(int64(60000))}}, app.Spec)
	assert.Nil(t, app.ManagedFields)
	assert.Nil(t, app.Annotations)
	assert.Len(t, app.Status.StateTransitionHistory, 7)
	assert.Equal(t, 1, hub.Applications.Depth(), "it still gets a pass, for its time to live")
}

func BenchmarkMemoryOfFinishedApplications(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	const count = 10000
	for b.Loop() {
		before := heap()
		hub := hubWithFinished(b, count)
		b.ReportMetric((heap()-before)/count, "heap-B/application")
		runtime.KeepAlive(hub)
	}
}
