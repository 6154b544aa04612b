package reconcile

import (
	"cmp"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/release"
)

const (
	held           = "Held"
	resumeAdvice   = "Set spec.suspend to false."
	specSuspension = "Suspended by spec.suspend."
)

// Hold keeps a suspended resource from starting. It is no state of its own.
func (r *Round) Hold(order release.Order) Next {
	why := plan.Explanation{
		Reason: held, Message: "Held by spec.suspend before it starts.",
		Next: "Nothing, until it is resumed.", Advice: resumeAdvice,
	}
	r.Status.DropCondition(lifecycle.ConditionRefused)
	if next, ok := r.Vacate(order, plan.SuspendReleaseFailed, why); !ok {
		return next
	}
	r.Publish(plan.Event{Reason: plan.SuspendHeld, Message: why.Message})
	r.WakeIn(r.Settings.HoldInterval)
	return r.Wait(why)
}

// Interruption returns the entry for a running resource that must stop, or one
// with no state. spec.suspend wins over an eviction.
func (r *Round) Interruption() (lifecycle.Entry, Next, bool) {
	if r.Spec.Suspend {
		return SpecSuspension(), Next{}, true
	}
	evicted, next, ok := r.Evicted()
	if !evicted {
		return lifecycle.Entry{}, next, ok
	}
	message := "Its Workload is no longer admitted."
	switch claim := r.Claim; {
	case !claim.Exists || claim.Deleting:
		message = "Its Workload was deleted."
	case claim.Eviction != "":
		message = "Evicted by Kueue (" + claim.Eviction + "). " + claim.Message
	case claim.Deactivated:
		message = "Its Workload was deactivated."
	}
	return Eviction(message), Next{}, true
}

// SpecSuspension is the entry for a suspension by the user.
func SpecSuspension() lifecycle.Entry {
	return lifecycle.Entry{State: lifecycle.Suspended, SuspendReason: lifecycle.SpecSuspend, Message: specSuspension}
}

// Eviction is the entry for a suspension that ends by itself, in the queue.
func Eviction(message string) lifecycle.Entry {
	return lifecycle.Entry{State: lifecycle.Suspended, SuspendReason: lifecycle.KueueEviction, Message: message}
}

// Suspend enters Suspended.
func (r *Round) Suspend(entry lifecycle.Entry) {
	r.Ready = false
	r.Enter(entry)
	if entry.SuspendReason == lifecycle.KueueEviction {
		r.Set(lifecycle.ConditionAdmitted, false, cmp.Or(r.Claim.Eviction, "Evicted"), entry.Message)
	}
}

// Suspended stops a suspended resource and keeps it stopped. It returns true
// once everything is released and nothing holds it any more. The blockers are
// pods that forbid resuming although they hold no quota.
func (r *Round) Suspended(order release.Order, blockers []lifecycle.Pod) (Next, bool) {
	if r.Spec.Copy {
		return r.retireCopy(order), false
	}
	if r.Spec.Suspend && suspendReason(r.Status.Current()) != lifecycle.SpecSuspend {
		r.Suspend(SpecSuspension())
	}
	current := r.Status.Current()
	why := plan.Explanation{Reason: string(suspendReason(current)), Message: current.Message, Next: "Then it starts again."}
	if r.Spec.Suspend {
		why.Next, why.Advice = "It stays stopped until it is resumed.", resumeAdvice
	}

	// An evicted claim is kept, and with it Kueue's backoff and its place in line.
	keep := r.WantsQuota() && current.SuspendReason == lifecycle.KueueEviction && !r.Claim.Spent()
	waitsForQueue := keep && (r.Claim.Deactivated || r.Claim.Parked)
	resuming := !r.Spec.Suspend && !waitsForQueue && len(blockers) == 0
	if next, ok := r.stopForSuspension(order, why, keep, resuming); !ok {
		return next, false
	}
	if resuming {
		return Next{}, true
	}

	if len(blockers) > 0 {
		why.Reason, why.Message = "PodsStuck", "It cannot resume until these pods finish terminating: "+Names(blockers)+"."
		why.Advice = "Bring their nodes back, or delete the pods by force once they surely do not run."
		if current.Message != why.Message {
			r.Enter(lifecycle.Entry{State: lifecycle.Suspended, SuspendReason: suspendReason(current), Message: why.Message})
		}
	} else if waitsForQueue {
		return r.waitOutsideQueue(), false
	}
	r.WakeIn(r.Settings.HoldInterval)
	return r.Wait(why), false
}

// stopForSuspension releases what is left. Resuming always goes through it, so
// that a live read precedes the next run.
func (r *Round) stopForSuspension(order release.Order, why plan.Explanation, keep, resuming bool) (Next, bool) {
	if next, ok := r.LookAtPods(false, plan.SuspendReleaseFailed); !ok {
		return next, false
	}
	var action plan.Action
	switch {
	case keep:
		action = plan.YieldQuota
	case r.MayHoldClaim():
		action = plan.ReleaseQuota
	}
	pending := r.Status.Launch != nil || r.occupied(order) || action == plan.ReleaseQuota || keep && r.Claim.OwesYield()
	if !pending && !resuming {
		return Next{}, true
	}
	step, next, ok := r.step(order, action, plan.SuspendReleaseFailed, why)
	if !ok {
		return next, false
	}
	r.noteFreed(action)
	if keep {
		// Yielding decides whether the claim is parked, so read it afterwards.
		if next, ok := r.confirmClaim(); !ok {
			return next, false
		}
		if r.Claim.OwesYield() {
			r.WakeIn(r.Poll)
			return r.Wait(why), false
		}
	}
	// What holds no quota is retried for as long as the suspension lasts.
	if step.Err != nil && !resuming {
		return r.failCleanUp(plan.SuspendReleaseFailed, step.Err, why), false
	}
	r.forgetLaunch()
	return Next{}, true
}

// Resume starts over after a suspension.
func (r *Round) Resume(attempt lifecycle.Attempt) Next {
	r.BeginAttempt(attempt, lifecycle.Submitted)
	return r.Again(plan.Explanation{Reason: "Resuming", Message: "It was resumed.", Next: "It starts again."})
}
