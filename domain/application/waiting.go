package application

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// waiting takes an attempt from Submitted or ScheduledToRestart to its launch.
func (d *decision) waiting() reconcile.Next {
	if d.Results.Tried(plan.LaunchDriver) {
		return d.recordLaunch()
	}

	// A start that has begun comes first. Holding it instead would strand a
	// driver that nobody watches, and launching again would run it twice.
	d.followAttempt()
	_, seen := d.driver()
	if next, ok := d.LookAtPods(seen || d.Status.Launch != nil, plan.SuspendCheckFailed); !ok {
		return next
	}
	if driver, begun := d.driver(); begun {
		return d.finishLaunch(driver)
	}

	if next, ok := d.rerunWaiting(); !ok {
		return next
	}
	d.inherit()
	if next, ok := d.CheckCopy(); !ok {
		return next
	}
	if d.policy.EndRecorded {
		return d.alreadyEnded()
	}
	if halt, halts := d.halt(); halts && !slices.ContainsFunc(d.others, d.adoptable) {
		return d.haltIdle(halt)
	}
	if next, ok := d.settleOthers(); !ok {
		return next
	}
	if next, held := d.hold(); held {
		return next
	}
	if due := d.policy.Restart.Due(d.Status); d.State() == lifecycle.ScheduledToRestart && d.Now.Before(due) {
		why := d.backingOff(due)
		if next, ok := d.Vacate(d.order(), plan.ReconcileError, why); !ok {
			return next
		}
		d.WakeBy(due)
		return d.Wait(why)
	}
	if next, ok := d.ClearLeftovers(d.order()); !ok {
		return next
	}
	if next, ok := d.Admit(d.order()); !ok {
		return next
	}
	// Even a first attempt can have a driver before it: a restore creates pods first.
	if next, ok := d.LookAtPods(true, plan.SuspendCheckFailed); !ok {
		return next
	}
	if next, ok := d.clearName(); !ok {
		return next
	}
	if next, ok := d.confirmDefaults(); !ok {
		return next
	}
	d.noteCompanions()
	d.Status.SubmissionID = ""
	return d.Launch(plan.LaunchDriver)
}

// adoptLaunch gives a marker to an attempt that started without one.
func (d *decision) adoptLaunch() (reconcile.Next, bool) {
	if d.Status.Launch == nil {
		d.noteCompanions()
	}
	return d.Adopt()
}

// hold returns what stands in for a start that may not happen.
func (d *decision) hold() (next reconcile.Next, held bool) {
	switch {
	case d.Spec.Draining:
		return d.AwaitNamespace(d.order()), true
	case d.policy.Unconfirmed:
		return d.Await(d.order(), unconfirmed, d.Settings.HoldInterval, false), true
	case d.Spec.Invalid != "" && !d.Spec.AwaitsDefaults:
		return d.refuse(), true
	case d.Spec.Suspend:
		return d.Hold(d.order()), true
	case d.Spec.Invalid != "":
		return d.awaitDefaults(), true
	}
	return reconcile.Next{}, false
}

// alreadyEnded holds a copy of an application that has ended, as a restore from a backup makes.
func (d *decision) alreadyEnded() reconcile.Next {
	why := plan.Explanation{
		Reason: plan.AlreadyEnded, Next: "Nothing, while it has the annotation.",
		Message: "It does not run, because the annotation " + EndAnnotation + " says that it has ended before, " +
			"as after a restore from a backup. Removing the annotation allows a run.",
		Advice: "To run it again, remove the annotation " + EndAnnotation + ".",
	}
	if next, ok := d.Vacate(d.order(), plan.ReconcileError, why); !ok {
		return next
	}
	d.Publish(plan.Event{Warning: true, Reason: why.Reason, Message: why.Message})
	return d.Wait(why)
}

