package invariant

import (
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// blur is how close an exit and an interruption can be before whole seconds and clocks hide their order.
const blur = 2 * time.Second

// checkOutcome holds each new entry against what the attempt's driver really did.
func (c *Checker) checkOutcome(seen *record, entry lifecycle.Entry, now memory.Snapshot) {
	run := driverOf(seen.status.Attempt.ID, now)
	switch state := entry.State; {
	case seen.attempt.restored || seen.attempt.superseded:
	case state.Stopping() || state == lifecycle.Suspended:
		c.checkRefusal(seen, entry, now)
		c.checkVerdict(seen, entry, run, now)
		if seen.attempt.verdict == "" {
			// It can also end between the read that allows a suspension and the save.
			unread := state == lifecycle.Suspended && run.FinishedAt.Equal(c.World.Now())
			// A late save can be older than an exit, and someone's deletion can then hide that no signal caused it.
			interrupts := state == lifecycle.Suspended || strings.HasSuffix(string(state), "TimedOut") || entry.Reason != ""
			unread = unread || interrupts && c.World.Landing()
			if seen.attempt.cutoff = run.DeletedAt; !run.Reported || unread {
				seen.attempt.cutoff = plan.Earliest(run.DeletedAt, entry.At)
			}
		}
		seen.attempt.verdict = state
	case (state.Waiting() && entry.Key > 0 || state.Terminal() && !seen.status.Current().State.Terminal()) && !now.Spec.Deleting:
		c.checkLastWord(seen, run, now)
	}
}

// driverOf returns the zero value for an attempt that had no driver.
func driverOf(attempt int64, now memory.Snapshot) (found memory.DriverRun) {
	for _, run := range now.Runs {
		if run.Attempt == attempt && (found.UID == "" || run.Started || !found.Started && !run.Late) {
			found = *run
		}
	}
	return found
}

func (c *Checker) checkVerdict(seen *record, entry lifecycle.Entry, run memory.DriverRun, now memory.Snapshot) {
	switch ref := refOf(now); entry.State {
	case lifecycle.Succeeded:
		// A driver may exit 0 on the signal. Nothing tells that from a success if its node's clock is
		// slow, or if the pod was deleted and had stopped before the operator could save anything.
		unseen := !run.DeletedAt.IsZero() && !run.Drained && seen.attempt.verdict == ""
		// A drain overwrites the only mark of a node's shutdown.
		unmarked := run.Halt == "" || run.Halt == memory.Shutdown && run.Drained && seen.attempt.verdict == ""
		undecidable := unmarked && run.FinishedAt.IsZero() && run.Reported && (run.ClockSkew < 0 || unseen)
		if (run.FinishedAt.IsZero() || run.ExitCode != 0) && !undecidable {
			c.Failf(ref, "the stored outcome is a success, but the driver had none")
		}
	case lifecycle.Failed:
		if entry.Reason != "" {
			return // It blames nobody.
		}
		if run.UID == "" {
			c.Failf(ref, "the stored outcome blames a driver that it never had")
		}
		if run.Halt != "" && run.Halt != memory.Deadline && run.DeletedAt.IsZero() {
			c.Failf(ref, "the stored outcome blames the job for what its node did")
		}
	case lifecycle.SchedulingFailure:
		if slices.ContainsFunc(seen.status.History.Attempt(), func(e lifecycle.Entry) bool { return e.State == lifecycle.DriverStarted }) {
			c.Failf(ref, "the stored outcome says that a driver that ran never started")
		}
	}
}

// checkLastWord looks at an attempt that is over. It yields where the driver's end was never reported,
// its pod had no finalizer, or the end came about when it was interrupted.
func (c *Checker) checkLastWord(seen *record, run memory.DriverRun, now memory.Snapshot) {
	verdict, cutoff := seen.attempt.verdict, seen.attempt.cutoff
	seen.succeeded = verdict == lifecycle.Succeeded
	if run.FinishedAt.IsZero() || !run.Reported || run.Forced || run.Unguarded ||
		!cutoff.IsZero() && run.FinishedAt.Add(max(run.ClockSkew, 0)+blur).After(cutoff) {
		return
	}
	if seen.succeeded = run.ExitCode == 0; seen.succeeded && verdict != lifecycle.Succeeded || !seen.succeeded && !verdict.Failure() {
		c.Failf(refOf(now), "the stored outcome is %s, but the driver had exited with %d", verdict, run.ExitCode)
	}
}

// checkRefusal lets a refusal fail only an application, and only after its start timeout.
func (c *Checker) checkRefusal(seen *record, entry lifecycle.Entry, now memory.Snapshot) {
	if entry.State != lifecycle.SchedulingFailure || !strings.HasSuffix(entry.Message, plan.ErrRefused.Error()) {
		return
	}
	if c.policies[now.Resource.UID].FailsOnRefusal {
		return
	}
	if now.Resource.Kind == lifecycle.Cluster || entry.At.Sub(seen.status.Current().At) < c.policies[now.Resource.UID].Timeouts.DriverStart {
		c.Failf(refOf(now), "a refusal that could pass was final")
	}
}
