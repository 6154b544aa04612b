package platform_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/platform"
	"github.com/firesteel-operator/firesteel/adapters/internal/scheduled"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/schedule"
)

func inspect(t *testing.T, overlay string) (schedule.Policy, problem.List) {
	t.Helper()
	var s platform.Schedule
	for _, text := range []string{`
metadata: {name: nightly, creationTimestamp: "2026-01-01T00:00:07Z"}
spec:
  schedule: "@daily"
  template: {spec: {pyFiles: "local:///job.py", runtimeVersions: {sparkVersion: 4.1.2}, sparkConf: {spark.kubernetes.container.image: spark}}}`, overlay} {
		require.NoError(t, yaml.Unmarshal([]byte(text), &s))
	}
	var report problem.Report
	policy, _ := platform.Schedules.Inspect(&s, labels.Everything(), kinds.Options{}, &report)
	return policy, report.Problems
}

func at(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return parsed
}

func TestDueTimes(t *testing.T) {
	for name, c := range map[string]struct {
		spec  string
		times []string
	}{
		"a time that the clocks skip": {`{schedule: "30 2 * * *", timeZone: Europe/Berlin}`,
			[]string{"2026-03-28T01:30:00Z", "2026-03-29T01:00:00Z", "2026-03-30T00:30:00Z"}},
		"a time that comes twice": {`{schedule: "30 2 * * *", timeZone: Europe/Berlin}`,
			[]string{"2026-10-24T00:30:00Z", "2026-10-25T00:30:00Z", "2026-10-26T01:30:00Z"}},
		"from within the repeated hour": {`{schedule: "30 2 * * *", timeZone: Europe/Berlin}`,
			[]string{"2026-10-25T01:15:00Z", "2026-10-26T01:30:00Z"}},
		"a midnight that is skipped": {`{schedule: "@daily", timeZone: America/Santiago}`,
			[]string{"2026-09-05T04:00:00Z", "2026-09-06T04:00:00Z", "2026-09-07T03:00:00Z"}},
		"each hour, the repeated one too": {`{schedule: "@hourly", timeZone: Europe/Berlin}`,
			[]string{"2026-10-24T23:00:00Z", "2026-10-25T00:00:00Z", "2026-10-25T01:00:00Z", "2026-10-25T02:00:00Z"}},
		"an interval from the creation": {`{schedule: " @every 90s "}`,
			[]string{"2025-12-31T00:00:00Z", "2026-01-01T00:01:37Z", "2026-01-01T00:03:07Z"}},
		"a leap day": {`{schedule: "0 0 29 FEB *"}`, []string{"2026-01-01T00:00:00Z", "2028-02-29T00:00:00Z"}},
	} {
		policy, problems := inspect(t, "spec: "+c.spec)
		require.Empty(t, problems, name)
		for i, want := range c.times[1:] {
			assert.Equal(t, want, policy.Times.Next(at(t, c.times[i])).UTC().Format(time.RFC3339), name)
		}
	}
}

func TestADailyTimeComesOnceADayInEveryZone(t *testing.T) {
	for _, zone := range []string{"Europe/Berlin", "America/New_York", "America/Havana", "Australia/Lord_Howe", "Africa/Cairo", "Asia/Kolkata"} {
		for _, fields := range []string{"0 0", "30 1", "15 2", "0 3", "30 23"} {
			policy, _ := inspect(t, "spec: {schedule: '"+fields+" * * *', timeZone: "+zone+"}")
			first := policy.Times.Next(at(t, "2026-01-10T00:00:00Z"))
			due := first
			for range 365 {
				due = policy.Times.Next(due)
			}
			assert.Equal(t, first.AddDate(1, 0, 0), due, "%s in %s", fields, zone)
		}
	}
}

