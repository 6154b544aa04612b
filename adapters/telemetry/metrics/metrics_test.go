package metrics

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

var created = time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)

func at(second int) time.Time { return created.Add(time.Duration(second) * time.Second) }

type entry struct {
	state  string
	second int
}

func history(firstKey int, entries ...entry) *v1.Status {
	status := &v1.Status{StateTransitionHistory: map[string]v1.State{}}
	for i, e := range entries {
		status.CurrentState = &v1.State{CurrentStateSummary: e.state, LastTransitionTime: at(e.second).Format(time.RFC3339)}
		status.StateTransitionHistory[strconv.Itoa(firstKey+i)] = *status.CurrentState
	}
	return status
}

func admitted(status *v1.Status, is metav1.ConditionStatus, second int) *v1.Status {
	status.Conditions = []v1.Condition{{Type: "Admitted", Status: string(is), LastTransitionTime: at(second).Format(time.RFC3339)}}
	return status
}

func get(handler http.Handler, method, path string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, httptest.NewRequest(method, path, nil))
	return answer
}

func scrape(m *Metrics) string { return get(m.handler(), http.MethodGet, "/").Body.String() }

func readStatus(status *v1.Status) lifecycle.Status {
	return apache.ReadApplicationStatus(&v1.ApplicationStatus{Status: *status}, metav1.NewTime(created))
}

func scrapeAfter(writes ...*v1.Status) string {
	m := New(config.Defaults().Metrics)
	resource := &metav1.ObjectMeta{Namespace: "etl", CreationTimestamp: metav1.NewTime(created)}
	for i := 1; i < len(writes); i++ {
		m.recordChange(apache.Applications, resource, readStatus(writes[i-1]), readStatus(writes[i]), at(1))
	}
	return scrape(m)
}

func TestTimeInTheQueueIsNotLaunchLatency(t *testing.T) {
	text := scrapeAfter(&v1.Status{},
		admitted(history(0, entry{"Submitted", 1}), metav1.ConditionFalse, 1),
		admitted(history(0, entry{"Submitted", 1}), metav1.ConditionTrue, 61),
		admitted(history(0, entry{"Submitted", 1}, entry{"DriverRequested", 63}), metav1.ConditionTrue, 61))
	assert.Contains(t, text, `firesteel_discovery_latency_seconds_sum{kind="SparkApplication"} 1`+"\n")
	assert.Contains(t, text, `firesteel_queue_wait_seconds_sum{kind="SparkApplication",namespace="etl"} 60`+"\n")
	assert.Contains(t, text, `firesteel_queue_wait_seconds_count{kind="SparkApplication",namespace="etl"} 1`+"\n")
	assert.Contains(t, text, `firesteel_launch_latency_seconds_sum{kind="SparkApplication"} 2`+"\n")
	assert.Contains(t, text, `firesteel_state_duration_seconds_sum{kind="SparkApplication",state="Submitted"} 62`+"\n")
}

func TestStatesTrimmedAwayInTheSameWriteAreCountedOnce(t *testing.T) {
	restarted := history(11, entry{"ScheduledToRestart", 30})
	restarted.PreviousAttemptSummary = &v1.AttemptSummary{
		StateTransitionHistory: history(9, entry{"RunningHealthy", 5}, entry{"Failed", 25}).StateTransitionHistory,
	}
	text := scrapeAfter(history(9, entry{"RunningHealthy", 5}), restarted, restarted)
	assert.Contains(t, text, `firesteel_transitions_total{kind="SparkApplication",namespace="etl",state="Failed"} 1`+"\n")
	assert.NotContains(t, text, `namespace="etl",state="RunningHealthy"`)
	assert.Contains(t, text, `firesteel_state_duration_seconds_sum{kind="SparkApplication",state="RunningHealthy"} 20`+"\n")
	assert.Contains(t, text, `firesteel_restarts_total{cause="Failed",namespace="etl"} 1`+"\n")
}

