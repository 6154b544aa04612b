package reconcile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/release"
)

// Release removes the pods, the claim and the rest, in that order.
func (r *Round) Release(order release.Order, onFailure string, why plan.Explanation) (Next, bool) {
	var action plan.Action
	if r.MayHoldClaim() {
		action = plan.ReleaseQuota
	}
	next, ok := r.free(order, action, onFailure, why)
	if ok {
		r.forgetLaunch()
	}
	return next, ok
}

// Finish removes the pods that still run, and keeps the claim as a record.
func (r *Round) Finish(order release.Order, why plan.Explanation) (Next, bool) {
	order.KeepEnded = true
	if r.Claim.Deleting {
		return r.free(order, plan.ReleaseQuota, plan.CleanupError, why)
	}
	return r.free(order, plan.FinishQuota, plan.CleanupError, why)
}

// ClearLeftovers removes pods that must not run beside a new attempt.
func (r *Round) ClearLeftovers(order release.Order) (Next, bool) {
	if !r.occupied(order) {
		return Next{}, true
	}
	return r.free(order, "", plan.ReconcileError, plan.Explanation{
		Reason: "AwaitingOldPods", Message: "Pods of an earlier run are still there.", Next: "It starts once they are gone.",
	})
}

// Vacate makes sure that a resource that will not start yet holds nothing. It
// makes no call when there is no sign of anything to release.
func (r *Round) Vacate(order release.Order, onFailure string, why plan.Explanation) (Next, bool) {
	if r.occupied(order) || r.MayHoldClaim() {
		return r.Release(order, onFailure, why)
	}
	r.forgetLaunch()
	return Next{}, true
}

// Deletion cleans up after a deleted resource, and drops the finalizer last.
func (r *Round) Deletion(order release.Order) Next {
	why := plan.Explanation{Reason: "Deleting", Message: "It is being deleted.", Next: "It goes once its pods and quota are released."}
	if !r.Spec.Finalizer || r.Results.Done(plan.DropFinalizer) {
		return r.Give(plan.Plan{Status: r.Stored, Why: why})
	}
	if err := r.Results[plan.DropFinalizer]; err != nil {
		return r.Fail(plan.CleanupError, err)
	}
	if r.State() != lifecycle.ResourceReleased {
		// Orphaned pods run on and need their quota, although they no longer show as the resource's.
		if unlaunched := r.State().Waiting() && r.Status.Launch == nil; unlaunched || !r.Spec.Orphaning {
			if next, ok := r.releaseDeleted(order, why); !ok {
				return next
			}
		}
		// A cluster that an older operator left Failed keeps its history.
		// The end of a copy would pass for the end of the job.
		if !r.Spec.Copy && (r.Kind == lifecycle.Application || !r.Status.Ended(r.Kind)) {
			r.End(lifecycle.Entry{State: lifecycle.ResourceReleased})
		}
	}
	return r.Do(why, plan.Effect{Action: plan.DropFinalizer})
}

func (r *Round) releaseDeleted(order release.Order, why plan.Explanation) (Next, bool) {
	if next, ok := r.LookAtClaim(); !ok {
		return next, false
	}
	// The cache may not show yet that the deletion has orphaned them.
	undeleted := order.Stop == "" && slices.ContainsFunc(order.Awaited(r.Remains.Pods, r.Now), func(pod lifecycle.Pod) bool { return pod.Deletion == nil })
	if next, ok := r.LookAtPods(undeleted, plan.CleanupError); !ok {
		return next, false
	}
	return r.Release(order, plan.CleanupError, why)
}

// ClearLateArrivals removes what was created after the resource had released everything: a request
// of an operator that has since lost its lease can land at any time. It costs only looks at the caches.
func (r *Round) ClearLateArrivals(order release.Order, why plan.Explanation) (Next, bool) {
	if next, ok := r.LookAtClaim(); !ok {
		return next, false
	}
	if next, ok := r.LookAtPods(false, plan.CleanupError); !ok {
		return next, false
	}
	// Under MultiKueue the claim outlasts the end, and this is what settles it.
	if err := r.ClaimErr(); err != nil && (r.Spec.Managed || r.Spec.Copy) {
		return r.Fail(plan.CleanupError, err), false
	}
	if !r.occupied(order) && (!r.Claim.Exists || r.Claim.Finished && r.Claim.Unguarded) && !r.Results.Tried(plan.ConfirmPods) {
		return Next{}, true
	}
	if r.Spec.Copy {
		return r.Finish(order, why)
	}
	return r.Release(order, plan.CleanupError, why)
}