func TestABadScheduleNamesItsField(t *testing.T) {
	for overlay, field := range map[string]string{
		`spec: {schedule: ""}`:                                               "spec.schedule",
		`spec: {schedule: "0 30 2 * * *"}`:                                   "spec.schedule",
		`spec: {schedule: "61 * * * *"}`:                                     "spec.schedule",
		`spec: {schedule: "0 0 30 2 *"}`:                                     "spec.schedule",
		`spec: {schedule: "TZ=UTC"}`:                                         "spec.schedule",
		`spec: {schedule: "@every 0s"}`:                                      "spec.schedule",
		`spec: {schedule: "@every 1500ms"}`:                                  "spec.schedule",
		`spec: {timeZone: Berlin}`:                                           "spec.timeZone",
		`spec: {timeZone: Local}`:                                            "spec.timeZone",
		`spec: {failedJobsHistoryLimit: -1}`:                                 "spec.failedJobsHistoryLimit",
		`spec: {startingDeadlineSeconds: -5}`:                                "spec.startingDeadlineSeconds",
		`spec: {template: {metadata: {labels: {team: "a b"}}}}`:              "spec.template.metadata.labels.team",
		`spec: {template: {spec: {sparkConf: {spark.driver.memory: lots}}}}`: "spec.template.spec.sparkConf[spark.driver.memory]",
		`metadata: {labels: {kueue.x-k8s.io/queue-name: team}}`:              "metadata.labels[kueue.x-k8s.io/queue-name]",
		`metadata: {name: a23456789-123456789-123456789-123456789-12345678}`: "metadata.name",
	} {
		_, problems := inspect(t, overlay)
		require.Len(t, problems, 1, overlay)
		assert.Equal(t, field, problems[0].Field.String(), overlay)
		assert.NotEmpty(t, problems[0].Fix, overlay)
	}
}

func decide(policy schedule.Policy, status schedule.Status, now time.Time) schedule.Plan {
	return schedule.Decide(policy, status, schedule.Observed{Results: plan.Results{schedule.LookAtRuns: nil, schedule.ConfirmRuns: nil}}, now)
}

func TestAfterYearsOnlyTheLatestTimeRuns(t *testing.T) {
	policy, _ := inspect(t, `spec: {schedule: "@every 1s"}`)
	now := at(t, "2036-01-01T00:00:00Z")
	next := decide(policy, schedule.Status{}, now)
	assert.Equal(t, schedule.CreateRun, next.Action)
	assert.Equal(t, now, next.Due)
}

func TestAnEditMakesNoPastTimeDueAndAStoredStatusIsSettled(t *testing.T) {
	policy, _ := inspect(t, "")
	now := at(t, "2026-01-01T12:00:00Z")
	status := decide(policy, schedule.Status{}, now).Status
	edited, _ := inspect(t, `spec: {schedule: "0 10 * * *", timeZone: Europe/Berlin}`)
	next := decide(edited, status, now)
	assert.Empty(t, next.Action)
	assert.Equal(t, at(t, "2026-01-02T09:00:00Z"), next.Status.Next)
	assert.False(t, decide(edited, scheduled.ReadStatus(new(scheduled.WriteStatus(next.Status))), now.Add(time.Hour)).Save)
}

func TestATypingErrorThatIsTakenBackLosesNoTime(t *testing.T) {
	policy, _ := inspect(t, "")
	typo, problems := inspect(t, "spec: {timeZone: Berlin}")
	typo.Invalid = problems.Error()
	evening, morning := at(t, "2026-01-01T17:00:00Z"), at(t, "2026-01-02T09:00:00Z")
	broken := decide(typo, decide(policy, schedule.Status{}, evening).Status, evening)
	assert.Equal(t, evening.Add(time.Minute), broken.WakeAt)
	assert.Equal(t, at(t, "2026-01-02T00:00:00Z"), decide(policy, broken.Status, morning).Due)

	edited, _ := inspect(t, "spec: {timeZone: Europe/Berlin}")
	assert.Equal(t, schedule.ScheduleEdited, decide(edited, broken.Status, morning).Status.Skipped.Reason)
}
