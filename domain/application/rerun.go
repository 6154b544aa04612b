package application

import (
	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// Under RerunsOnEdit a status is about one spec, and its outcome is final for that spec. An edit
// gets a status of its own, which begins as a suspension: that ends only when the old pods have gone.

// edited reports whether the spec is another than the one that the status is about.
func (d *decision) edited() bool {
	return d.policy.RerunsOnEdit && d.Spec.Digest != "" && d.Status.SpecDigest != "" && d.Status.SpecDigest != d.Spec.Digest
}

// rerunDue reports whether an attempt that has its outcome, or has not begun, gives way to an edit.
func (d *decision) rerunDue() bool {
	// Kueue's integration edits a job as it evicts it, and must not make one that has just succeeded run again.
	evicted := d.queuedElsewhere && d.Spec.Suspend
	return d.edited() && !evicted && !d.policy.Killed && !d.Spec.Draining && (d.Spec.Invalid == "" || d.Spec.AwaitsDefaults)
}

// rerun keeps only what is needed to release the old run, and what that has used.
func (d *decision) rerun() reconcile.Next {
	old := d.Status
	d.Status = lifecycle.Status{
		History: old.History, Attempt: lifecycle.Attempt{ID: old.Attempt.ID}, SpecDigest: d.Spec.Digest,
		Driver: old.Driver, SubmissionID: old.SubmissionID, Queue: old.Queue, Companions: old.Companions, Usage: old.Usage,
		ObservedGeneration: old.ObservedGeneration,
	}
	entry := specUpdate
	entry.Key, entry.At = old.Current().Key+1, d.Now
	d.Status.History = lifecycle.History{entry}
	return d.Again(plan.Explanation{Reason: string(entry.SuspendReason), Message: entry.Message, Next: "It runs again once the old pods have gone."})
}

// rerunWaiting needs no new status for an application that has not been tried, which so keeps its place in the queue.
func (d *decision) rerunWaiting() (reconcile.Next, bool) {
	switch {
	case !d.rerunDue():
	case d.Status.Tally.Submissions > 0 || d.policy.EndRecorded:
		return d.rerun(), false
	default:
		d.Status.SpecDigest = d.Spec.Digest
	}
	return reconcile.Next{}, true
}

// resume ends a suspension. An edit that was made meanwhile starts with no failure against it.
func (d *decision) resume() reconcile.Next {
	next := d.policy.Restart.Resumed(d.Status.Attempt)
	if d.edited() && d.Spec.Invalid == "" {
		next = lifecycle.Attempt{ID: next.ID}
		d.Status.SpecDigest, d.Status.Tally, d.Status.RunTime = d.Spec.Digest, lifecycle.Tally{}, 0
		d.LastRunningAt = d.Status.RunningSince()
	}
	return d.Resume(next)
}

// takenOver reports whether another operator wrote the status.
func (d *decision) takenOver() bool {
	return d.policy.RerunsOnEdit && len(d.Stored.History) > 0 && d.Stored.SpecDigest == ""
}

// forgetEnd removes the record of an end that an edit has since overtaken, here or under another operator.
func (d *decision) forgetEnd() (reconcile.Next, bool) {
	state := d.Stored.History.Current().State
	overtaken := d.policy.RerunsOnEdit && state == lifecycle.Suspended || d.takenOver() && !state.Terminal()
	if !overtaken || !d.policy.EndRecorded {
		return reconcile.Next{}, true
	}
	if !d.Results.Tried(plan.ForgetEnd) {
		return d.Ask(plan.ForgetEnd), false
	}
	// The policy is out of date now, and nothing may be saved that would hide a takeover.
	err := d.Results[plan.ForgetEnd]
	next := d.Give(plan.Plan{Status: d.Stored, Retry: err, Why: plan.Explanation{
		Reason: "Rerunning", Message: "It still has the annotation " + EndAnnotation + " of an earlier run.", Next: "The operator removes that.",
	}})
	if err == nil {
		d.Plan.WakeAt = d.Now
	} else {
		d.Plan.Events = plan.FailureEvents(plan.ReconcileError, err)
	}
	return next, false
}

// recoverSubmission takes up a driver that another operator gave up on, as that does when it finds one
// after its own restart, or misses one in its cache. A retry would run the job a second time.
func (d *decision) recoverSubmission() (reconcile.Next, bool) {
	if !d.takenOver() || !d.State().Failure() {
		return reconcile.Next{}, true
	}
	if next, ok := d.LookAtPods(true, plan.ReconcileError); !ok {
		d.Plan.Status, d.Plan.Save = d.Stored, false
		return next, false
	}
	driver, found := d.driver()
	if !found || driver.Deletion != nil {
		return reconcile.Next{}, true
	}
	if outcome, _ := d.outcome(driver); d.Status.Tally.Executed {
		if outcome.State.Failure() {
			return reconcile.Next{}, true
		}
		d.Status.Tally.Executions--
	}
	d.Status.History = lifecycle.History{{Key: d.Status.Current().Key + 1, State: lifecycle.Submitted, At: driver.CreatedAt}}
	d.Status.SubmissionID, d.Status.Tally.Submissions = "", max(d.Status.Tally.Submissions-1, 0)
	return d.Again(plan.Explanation{Reason: plan.DriverAdopted, Message: "Driver pod " + driver.Name + " was submitted after all.", Next: "The operator adopts it."}), false
}
