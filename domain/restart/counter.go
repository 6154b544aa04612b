package restart

import (
	"fmt"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// Next is the restart counter. Given the status of a stopped attempt, it
// returns the attempt that follows, or false if the application has ended.
func (p Policy) Next(status lifecycle.Status) (lifecycle.Attempt, bool) {
	next, restarts, _ := p.next(status)
	return next, restarts
}

// Limit says which limit keeps a stopped attempt from its restart, if one does.
func (p Policy) Limit(status lifecycle.Status) string {
	_, _, limit := p.next(status)
	return limit
}

func (p Policy) next(status lifecycle.Status) (_ lifecycle.Attempt, restarts bool, limit string) {
	stop, stopped := status.History.Stop()
	if !stopped || stop.Reason != "" || status.Outcome != "" || !p.When.covers(stop.State) {
		return lifecycle.Attempt{}, false, ""
	}
	if p.Linear {
		return p.nextLinear(status, stop.State)
	}
	next := lifecycle.Attempt{ID: status.Attempt.ID + 1, Restarts: 1}
	// Waiting to start is no run, however long it took.
	if p.ResetAfter == nil || stop.State.StartFailure() || RunTime(status.History) < *p.ResetAfter {
		next.Restarts += status.Attempt.Restarts
		if stop.State.Failure() {
			next.Failures = status.Attempt.Failures + 1
		}
		if stop.State == lifecycle.SchedulingFailure {
			next.SchedulingFailures = status.Attempt.SchedulingFailures + 1
		}
	}
	if name, count, most := p.tightest(next, stop.State); count > most {
		return lifecycle.Attempt{}, false, fmt.Sprintf("No restart is left: %s is %d.", name, most)
	}
	return next, true, ""
}

// Resumed returns the attempt that follows a suspension or an eviction, which
// spends no restart.
func Resumed(attempt lifecycle.Attempt) lifecycle.Attempt {
	return lifecycle.Attempt{ID: attempt.ID + 1, Restarts: attempt.Restarts, Failures: attempt.Failures}
}

// RunTime is how long the latest attempt ran, from its launch to its outcome.
// Time held, queued or backing off lies before the launch, so never counts.
func RunTime(history lifecycle.History) time.Duration {
	stop, stopped := history.Stop()
	for _, entry := range history.Attempt() {
		// A stored time that could not be read is zero, and proves no run.
		if stopped && entry.State.Running() && !entry.At.IsZero() {
			return max(stop.At.Sub(entry.At), 0)
		}
	}
	return 0
}

// Due returns when an application in ScheduledToRestart may launch.
func (p Policy) Due(status lifecycle.Status) time.Time {
	if p.Linear {
		return p.dueLinear(status)
	}
	backoff, cause := p.Backoff, Cause(status).State
	switch {
	case cause == lifecycle.SchedulingFailure && p.BackoffForSchedulingFailure != nil:
		backoff = *p.BackoffForSchedulingFailure
	case cause.Failure() && p.BackoffForFailure != nil:
		backoff = *p.BackoffForFailure
	}
	return status.Current().At.Add(backoff)
}

// Cause returns the entry before the current one, also if it was trimmed away.
func Cause(status lifecycle.Status) lifecycle.Entry {
	if count := len(status.History); count > 1 {
		return status.History[count-2]
	}
	if status.Previous != nil && len(status.Previous.History) > 0 {
		return status.Previous.History[len(status.Previous.History)-1]
	}
	return lifecycle.Entry{}
}

func (w When) covers(outcome lifecycle.State) bool {
	return w == Always || w == OnFailure && outcome.Failure() ||
		w == OnInfrastructureFailure && outcome.InfrastructureFailure()
}

// tightest applies the overall limit, then the one most specific limit.
func (p Policy) tightest(next lifecycle.Attempt, outcome lifecycle.State) (name string, count, most int64) {
	switch {
	case next.Restarts > p.MaxAttempts:
	case outcome == lifecycle.SchedulingFailure && p.MaxOnSchedulingFailure != nil:
		return "maxRestartOnSchedulingFailure", next.SchedulingFailures, *p.MaxOnSchedulingFailure
	case outcome.Failure() && p.MaxOnFailure != nil:
		return "maxRestartOnFailure", next.Failures, *p.MaxOnFailure
	}
	return "maxRestartAttempts", next.Restarts, p.MaxAttempts
}
