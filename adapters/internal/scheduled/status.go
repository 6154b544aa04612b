package scheduled

import (
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	api "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/platform"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/schedule"
)

// ReadStatus returns a stored status as the rules take it.
func ReadStatus(stored *api.ScheduleStatus) schedule.Status {
	status := schedule.Status{
		Through: ReadTime(stored.SettledThrough), Timetable: stored.Timetable, Last: schedule.Record{Due: ReadTime(stored.LastScheduleTime)},
		Next: ReadTime(stored.NextScheduleTime), LastSuccess: ReadTime(stored.LastSuccessfulTime),
		Active: stored.Active, ObservedGeneration: stored.ObservedGeneration,
	}
	if run := stored.LastRun; run != nil {
		status.Last.Name, status.Last.UID = run.Name, run.UID
	}
	if skip := stored.LastSkipped; skip != nil {
		status.Skipped = schedule.Skip{From: ReadTime(skip.Time), Reason: skip.Reason, Message: skip.Message}
	}
	for _, condition := range apache.ReadConditions(stored.Conditions, time.Time{}) {
		if condition.Type == lifecycle.ConditionReady {
			status.Ready = condition
		}
	}
	return status
}

// WriteStatus returns what to store.
func WriteStatus(status schedule.Status) api.ScheduleStatus {
	stored := api.ScheduleStatus{
		SettledThrough: WriteTime(status.Through), Timetable: status.Timetable, LastScheduleTime: WriteTime(status.Last.Due),
		NextScheduleTime: WriteTime(status.Next), LastSuccessfulTime: WriteTime(status.LastSuccess),
		Active: status.Active, ObservedGeneration: status.ObservedGeneration,
	}
	if run := status.Last; run.UID != "" {
		stored.LastRun = &api.RunReference{Name: run.Name, UID: run.UID}
	}
	if skip := status.Skipped; skip.Reason != "" {
		stored.LastSkipped = &api.Skip{Time: WriteTime(skip.From), Reason: skip.Reason, Message: skip.Message}
	}
	if status.Ready.Type != "" {
		stored.Conditions = apache.WriteConditions([]lifecycle.Condition{status.Ready})
	}
	return stored
}

// ReadTime takes what is no time for none.
func ReadTime(text string) time.Time { return apache.ParseTime(text, time.Time{}) }

// WriteTime leaves out a time that is zero.
func WriteTime(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return apache.FormatTime(at)
}
