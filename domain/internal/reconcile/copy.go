package reconcile

import (
	"cmp"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/release"
)

// A copy runs on the claim that Kueue has made for it, and for one admission of that only. Kueue
// offers a claim to several workers, and it is the creation of the resource that tells which one won.

// cleanUpTime is ample for Kueue to delete a copy that has stopped. If that goes under a reconcile of Kueue's,
// Kueue creates it again, and it would run on the claim of the next dispatch although another worker wins that.
const cleanUpTime = 30 * time.Second

// adoptClaim takes over the claim of a copy that has none.
func (r *Round) adoptClaim() (Next, bool) {
	state := r.State()
	if !r.Spec.Copy || !r.Settings.Queueing || r.ClaimErr() != nil || r.Claim.Exists || !state.Waiting() && state != lifecycle.Suspended {
		return Next{}, true
	}
	if !r.Results.Tried(plan.AdoptClaim) {
		why := plan.Explanation{Reason: "Dispatched", Message: "MultiKueue has put it on this cluster.", Next: "The operator looks for its Workload."}
		return r.Give(plan.Plan{Status: r.Stored, Stage: plan.Stage{{Action: plan.AdoptClaim}}, Why: why}), false
	}
	if err := r.Results[plan.AdoptClaim]; err != nil {
		return r.Fail(plan.KueueAdmissionRequestFailed, err), false
	}
	return r.confirmClaim()
}

// CheckCopy stops for good a copy that has not launched, if its claim is lost or is for other pods.
func (r *Round) CheckCopy() (Next, bool) {
	switch {
	case !r.Spec.Copy:
		return Next{}, true
	case !r.Settings.Queueing:
		return r.awaitQueueing(), false
	case r.ClaimErr() != nil:
		return r.Fail(plan.KueueAdmissionRequestFailed, r.ClaimErr()), false
	}
	r.Spec.Demand.Queue = cmp.Or(r.Claim.Demand.Queue, r.Spec.Demand.Queue)
	r.Status.Queue = r.Spec.Demand.Queue
	if !r.Claim.Lost() {
		r.Set(lifecycle.ConditionDispatched, true, "Dispatched", "A worker cluster has taken it.")
	}
	if !r.Claim.Lost() && !r.outOfSync() {
		if r.State() == lifecycle.ScheduledToRestart && r.Claim.Usable() && !r.Claim.PodsReady && !r.Results.Tried(plan.ReportPodsReady) {
			// The queue's timeout would otherwise end a backoff, and the next copy would count its restarts from zero.
			return r.Do(Launching, plan.Effect{Action: plan.ReportPodsReady}), false
		}
		return Next{}, true
	}
	if next, ok := r.confirmClaim(); !ok {
		return next, false
	}
	message := "Its Workload is no longer admitted."
	if !r.Claim.Lost() {
		message = "Its Workload is for other pods than its spec needs on this cluster."
	}
	r.Suspend(Eviction(message))
	return r.Again(r.retired()), false
}

func (r *Round) outOfSync() bool {
	return r.Spec.Invalid == "" && !r.Claim.Demand.SamePods(r.Spec.Demand)
}

func (r *Round) retired() plan.Explanation {
	return plan.Explanation{
		Reason: string(lifecycle.KueueEviction), Message: r.Status.Current().Message,
		Next: "It does not run here again. Kueue deletes it, and its manager cluster queues it.",
	}
}

// retireCopy stands in for the suspension of a copy, which never resumes. Suspended without a
// launch marker is its report to the manager, so that is saved before the claim is touched.
func (r *Round) retireCopy(order release.Order) Next {
	why := r.retired()
	if next, ok := r.LookAtPods(false, plan.SuspendReleaseFailed); !ok {
		return next
	}
	report, _ := r.Status.Condition(lifecycle.ConditionAdmitted)
	if report.Reason != released || r.occupied(order) {
		if _, next, ok := r.step(order, "", plan.SuspendReleaseFailed, why); !ok {
			return next
		}
		r.Status.Launch, r.Status.Workers = nil, lifecycle.Workers{}
		r.Status.DropCondition(lifecycle.ConditionAdmitted)
		r.Set(lifecycle.ConditionAdmitted, false, released, "Its pods are gone.")
		return r.Again(why)
	}
	if err := r.ClaimErr(); err != nil {
		return r.Fail(plan.SuspendReleaseFailed, err)
	}

	// Kueue copies no status once the claim is gone or finished.
	action, due := plan.DeleteResource, report.Since.Add(syncTime)
	switch claim := r.Claim; {
	case claim.Deleting:
		action = plan.ReleaseQuota
	case claim.Finished: // Kueue ignores that claim unless it had chosen this worker.
	case claim.OwesYield():
		action, due = plan.YieldQuota, r.Now
	case !claim.Usable():
		return r.Wait(why)
	case r.outOfSync():
		action = plan.RejectClaim
	}
	if action == plan.DeleteResource {
		due = due.Add(cleanUpTime)
	}
	if r.Now.Before(due) {
		r.WakeBy(due)
		return r.Wait(why)
	}
	return r.once(action, plan.SuspendReleaseFailed, why)
}