// End enters a terminal state, and makes the outcome final.
func (r *Round) End(entry lifecycle.Entry) {
	open := r.Status.Outcome == ""
	r.Conclude()
	// A release has a message only if a limit is why no attempt follows.
	for _, kind := range []lifecycle.ConditionType{lifecycle.ConditionComplete, lifecycle.ConditionFailed, lifecycle.ConditionStalled} {
		if final, found := r.Status.Condition(kind); found && open && entry.State == lifecycle.ResourceReleased && entry.Message != "" {
			r.Set(kind, true, final.Reason, entry.Message+" "+final.Message)
		}
	}
	r.Enter(entry)
	// A copy's claim is finished in the next reconcile, since Kueue copies no status after that.
	if r.Spec.Copy {
		r.WakeBy(r.Now)
	}
}

func (r *Round) occupied(order release.Order) bool {
	return r.Remains.Controllers || len(r.Claim.Extensions) > 0 || len(order.Awaited(r.Remains.Pods, r.Now)) > 0
}

func (r *Round) forgetLaunch() {
	r.abandonClaim()
	r.Status.Launch, r.Status.Workers = nil, lifecycle.Workers{}
}

// free runs a clean-up that ends with the given action on the claim, if any.
func (r *Round) free(order release.Order, action plan.Action, onFailure string, why plan.Explanation) (Next, bool) {
	step, next, ok := r.step(order, action, onFailure, why)
	if ok && step.Err != nil {
		return r.failCleanUp(onFailure, step.Err, why), false
	}
	if ok {
		r.noteFreed(action)
	}
	return next, ok
}

// step goes as far as freeing the quota. What may have failed beside or after
// that is left in the returned step.
func (r *Round) step(order release.Order, action plan.Action, onFailure string, why plan.Explanation) (release.Step, Next, bool) {
	if next, ok := r.LookAtPods(false, onFailure); !ok {
		return release.Step{}, next, false
	}
	forbidden := r.forbiddenForGood(action)
	if !forbidden {
		order.Quota = action
	}
	if r.mayHaveExtensions() && !r.forbiddenForGood(plan.ReleaseExtensions) {
		order.Extensions = plan.ReleaseExtensions
	}
	step := order.Next(r.Remains, r.Results, r.Now)
	switch {
	case len(step.Stage) > 0:
		return step, r.Do(why, step.Stage...), false
	case step.Freed:
		if forbidden {
			r.Publish(plan.Event{Warning: true, Reason: plan.KueueDisabled, Message: r.leak() + " The release failed: " + r.Results[action].Error()})
		}
		return step, Next{}, true
	}
	if step.StuckAt.After(r.Now) {
		r.WakeBy(step.StuckAt)
	}
	if step.Err != nil {
		return step, r.failCleanUp(onFailure, step.Err, why), false
	}
	r.WakeIn(r.Poll)
	if len(step.Awaited) > 0 {
		why.Next = "The operator waits for " + Names(step.Awaited) + " to go. " + why.Next
	}
	return step, r.Wait(why), false
}

// failCleanUp keeps the error out of the conditions, so that retries write nothing.
func (r *Round) failCleanUp(reason string, err error, why plan.Explanation) Next {
	r.Note(reason, marked{err, plan.ErrUnreleased})
	return r.Wait(why)
}

func (r *Round) noteFreed(action plan.Action) {
	if action != plan.ReleaseQuota {
		return
	}
	if r.forbiddenForGood(action) {
		r.Set(lifecycle.ConditionAdmitted, false, plan.KueueDisabled, r.leak())
	} else if _, found := r.Status.Condition(lifecycle.ConditionAdmitted); found {
		r.Set(lifecycle.ConditionAdmitted, false, released, "It holds no quota and is not in the queue.")
	}
	r.Status.Queue = ""
}

// Names lists pods in a stable order, and only the first few.
func Names(pods []lifecycle.Pod) string {
	const shown = 10
	names := make([]string, len(pods))
	for i, pod := range pods {
		names[i] = pod.Name
	}
	slices.Sort(names)
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
