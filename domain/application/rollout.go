package application

import "github.com/firesteel-operator/firesteel/domain/lifecycle"

var specUpdate = lifecycle.Entry{State: lifecycle.Suspended, SuspendReason: lifecycle.SpecUpdate, Message: "Stopped to run the edited spec."}

// rollout returns the entry that stops a running attempt for an edit, or one with no state. As a
// suspension, that spends no restart, loses no outcome, and ends only when the old pods have gone.
func (d *decision) rollout(driver lifecycle.Pod) lifecycle.Entry {
	// A status from a backup may be older than its driver.
	runsEdit := driver.Metadata != nil && driver.Metadata.SpecDigest == d.Spec.Digest
	if runsEdit && d.policy.RerunsOnEdit {
		d.Status.SpecDigest = d.Spec.Digest
	}
	if !d.policy.Rollout && !d.policy.RerunsOnEdit || d.Spec.Draining || !d.Edited() || d.Spec.Invalid != "" || runsEdit {
		return lifecycle.Entry{}
	}
	return specUpdate
}

// describeEdit says what becomes of an edit that the running attempt does not have.
func (d *decision) describeEdit() {
	switch {
	case d.Spec.Invalid != "":
		d.Set(lifecycle.ConditionUpToDate, false, "InvalidSpec", "The driver runs on, but the spec could not start another: "+d.Spec.Invalid)
	case d.Edited():
		d.Set(lifecycle.ConditionUpToDate, false, "EditPending", "The spec was edited after the launch. The edit waits for the next attempt.")
	default:
		d.Status.DropCondition(lifecycle.ConditionUpToDate)
	}
}