// refuse ends an application whose spec cannot run. A retry would fail the
// same way, so the outcome is final at once.
func (d *decision) refuse() reconcile.Next {
	if next, ok := d.LookAtPods(true, plan.SuspendCheckFailed); !ok {
		return next
	}
	// A restored status can be behind a driver that runs, and a final outcome must not overlap with that.
	if slices.ContainsFunc(d.Remains.Pods, func(pod lifecycle.Pod) bool { return pod.Role == quota.Driver && !pod.Ended() }) {
		if next, ok := d.ClearLeftovers(d.order()); !ok {
			return next
		}
	}
	if next, ok := d.confirmDefaults(); !ok {
		return next
	}
	if d.edited() {
		d.Status.SpecDigest = d.Spec.Digest // So that undoing the edit is one too.
	}
	d.Enter(lifecycle.Entry{State: cmp.Or(d.policy.InvalidState, lifecycle.SchedulingFailure), Message: d.Spec.Invalid})
	d.Conclude()
	return d.Again(d.stopped())
}

func (d *decision) recordLaunch() reconcile.Next {
	// A launch that is rejected after its pod still has executors to wait for.
	if d.launched.UID != "" {
		d.Status.Driver = d.launched
	}
	if next, ok := d.Launched(plan.LaunchDriver, plan.ReconcileError); !ok {
		return next
	}
	d.requested(d.launched, d.Now)
	return d.awaitDriver()
}

func (d *decision) finishLaunch(driver lifecycle.Pod) reconcile.Next {
	if next, ok := d.adoptLaunch(); !ok {
		return next
	}
	if next, ok := d.awaitDefaultsToFinish(driver); !ok {
		return next
	}
	// After an edit, the rest might ask for pods that were never admitted, or
	// be impossible to build. The driver's timeouts then decide.
	buildable := d.Spec.Invalid == "" && (!d.Queued() || !d.Reshaped() || d.Claim.Exists && d.Claim.Demand.SamePods(d.Spec.Demand))
	if buildable && !driver.Ended() && len(exited(driver)) == 0 && driver.Deletion == nil && !d.Results.Tried(plan.FinishLaunch) {
		return d.Do(reconcile.Launching, plan.Effect{Action: plan.FinishLaunch, Pods: []lifecycle.Pod{driver}})
	}
	identity := lifecycle.Driver{Name: driver.Name, UID: driver.UID}
	at := d.launchTime(driver)
	if err := d.Results[plan.FinishLaunch]; err != nil {
		d.Status.Driver = identity
		// Retrying must not keep a driver from its suspension, eviction or timeout.
		interruption, next, ok := d.Interruption()
		if !ok {
			return next
		}
		limit := d.policy.Timeouts.DriverStart
		if interruption.State != "" || limit > 0 && d.Now.Sub(at) >= limit {
			d.Note(plan.ReconcileError, err)
		} else if next, ok := d.Launched(plan.FinishLaunch, plan.ReconcileError); !ok {
			return next
		}
	}
	d.requested(identity, at)
	return d.running()
}

// launchTime is when a driver was created, however late it is found.
func (d *decision) launchTime(driver lifecycle.Pod) time.Time {
	switch since := d.Status.Current().At; {
	case driver.CreatedAt.IsZero() || driver.CreatedAt.After(d.Now):
		return d.Now
	case driver.CreatedAt.Before(since):
		return since
	}
	return driver.CreatedAt
}

func (d *decision) requested(driver lifecycle.Driver, at time.Time) {
	d.Status.Driver = driver
	d.Enter(lifecycle.Entry{State: lifecycle.DriverRequested, At: at, Message: "Requested driver pod " + driver.Name + "."})
}

func (d *decision) backingOff(due time.Time) plan.Explanation {
	message := fmt.Sprintf("Attempt %d starts at %s.", d.Status.Attempt.ID, due.UTC().Format(time.RFC3339))
	advice := "To restart sooner, lower the backoff in spec.applicationTolerations.restartConfig."
	if d.policy.Restart.Linear {
		advice = ""
	}
	if cause := restart.Cause(d.Status); cause.State != "" {
		message += " The last one ended in " + string(cause.State) + ". " + cause.Message
	}
	return plan.Explanation{
		Reason: "BackingOff", Message: message, Next: "It restarts.", NextAt: due, Advice: advice,
	}
}
