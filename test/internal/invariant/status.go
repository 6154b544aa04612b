package invariant

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// failurePeriod is the least time between two writes that only tell of executors' failures.
const failurePeriod = 30 * time.Second

func refOf(s memory.Snapshot) memory.Ref {
	return memory.Ref{Kind: s.Resource.Kind, Key: s.Resource.Key}
}

func (c *Checker) checkStatus(seen *record, now memory.Snapshot) {
	ref, before, after := refOf(now), seen.status, now.Resource.Status
	was, is := before.Current().State, after.Current().State
	if len(before.History) == 0 && ((is.Terminal() || is == lifecycle.Failed) && after.Outcome == "" && after.ObservedGeneration == 0 || is == "") {
		return // planted by the test, as an older operator left it
	}
	final := was == lifecycle.ResourceReleased || ref.Kind == lifecycle.Cluster && was == lifecycle.Failed ||
		was == lifecycle.TerminatedWithoutReleaseResources && is != lifecycle.ResourceReleased
	if final {
		c.checkEnded(before, now)
	}
	if before.Outcome != "" && before.Outcome != after.Outcome {
		c.Failf(ref, "the outcome changed from %s to %q", before.Outcome, after.Outcome)
	}
	if len(after.History) > maxEntries || after.Previous != nil && len(after.Previous.History) > maxEntries {
		c.Failf(ref, "the history has grown to %d entries", len(after.History))
	}

	if last, next := before.ExecutorFailure, after.ExecutorFailure; last != next && last.Reason != "" && next.Reason != "" &&
		before.Current().Key == after.Current().Key && next.RecordedAt.Sub(last.RecordedAt) < failurePeriod {
		c.Failf(ref, "executors' failures were written twice in %s", next.RecordedAt.Sub(last.RecordedAt))
	}

	// Following an adopted driver moves the attempt's number, and nothing else.
	for _, run := range now.Runs {
		if run.Attempt > seen.status.Attempt.ID && (was == "" || was.Waiting() || was.Running()) && run.Attempt <= after.Attempt.ID {
			seen.status.Attempt.ID = run.Attempt
		}
	}
	c.checkEntries(seen, now)
	if restarted := is.Waiting() && after.Attempt.ID != seen.status.Attempt.ID; !restarted && after.Attempt != seen.status.Attempt {
		c.Failf(ref, "the counters moved from %+v to %+v within an attempt", before.Attempt, after.Attempt)
	}
}

// checkEnded lets an ended status follow the generation, and get the outcome that an older operator left out.
func (c *Checker) checkEnded(before lifecycle.Status, now memory.Snapshot) {
	want, after := before, now.Resource.Status
	if want.ObservedGeneration = now.Spec.Generation; before.Outcome == "" {
		want.Outcome, want.Conditions = lifecycle.Failed, after.Conditions
		if before.History.Reached(lifecycle.Succeeded) {
			want.Outcome = lifecycle.Succeeded
		}
	}
	if c.policies[now.Resource.UID].RerunsOnEdit {
		want.SpecDigest, want.Companions = cmp.Or(before.SpecDigest, after.SpecDigest), after.Companions
		want.DropCondition(lifecycle.ConditionUpToDate)
		after.DropCondition(lifecycle.ConditionUpToDate)
	}
	if !reflect.DeepEqual(want, after) {
		c.Failf(refOf(now), "a resource that ended in %s was written to", before.Current().State)
	}
}

func (c *Checker) checkEntries(seen *record, now memory.Snapshot) {
	before, after := seen.status, now.Resource.Status
	entries := after.History
	if after.Previous != nil {
		entries = slices.Concat(after.Previous.History, after.History)
	}
	for _, entry := range entries {
		switch at := slices.IndexFunc(before.History, func(old lifecycle.Entry) bool { return old.Key == entry.Key }); {
		case at >= 0 && (before.History[at].State != entry.State || !before.History[at].At.Equal(entry.At)):
			c.Failf(refOf(now), "stored entry %d was rewritten", entry.Key)
		case len(before.History) == 0 || entry.Key > before.Current().Key:
			c.checkOutcome(seen, entry, now)
			c.checkHalts(seen, entry, now)
			c.checkEntry(seen, entry, now)
		}
	}
}

func (c *Checker) checkEntry(seen *record, entry lifecycle.Entry, now memory.Snapshot) {
	ref, old, after := refOf(now), seen.status.Attempt, now.Resource.Status
	linear := c.policies[now.Resource.UID].Restart.Linear
	switch stopped := seen.attempt.stopped.State; {
	case entry.State == lifecycle.DriverRequested:
		seen.attempt.launched = entry
	case entry.State.Stopping():
		if stopped == lifecycle.Succeeded || stopped != "" && entry.State != lifecycle.Succeeded {
			c.Failf(ref, "one attempt has two outcomes: %s and %s", stopped, entry.State)
		}
		seen.attempt.stopped = entry
	case entry.State == lifecycle.ScheduledToRestart && !seen.attempt.restored && linear:
		c.checkLinearRestart(seen, now)
	case entry.State == lifecycle.ScheduledToRestart && !seen.attempt.restored:
		c.checkRestart(seen, now)
	case entry.State == lifecycle.Submitted && entry.Key > 0 && ref.Kind == lifecycle.Application:
		want := lifecycle.Attempt{ID: old.ID + 1, Restarts: old.Restarts, Failures: old.Failures}
		if linear {
			want.SchedulingFailures = old.SchedulingFailures
		}
		if after.Attempt != want {
			c.Failf(ref, "resuming moved the counters from %+v to %+v", old, after.Attempt)
		}
	}
	if entry.State.Waiting() {
		seen.attempt = attempt{}
	}
}

// neverUp holds the outcomes of attempts that had no real run.
var neverUp = []lifecycle.State{
	lifecycle.SchedulingFailure, lifecycle.DriverStartTimedOut, lifecycle.DriverReadyTimedOut, lifecycle.ExecutorsStartTimedOut,
}

func (c *Checker) checkRestart(seen *record, now memory.Snapshot) {
	ref, got, launched, stopped := refOf(now), now.Resource.Status.Attempt, seen.attempt.launched, seen.attempt.stopped
	policy, old, outcome := c.policies[now.Resource.UID].Restart, seen.status.Attempt, stopped.State
	want := lifecycle.Attempt{ID: old.ID + 1, Restarts: old.Restarts + 1}
	switch {
	case policy.ResetAfter != nil && launched.State != "" && !slices.Contains(neverUp, outcome) && stopped.At.Sub(launched.At) >= *policy.ResetAfter:
		want.Restarts = 1
	case outcome == lifecycle.SchedulingFailure:
		want.Failures, want.SchedulingFailures = old.Failures+1, old.SchedulingFailures+1
	case outcome != lifecycle.Succeeded:
		want.Failures = old.Failures + 1
	}
	if got != want {
		c.Failf(ref, "after %s the counters are %+v, not %+v", outcome, got, want)
	}
	specific := policy.MaxOnFailure != nil && got.Failures > *policy.MaxOnFailure
	if outcome == lifecycle.SchedulingFailure && policy.MaxOnSchedulingFailure != nil {
		specific = got.SchedulingFailures > *policy.MaxOnSchedulingFailure
	}
	if policy.When == restart.Never || got.Restarts > policy.MaxAttempts || specific ||
		outcome == lifecycle.Succeeded && policy.When != restart.Always {
		c.Failf(ref, "it restarted after %s past its limits, with %+v", outcome, got)
	}
}
