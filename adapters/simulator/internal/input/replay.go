package input

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// maxReplayedRuns bounds how many forgotten attempts are made up.
const maxReplayedRuns = 100

// An unendedRun was still going when its history was exported.
type unendedRun struct {
	job   *job
	since time.Time
}

var stalls = map[lifecycle.State]memory.Stall{
	lifecycle.DriverStartTimedOut:    memory.DriverPending,
	lifecycle.DriverReadyTimedOut:    memory.DriverUnready,
	lifecycle.ExecutorsStartTimedOut: memory.ExecutorsPending,
}

var restartPolicies = []string{string(restart.Never), string(restart.Always), string(restart.OnFailure), string(restart.OnInfrastructureFailure)}

// checkHistory names the entries that the operator's reader would silently repair, since that changes a duration or an outcome.
func (l *loader) checkHistory(doc manifest.Document, resource kinds.Resource) {
	app, hasHistory := resource.(*apache.SparkApplication)
	if !hasHistory {
		return
	}
	stored := &app.Status
	check := func(path string, history map[string]v1.State) {
		for _, key := range slices.Sorted(maps.Keys(history)) {
			entry := history[key]
			if !lifecycle.State(entry.CurrentStateSummary).Known() {
				l.found.Warn("%s: %.60q is not a known state, so the entry is left out", findings.At(doc, path+"["+key+"].currentStateSummary"), entry.CurrentStateSummary)
			} else if _, err := time.Parse(time.RFC3339, entry.LastTransitionTime); err != nil {
				l.found.Warn("%s: %.60q is not a time such as 2026-03-25T08:30:00Z, so that of the entry before stands in",
					findings.At(doc, path+"["+key+"].lastTransitionTime"), entry.LastTransitionTime)
			}
		}
	}
	if previous := stored.PreviousAttemptSummary; previous != nil {
		check("status.previousAttemptSummary.stateTransitionHistory", previous.StateTransitionHistory)
	}
	check("status.stateTransitionHistory", stored.StateTransitionHistory)
}

// replay turns a stored history into runs. The time spent waiting, and in runs that a suspension or an
// eviction cut short, belongs to the old quota and is left out.
func (l *loader) replay(j *job, status lifecycle.Status) {
	history := status.History
	if status.Previous != nil {
		history = slices.Concat(status.Previous.History, history)
	}
	if len(history) == 0 {
		return
	}
	if j.arrival.Date.IsZero() {
		j.arrival.Date = history[0].At
	}
	if last := status.Current().At; last.After(l.exported) {
		l.exported = last
	}
	if now := status.Current(); now.State.Terminal() {
		j.ended = now.At
	}
	if since := j.readRuns(history); !since.IsZero() {
		j.Runs = append(j.Runs, workload.Run{})
		l.unended = append(l.unended, unendedRun{j, since})
	}
	if missing := int(min(status.Attempt.Restarts+1, maxReplayedRuns)) - len(j.Runs); missing > 0 && len(j.Runs) > 1 {
		j.Runs = append(slices.Repeat(j.Runs[:1], missing), j.Runs...)
		l.found.Warn("some histories have lost their first attempts; the earliest that is stored stands in for them")
	}
	// Nothing says how it would have gone on, so the replay stops where the history does.
	if len(j.Runs) > 0 {
		ended := status.Current().State.Terminal()
		j.Policy.Suspend = j.Policy.Suspend && !ended
		// A spec that the operator refuses is final whatever the restart policy, and a refused launch is not.
		if j.Policy.Restart.When == restart.Always || ended && j.Runs[len(j.Runs)-1].Rejection != "" {
			j.Policy.Restart.MaxAttempts, j.Policy.Restart.ResetAfter = int64(len(j.Runs)-1), nil
		}
	}
}

// readRuns adds the runs that ended, and returns the start of one that has not.
func (j *job) readRuns(history lifecycle.History) (since time.Time) {
	started := false
	for _, entry := range history {
		switch state := entry.State; {
		case state == lifecycle.DriverRequested:
			since, started = entry.At, false
		case state.Running() && !started:
			if !since.IsZero() {
				j.StartDelay = new(max(0, entry.At.Sub(since)))
			}
			since, started = entry.At, true
		case state.Running():
		case state == lifecycle.SchedulingFailure:
			run := workload.Run{Rejection: cmp.Or(entry.Message, "The export gives no cause.")}
			j.Runs, since, started = append(j.Runs, run), time.Time{}, false
		case state.Stopping() && (!since.IsZero() || len(j.Runs) == 0):
			run := workload.Run{Run: memory.Run{Stall: stalls[state]}}
			if !since.IsZero() {
				run.Duration = max(0, entry.At.Sub(since))
			}
			if state != lifecycle.Succeeded {
				run.ExitCode = 1
			}
			j.Runs, since, started = append(j.Runs, run), time.Time{}, false
		default:
			since, started = time.Time{}, false
		}
	}
	return since
}

// endRuns lets the runs that were still going succeed at the time of the export.
func (l *loader) endRuns() {
	for _, run := range l.unended {
		run.job.Runs[len(run.job.Runs)-1].Duration = max(0, l.exported.Sub(run.since))
	}
	if n := len(l.unended); n > 0 {
		l.found.Warn("applications that were still running (%d, such as %s) succeed after the time that the export shows for them", n, l.unended[0].job.Ref.Key)
	}
}
