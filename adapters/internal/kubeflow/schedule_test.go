package kubeflow_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/schedule"
)

var newYear = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func nightly(t *testing.T, overlay string) (s *kubeflow.Schedule, policy schedule.Policy, report problem.Report) {
	t.Helper()
	for _, text := range []string{`
metadata: {name: nightly, namespace: jobs, uid: u1, generation: 1, creationTimestamp: "2026-01-01T00:00:00Z", labels: {team: ml}}
spec:
  schedule: "30 2 * * *"
  timeZone: UTC
  template: {type: Python, sparkVersion: 4.1.2, image: spark, mainApplicationFile: "local:///job.py"}`, overlay} {
		require.NoError(t, yaml.Unmarshal([]byte(text), &s))
	}
	policy, _ = kubeflow.Schedules.Inspect(s, labels.Everything(), kinds.Options{}, &report)
	policy.Invalid = report.Problems.Error()
	return s, policy, report
}

// reconcileSchedule stores what one round decides, and requires that to be settled.
func reconcileSchedule(t *testing.T, s *kubeflow.Schedule, policy schedule.Policy, runs ...schedule.Run) v1beta2.ScheduleStatus {
	t.Helper()
	observed := schedule.Observed{Results: plan.Results{schedule.LookAtRuns: nil, schedule.ConfirmRuns: nil}, Runs: runs}
	status := schedule.Decide(policy, s.ReadStatus(), observed, newYear).Status
	encoded := s.EncodeStatus(status, labels.Everything())
	s.Status = v1beta2.ScheduleStatus{}
	require.NoError(t, json.Unmarshal(encoded, &s.Status))
	require.Equal(t, status, s.ReadStatus())
	return s.Status
}

func TestASchedulesZoneAndInterval(t *testing.T) {
	for spec, want := range map[string]string{
		`{timeZone: Europe/Berlin}`:                                 "2026-01-01T01:30:00Z",
		`{schedule: "CRON_TZ=Asia/Tokyo 30 2 * * *"}`:               "2026-01-01T17:30:00Z",
		`{schedule: "TZ=America/New_York  @daily", timeZone: null}`: "2026-01-01T05:00:00Z",
		`{schedule: "TZ=Asia/Tokyo @every 90s"}`:                    "2026-01-01T00:01:30Z",
		`{schedule: "@every 2500ms"}`:                               "2026-01-01T00:00:02Z",
		`{schedule: "0 0 30 2 *"}`:                                  "",
	} {
		s, policy, report := nightly(t, "spec: "+spec)
		require.Empty(t, report.Problems, spec)
		status := reconcileSchedule(t, s, policy)
		assert.Equal(t, []string{"Scheduled", want}, []string{status.ScheduleState, status.NextRun}, spec)
	}
	_, policy, _ := nightly(t, `spec: {timeZone: ""}`)
	assert.Equal(t, "02:30", policy.Times.Next(newYear).In(time.Local).Format("15:04"))
	assert.Equal(t, schedule.Allow, policy.Concurrency)
}

func TestABadScheduleNamesItsFieldAndFailsValidationOnlyAsKubeflowWould(t *testing.T) {
	for overlay, want := range map[string][2]string{
		`spec: {schedule: "61 * * * *"}`:                    {"spec.schedule", "FailedValidation"},
		`spec: {schedule: "TZ=UTC"}`:                        {"spec.schedule", "FailedValidation"},
		`spec: {schedule: "CRON_TZ=Berlin @daily"}`:         {"spec.schedule", "FailedValidation"},
		`spec: {timeZone: Berlin}`:                          {"spec.timeZone", "FailedValidation"},
		`spec: {concurrencyPolicy: forbid}`:                 {"spec.concurrencyPolicy", "Scheduled"},
		`spec: {failedRunHistoryLimit: -1}`:                 {"spec.failedRunHistoryLimit", "Scheduled"},
		`spec: {template: {driver: {memory: lots}}}`:        {"spec.template.driver.memory", "Scheduled"},
		`metadata: {name: ` + strings.Repeat("a", 64) + `}`: {"metadata.name", "Scheduled"},
	} {
		s, policy, report := nightly(t, overlay)
		require.Len(t, report.Problems, 1, overlay)
		assert.NotEmpty(t, report.Problems[0].Fix, overlay)
		status := reconcileSchedule(t, s, policy)
		assert.Equal(t, want, [2]string{report.Problems[0].Field.String(), status.ScheduleState}, overlay)
		assert.Contains(t, status.Reason, want[0])
	}
	_, _, report := nightly(t, `metadata: {name: `+strings.Repeat("a", 63)+`}`)
	assert.Empty(t, report.Problems)
}

func TestRunsThatShareADriversNameGetAWarning(t *testing.T) {
	for template, field := range map[string]string{
		"{driver: {podName: a}}":                             "spec.template.driver.podName",
		"{sparkConf: {spark.kubernetes.driver.pod.name: a}}": "spec.template.sparkConf[spark.kubernetes.driver.pod.name]",
	} {
		_, _, report := nightly(t, "spec: {template: "+template+"}")
		assert.Equal(t, []string{field}, fieldsIn(report.Warnings))
	}
}

func TestASuspendedScheduleKeepsKubeflowsFieldsThroughATakeover(t *testing.T) {
	s, policy, _ := nightly(t, `
spec: {suspend: true}
status: {scheduleState: Scheduled, nextRun: "2025-12-31T01:30:00Z", lastRun: "2025-12-30T01:30:00Z", lastRunName: last, pastFailedRunNames: [old]}`)
	before, day := s.Status, 24*time.Hour
	status := reconcileSchedule(t, s, policy,
		schedule.Run{Name: "old", UID: "old", Owned: true, CreatedAt: newYear.Add(-3 * day), EndedAt: newYear.Add(-2 * day)},
		schedule.Run{Name: "last", UID: "last", Owned: true, CreatedAt: newYear.Add(-2 * day)})
	assert.Equal(t, []string{"last"}, status.Firesteel.Active)
	status.Firesteel, status.Conditions, status.ObservedGeneration = nil, nil, 0
	assert.Equal(t, before, status)
}

func TestARunThatAnEditWillRerunHasNotEnded(t *testing.T) {
	var run kubeflow.SparkApplication
	require.NoError(t, yaml.Unmarshal([]byte(`
metadata: {name: last, generation: 1, ownerReferences: [{kind: ScheduledSparkApplication, uid: u1}]}
status: {applicationState: {state: COMPLETED}, executionAttempts: 1, terminationTime: "2026-01-01T00:00:00Z"}`), &run))
	described := kubeflow.Schedules.DescribeRun(&run, "u1")
	assert.True(t, described.Owned && described.Succeeded)
	assert.Equal(t, newYear, described.EndedAt)

	status := run.ReadStatus()
	status.SpecDigest, status.ObservedGeneration = run.SpecDigest(), 1
	require.NoError(t, json.Unmarshal(run.EncodeStatus(status), &run.Status))
	assert.Equal(t, newYear, kubeflow.Schedules.DescribeRun(&run, "u1").EndedAt)
	run.Generation, run.Spec.Image = 2, "other"
	assert.Zero(t, kubeflow.Schedules.DescribeRun(&run, "u1").EndedAt)
}