func failPass(t *testing.T, m *Metrics, failure error) {
	pass := m.TimeReconciles(v1.ApplicationKind, func(context.Context, client.ObjectKey) (time.Duration, error) { return 0, failure })
	_, err := pass(t.Context(), client.ObjectKey{Namespace: "etl", Name: "pi"})
	require.ErrorIs(t, err, failure)
}

func TestOnlyAReconcileThatFailsToReleaseCountsAsAReleaseFailure(t *testing.T) {
	m := New(config.Defaults().Metrics)
	failPass(t, m, plan.ErrTransient)
	failPass(t, m, errors.Join(plan.ErrTransient, plan.ErrUnreleased))
	assert.Contains(t, scrape(m), `firesteel_passes_total{kind="SparkApplication",result="error"} 2`+"\n")
	assert.Contains(t, scrape(m), `firesteel_release_failures_total{kind="SparkApplication",namespace="etl"} 1`+"\n")
}

func TestRequestsAreCountedWithoutObjectNames(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for byCode, code := range map[bool]string{true: "404", false: "4xx"} {
		m := New(config.Metrics{Client: true, ClientByResponseCode: byCode})
		client := http.Client{Transport: m.CountRequests(server.Client().Transport)}
		for path, labels := range map[string]string{
			"/api/v1/namespaces/api/pods/pi-driver":                             `method="GET",resource="pods"`,
			"/apis/spark.apache.org/v1/namespaces/a/sparkapplications/b/status": `method="GET",resource="sparkapplications/status"`,
			"/proxy/c1/apis/apps/v1/statefulsets?watch=true":                    `method="WATCH",resource="statefulsets"`,
			"/apis/sparkoperator.k8s.io/v1beta2/sparkapplications/b/status":     `method="GET",resource="sparkapplications.sparkoperator.k8s.io/status"`,
			"/apis": `method="GET",resource="other"`,
		} {
			response, err := client.Get(server.URL + path)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			assert.Contains(t, scrape(m), `firesteel_api_requests_total{code="`+code+`",`+labels+"} 1\n")
		}
	}
}

func TestProbesAnswerAsTheJavaOperatorsDo(t *testing.T) {
	var failure error
	check := func() error { return failure }
	settings := config.Defaults()
	served := routes(settings, New(settings.Metrics), Probes{check, check})
	probes := served[":19091"]

	assert.Equal(t, 200, get(probes, http.MethodGet, "/healthz").Code)
	assert.Equal(t, 200, get(probes, http.MethodHead, "/readyz").Code)
	assert.Equal(t, 405, get(probes, http.MethodPost, "/readyz").Code)
	assert.Equal(t, 404, get(probes, http.MethodGet, "/metrics").Code)
	assert.Equal(t, 200, get(served[":19090"], http.MethodGet, "/prometheus").Code)
	failure = errors.New("starting")
	assert.Equal(t, 400, get(probes, http.MethodGet, "/readyz").Code)
	assert.Equal(t, 500, get(probes, http.MethodGet, "/healthz").Code)

	settings.Health.Address, settings.Metrics.Address = "", ""
	assert.Empty(t, routes(settings, New(settings.Metrics), Probes{}))
}

func TestProfilesAreServedOnlyWhereAsked(t *testing.T) {
	settings := config.Defaults()
	for address, paths := range routes(settings, New(settings.Metrics), Probes{}) {
		assert.Equal(t, 404, get(paths, http.MethodGet, "/debug/pprof/heap").Code, address)
	}
	settings.Metrics.ProfileAddress = "127.0.0.1:6060"
	profiles := routes(settings, New(settings.Metrics), Probes{})["127.0.0.1:6060"]
	assert.Equal(t, 200, get(profiles, http.MethodGet, "/debug/pprof/heap").Code)
	assert.Equal(t, 404, get(profiles, http.MethodGet, "/debug/pprof/cmdline").Code)
}
