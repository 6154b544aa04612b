package reconcile

import (
	"cmp"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// Set sets a condition.
func (r *Round) Set(kind lifecycle.ConditionType, holds bool, reason, message string) {
	r.Status.SetCondition(lifecycle.Condition{Type: kind, True: holds, Reason: reason, Message: message}, r.Now)
}

// lower makes a condition false, if it was ever set and is true.
func (r *Round) lower(kind lifecycle.ConditionType, reason, message string) {
	if condition, _ := r.Status.Condition(kind); condition.True {
		r.Set(kind, false, reason, message)
	}
}

// Interrupt marks the failure just entered as one that an exit from before the given time still replaces.
func (r *Round) Interrupt(at time.Time) {
	r.Status.SetCondition(lifecycle.Condition{
		Type: lifecycle.ConditionInterrupted, True: true, Reason: string(r.State()), Message: "The driver had not reported an exit when it was stopped.",
	}, at)
}

// Conclude makes the outcome final. A resource that never reached one counts as failed.
func (r *Round) Conclude() {
	if r.Status.Outcome != "" {
		return
	}
	stop, stopped := r.Status.History.Stop()
	switch {
	case stopped:
	case r.Spec.Deleting:
		stop = lifecycle.Entry{State: "Deleted", Message: "It was deleted before it ended."}
	default:
		stop = lifecycle.Entry{State: r.State(), Message: "Its history does not say how it ended."}
	}
	if r.Status.Outcome = r.Status.Verdict(); r.Status.Outcome == lifecycle.Succeeded {
		r.Set(lifecycle.ConditionComplete, true, string(stop.State), stop.Message)
		return
	}
	reason := cmp.Or(stop.Reason, string(stop.State))
	r.Set(lifecycle.ConditionFailed, true, reason, stop.Message)
	r.Set(lifecycle.ConditionStalled, true, reason, stop.Message)
}

// describeEnded makes the few changes that an ended status gets. None touches its history or its outcome.
func (r *Round) describeEnded() {
	specDigest, companions := r.Status.SpecDigest, r.Status.Companions
	if r.Status = r.Stored; r.Spec.Deleting {
		return
	}
	r.Status.SpecDigest, r.Status.Companions = specDigest, companions
	if r.RerunsOnEdit {
		defer r.describeBadEdit()
	} else if seen := r.Stored.ObservedGeneration; seen > 0 && seen < r.Spec.Generation && r.Kind == lifecycle.Application {
		r.Publish(plan.Event{Warning: true, Reason: plan.EditAfterEnd, Message: "It has ended, so this edit will not run: only retention and the time to live still apply. " +
			"To run it again, use firesteel rerun, or delete it and create it anew."})
	}
	// kstatus takes a generation that is not observed for one in progress.
	r.Status.ObservedGeneration = r.Spec.Generation
	// The Java operator stores no outcome. The conditions date from the end, not from the takeover.
	if r.Status.Outcome == "" {
		then := *r
		then.Now = cmp.Or(r.Status.Current().At, r.Now)
		then.Conclude()
		then.describe(plan.Explanation{})
		r.Status = then.Status
	}
}

// describeBadEdit says why an edit does not rerun an ended application.
func (r *Round) describeBadEdit() {
	if r.Spec.Invalid != "" && r.Spec.Digest != r.Status.SpecDigest {
		r.Set(lifecycle.ConditionUpToDate, false, "InvalidSpec", "It does not run again, because the edited spec could not start: "+r.Spec.Invalid)
	} else {
		r.Status.DropCondition(lifecycle.ConditionUpToDate)
	}
}

// describe brings the conditions in line with the state.
func (r *Round) describe(why plan.Explanation) {
	r.Status.ObservedGeneration = r.Spec.Generation
	current := r.Status.History.Current()

	switch {
	case r.Status.Outcome == lifecycle.Succeeded:
		// kstatus reads Ready=False as still in progress.
		r.Status.DropCondition(lifecycle.ConditionReady)
	case current.State.Stopping() || current.State.Terminal():
		r.Set(lifecycle.ConditionReady, false, string(current.State), "")
	default:
		r.Set(lifecycle.ConditionReady, r.Ready, why.Reason, why.Message)
	}

	stalled, _ := r.Status.Condition(lifecycle.ConditionStalled)
	if r.Status.Outcome != "" || (r.Kind == lifecycle.Cluster || r.Server) && (r.Ready || stalled.True) {
		r.Status.DropCondition(lifecycle.ConditionReconciling)
	} else {
		r.Set(lifecycle.ConditionReconciling, true, string(current.State), "")
	}

	switch {
	case current.State == lifecycle.Suspended:
		r.Set(lifecycle.ConditionSuspended, true, string(suspendReason(current)), current.Message)
	case why.Reason == held:
		r.Set(lifecycle.ConditionSuspended, true, string(lifecycle.SpecSuspend), why.Message)
	case !r.Spec.Suspend || !current.State.Waiting():
		r.lower(lifecycle.ConditionSuspended, "NotSuspended", "")
	}

	if !current.State.Running() {
		r.Status.DropCondition(lifecycle.ConditionUpToDate)
		r.Status.DropCondition(lifecycle.ConditionStarved)
		r.Status.Slots = lifecycle.Slots{}
	}
}

func suspendReason(entry lifecycle.Entry) lifecycle.SuspendReason {
	if entry.SuspendReason == "" {
		return lifecycle.SpecSuspend
	}
	return entry.SuspendReason
}
