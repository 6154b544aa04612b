package metrics

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
)

type change = kube.Change[kinds.Resource]

func withKubeflow(t *testing.T, set ...string) (*Metrics, *kubeflowMetrics) {
	for i := range set {
		set[i] = config.Prefix + "kubeflow.metrics." + set[i]
	}
	settings, _, err := config.Load(config.Flags{Set: set})
	require.NoError(t, err)
	m := New(settings.Metrics)
	return m, newKubeflowMetrics(m.registry, settings.Kubeflow.Metrics)
}

// job has a state, and the other fields of its status in YAML.
func job(t *testing.T, state, status string) *kubeflow.SparkApplication {
	app := &kubeflow.SparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: "etl", UID: "1", CreationTimestamp: metav1.NewTime(created)}}
	require.NoError(t, yaml.UnmarshalStrict([]byte("{applicationState: {state: '"+state+"'}, "+status+"}"), &app.Status))
	return app
}

// play delivers the versions of an application, one each second.
func play(k *kubeflowMetrics, versions ...kinds.Resource) {
	var old kinds.Resource
	for i, version := range versions {
		k.record(change{Old: old, Object: version}, at(i))
		old = version
	}
}

// moved returns the samples of Kubeflow's metrics that are not 0, without their buckets.
func moved(m *Metrics) (samples []string) {
	for line := range strings.Lines(scrape(m)) {
		if strings.HasPrefix(line, "spark_") && !strings.HasSuffix(line, " 0\n") && !strings.Contains(line, "_bucket") {
			samples = append(samples, strings.TrimSpace(strings.Replace(line[len("spark_"):], `{app_type="Unknown"}`, "", 1)))
		}
	}
	return samples
}

func TestKubeflowsMetricsCountEachTransitionOnce(t *testing.T) {
	const first, second = "submissionAttempts: 1, executionAttempts: 1, ", "submissionAttempts: 4, executionAttempts: 2, "
	ended := second + "lastSubmissionAttemptTime: " + at(10).Format(time.RFC3339) + ", terminationTime: " + at(40).Format(time.RFC3339)
	m, k := withKubeflow(t)
	play(k, job(t, "", ""), job(t, "SUBMITTED", ""), job(t, "SUBMITTED", first),
		job(t, "RUNNING", first+"executorState: {a: RUNNING, b: RUNNING}"),
		job(t, "UNKNOWN", first+"executorState: {a: FAILED, b: UNKNOWN}"),
		job(t, "RUNNING", first+"executorState: {a: FAILED, b: UNKNOWN}"),
		job(t, "FAILING", first+"executorState: {a: FAILED, b: FAILED}"),
		job(t, "SUBMISSION_FAILED", "submissionAttempts: 2, executionAttempts: 1"),
		job(t, "SUBMISSION_FAILED", "submissionAttempts: 2, executionAttempts: 1"),
		job(t, "PENDING_RERUN", "submissionAttempts: 3, executionAttempts: 1"),
		job(t, "RUNNING", second+"executorState: {c: RUNNING}"),
		job(t, "COMPLETED", ended+", executorState: {c: COMPLETED}"), job(t, "COMPLETED", ended+", executorState: {c: COMPLETED}"))
	assert.ElementsMatch(t, []string{
		"application_count 1", "application_submit_count 2", "application_failed_submission_count 2", "application_success_count 1",
		"application_success_execution_time_seconds_sum 30", "application_success_execution_time_seconds_count 1",
		"application_submit_latency_seconds_sum 2", "application_submit_latency_seconds_count 1",
		"application_submit_latency_seconds_histogram_sum 2", "application_submit_latency_seconds_histogram_count 1",
		"application_start_latency_seconds_sum 3", "application_start_latency_seconds_count 1",
		"application_start_latency_seconds_histogram_sum 3", "application_start_latency_seconds_histogram_count 1",
		"executor_success_count 1", "executor_failure_count 1",
	}, moved(m))
}

func TestDeletingAJobThatRunsCountsAsNoFailure(t *testing.T) {
	m, k := withKubeflow(t)
	deleted, failed := job(t, "FAILED", ""), job(t, "FAILED", "terminationTime: "+at(1).Format(time.RFC3339))
	deleted.DeletionTimestamp, failed.DeletionTimestamp = new(metav1.NewTime(at(2))), new(metav1.NewTime(at(2)))
	play(k, job(t, "RUNNING", ""), deleted)
	assert.Empty(t, moved(m))
	play(k, job(t, "FAILING", ""), failed)
	assert.Equal(t, []string{"application_failure_count 1"}, moved(m))
}

func TestWhatIsFoundAtAStartMovesOnlyTheGauges(t *testing.T) {
	m, k := withKubeflow(t)
	failed := job(t, "FAILED", "executionAttempts: 1, executorState: {a: FAILED}")
	runs := job(t, "RUNNING", "executionAttempts: 1, executorState: {a: RUNNING, b: RUNNING}")
	play(k, failed, failed)
	play(k, runs, runs)
	namesake := job(t, "COMPLETED", "executionAttempts: 2")
	namesake.UID = "2"
	play(k, runs, namesake)
	assert.ElementsMatch(t, []string{"application_running_count 1", "executor_running_count 2"}, moved(m))

	k.record(change{Old: runs, Object: runs, Gone: true}, created)
	assert.Empty(t, moved(m))
}

func TestKubeflowsMetricsTakeTheirPrefixAndLabels(t *testing.T) {
	m, k := withKubeflow(t, "prefix=my-", "labels=app_type,cost-centre,namespace,team", "jobStartLatencyBuckets=7")
	before, after := job(t, "RUNNING", ""), job(t, "RUNNING", "")
	after.Labels = map[string]string{"app-type": "batch", "cost-centre": "12"}
	play(k, before, after)
	text := scrape(m)
	assert.Contains(t, text, "\n"+`my_spark_application_running_count{app_type="batch",cost_centre="12",namespace="etl",team="Unknown"} 1`)
	assert.Contains(t, text, `running_count{app_type="Unknown",cost_centre="Unknown",namespace="etl",team="Unknown"} 0`)
	assert.NotContains(t, text, `my_spark_application_running_count{app_type="Unknown",cost_centre="Unknown",namespace="etl",team="Unknown"} 1`)
	assert.Contains(t, text, `team="Unknown",le="7"} 0`)
}

func TestATenantCannotAddSeriesWithoutEnd(t *testing.T) {
	m, k := withKubeflow(t, "labels=run,namespace")
	for i := range maxLabelSets + 5 {
		app := job(t, "RUNNING", "")
		app.Labels = map[string]string{"run": strconv.Itoa(i)}
		play(k, app)
	}
	other := job(t, "RUNNING", "")
	other.Namespace, other.Labels = "sales", map[string]string{"run": "late"}
	play(k, other)
	samples := moved(m)
	assert.Len(t, samples, maxLabelSets+2)
	assert.Contains(t, samples, `application_running_count{namespace="etl",run="Other"} 5`)
	assert.Contains(t, samples, `application_running_count{namespace="sales",run="late"} 1`)
}
