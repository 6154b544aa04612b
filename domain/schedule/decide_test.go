package schedule_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/schedule"
)

var created = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func at(minutes int) time.Time { return created.Add(time.Duration(minutes) * time.Minute) }

func hourly() schedule.Policy {
	return schedule.Policy{
		Name: "etl", CreatedAt: created, Generation: 1, Times: schedule.Every{Origin: created, Period: time.Hour}, Timetable: "hourly",
		Concurrency: schedule.Allow, KeepSucceeded: 1, KeepFailed: 1,
		NameUnit: time.Second, Drifts: true, CountsOnceScheduled: true, PrunesAtStart: true, Portable: true,
	}
}

func decide(policy schedule.Policy, status schedule.Status, now time.Time, runs ...schedule.Run) schedule.Plan {
	return schedule.Decide(policy, status, schedule.Observed{Results: plan.Results{schedule.LookAtRuns: nil, schedule.ConfirmRuns: nil}, Runs: runs}, now)
}

func unconfirmed(due time.Time) schedule.Run {
	return schedule.Run{Name: hourly().RunName(due), UID: "new", Owned: true, Due: due, CreatedAt: due, Unconfirmed: true}
}

func foreign(name string, minute int) schedule.Run {
	return schedule.Run{Name: name, UID: name, Owned: true, CreatedAt: at(minute)}
}

func inherited(lastMinute, nextMinute int) schedule.Status {
	return schedule.Status{Last: schedule.Record{Name: "last"}, LastStart: at(lastMinute), Next: at(nextMinute)}
}

func TestRunNames(t *testing.T) {
	policy := hourly()
	for unit, want := range map[time.Duration]string{
		0: "etl-20260101-000000", time.Nanosecond: "etl-1767225600000000000", time.Millisecond: "etl-1767225600000", time.Minute: "etl-29453760",
	} {
		policy.NameUnit = unit
		assert.Equal(t, want, policy.RunName(created))
	}
	policy.NameUnit, policy.Times = time.Minute, schedule.Every{Period: 5 * time.Second}
	assert.Equal(t, "etl-1767225600", policy.RunName(created), "minutes would not tell its runs apart")

	policy.NameUnit, policy.Name = time.Nanosecond, strings.Repeat("a", 33)+"-"+strings.Repeat("b", 10)
	other := policy
	other.Name += "c"
	assert.Regexp(t, `^a{33}-[0-9a-f]{8}-1767225600000000000$`, policy.RunName(created))
	assert.NotEqual(t, policy.RunName(created), other.RunName(created))
}

func TestAnIntervalCountsFromALateStart(t *testing.T) {
	next := decide(hourly(), schedule.Status{}, at(170))
	assert.Equal(t, at(120), next.Due)
	assert.Equal(t, at(230), decide(hourly(), schedule.Status{}, at(170), unconfirmed(next.Due)).Status.Next)
}

func TestOneThatWasCreatedSuspendedOwesNoRun(t *testing.T) {
	policy := hourly()
	policy.Suspend = true
	status := decide(policy, schedule.Status{}, at(1)).Status
	policy.Suspend, policy.Generation = false, 2
	next := decide(policy, status, at(500))
	assert.Empty(t, next.Action)
	assert.Equal(t, at(560), next.Status.Next)
}

func TestATakeoverKeepsTheNextTimeUntilAnEdit(t *testing.T) {
	status := decide(hourly(), inherited(77, 1000), at(100), foreign("last", 77)).Status
	assert.Equal(t, at(1000), status.Next)
	assert.False(t, decide(hourly(), status, at(999), foreign("last", 77)).Save)
	assert.Equal(t, at(1000), decide(hourly(), status, at(1001)).Due)

	edited := hourly()
	edited.Timetable = "other"
	assert.Equal(t, at(260), decide(edited, status, at(200)).Status.Next)
}

func TestATakeoverRunsAMissedTimeOnce(t *testing.T) {
	cached := schedule.Observed{Results: plan.Results{schedule.LookAtRuns: nil}}
	assert.Equal(t, schedule.ConfirmRuns, schedule.Decide(hourly(), inherited(77, 137), cached, at(140)).Action)
	assert.Equal(t, at(137), decide(hourly(), inherited(77, 137), at(140), foreign("last", 77)).Due)

	next := decide(hourly(), inherited(77, 137), at(140), foreign("last", 77), foreign("unrecorded", 138))
	assert.Empty(t, next.Action)
	assert.Equal(t, "unrecorded", next.Status.Last.Name)
	assert.Equal(t, at(198), next.Status.Next)
}

func TestReplaceWaitsUntilARunIsAdopted(t *testing.T) {
	policy, run := hourly(), foreign("last", 77)
	policy.Concurrency = schedule.Replace
	assert.Equal(t, schedule.DeleteRuns, decide(policy, inherited(77, 137), at(140), run).Action)
	run.Unguarded = true
	assert.Empty(t, decide(policy, inherited(77, 137), at(140), run).Action)
}

func TestARunThatWasHandedBackUnconfirmedIsNoStray(t *testing.T) {
	recorded, launched := unconfirmed(at(60)), unconfirmed(at(60))
	recorded.Name, launched.Launched = "last", true
	for _, run := range []schedule.Run{recorded, launched} {
		assert.Equal(t, schedule.ReleaseRun, decide(hourly(), inherited(60, 120), at(100), run).Action)
	}
}

func TestARunThatWasCreatedIsRecordedEvenIfSuspendedSince(t *testing.T) {
	policy := hourly()
	status := decide(policy, schedule.Status{}, at(1)).Status
	policy.Suspend = true
	assert.Equal(t, at(60), decide(policy, status, at(61)).Status.Next)
	next := decide(policy, status, at(61), unconfirmed(at(60)))
	assert.Equal(t, schedule.ReleaseRun, next.Action)
	assert.Equal(t, at(121), next.Status.Next)
}

func TestTheHistoryIsPrunedWhenARunStarts(t *testing.T) {
	var runs []schedule.Run
	for i, name := range []string{"first", "last"} {
		run := foreign(name, 60*i)
		run.EndedAt, run.Succeeded = at(60*i+5), true
		runs = append(runs, run)
	}
	next := decide(hourly(), inherited(60, 120), at(100), runs...)
	assert.Empty(t, next.Action)
	assert.Equal(t, []string{"first"}, next.Status.PastSucceeded)

	started := decide(hourly(), next.Status, at(120), append(runs, unconfirmed(at(120)))...).Status
	assert.Equal(t, []string{"last"}, started.PastSucceeded)
	assert.Equal(t, runs[:1], decide(hourly(), started, at(120), runs...).Runs)
}
