package invariant

import (
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

func (c *Checker) checkStatus(ref memory.Ref, seen *record, after lifecycle.Status) {
	before := seen.status
	was, is := before.Current().State, after.Current().State
	if len(before.History) == 0 && (is == lifecycle.Failed && ref.Kind == lifecycle.Cluster || is == "") {
		return // planted by the test, as an older operator left it
	}
	final := was == lifecycle.ResourceReleased || ref.Kind == lifecycle.Cluster && was == lifecycle.Failed ||
		was == lifecycle.TerminatedWithoutReleaseResources && is != lifecycle.ResourceReleased
	if final {
		c.Failf(ref, "a resource that ended in %s was written to", was)
	}
	if before.Outcome != "" && before.Outcome != after.Outcome {
		c.Failf(ref, "the outcome changed from %s to %q", before.Outcome, after.Outcome)
	}
	if len(after.History) > maxEntries || after.Previous != nil && len(after.Previous.History) > maxEntries {
		c.Failf(ref, "the history has grown to %d entries", len(after.History))
	}

	entries := after.History
	if after.Previous != nil {
		entries = slices.Concat(after.Previous.History, after.History)
	}
	for _, entry := range entries {
		switch at := slices.IndexFunc(before.History, func(old lifecycle.Entry) bool { return old.Key == entry.Key }); {
		case at >= 0 && (before.History[at].State != entry.State || !before.History[at].At.Equal(entry.At)):
			c.Failf(ref, "stored entry %d was rewritten", entry.Key)
		case len(before.History) == 0 || entry.Key > before.Current().Key:
			c.checkEntry(ref, seen, entry, after)
		}
	}
	if is.Waiting() && after.Attempt.ID != before.Attempt.ID {
		return
	}
	if after.Attempt != before.Attempt {
		c.Failf(ref, "the counters moved from %+v to %+v within an attempt", before.Attempt, after.Attempt)
	}
}

func (c *Checker) checkEntry(ref memory.Ref, seen *record, entry lifecycle.Entry, after lifecycle.Status) {
	old := seen.status.Attempt
	switch {
	case entry.State == lifecycle.DriverRequested:
		seen.launched = entry
	case entry.State.Stopping():
		if seen.stopped.State != "" {
			c.Failf(ref, "one attempt has two outcomes: %s and %s", seen.stopped.State, entry.State)
		}
		seen.stopped = entry
	case entry.State == lifecycle.ScheduledToRestart:
		c.checkRestart(ref, seen, after.Attempt)
	case entry.State == lifecycle.Submitted && entry.Key > 0 && ref.Kind == lifecycle.Application:
		if want := (lifecycle.Attempt{ID: old.ID + 1, Restarts: old.Restarts, Failures: old.Failures}); after.Attempt != want {
			c.Failf(ref, "resuming moved the counters from %+v to %+v", old, after.Attempt)
		}
	}
	if entry.State.Waiting() {
		seen.launched, seen.stopped = lifecycle.Entry{}, lifecycle.Entry{}
	}
}

func (c *Checker) checkRestart(ref memory.Ref, seen *record, got lifecycle.Attempt) {
	policy, old, outcome := c.policies[c.World.Inspect(ref).Resource.UID], seen.status.Attempt, seen.stopped.State
	want := lifecycle.Attempt{ID: old.ID + 1, Restarts: old.Restarts + 1}
	switch {
	case policy.ResetAfter != nil && seen.launched.State != "" && seen.stopped.At.Sub(seen.launched.At) >= *policy.ResetAfter:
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
