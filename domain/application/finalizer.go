package application

import (
	"errors"
	"slices"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// A driver's finalizer has one purpose: to keep the pod until its outcome is saved.

// spentFinalizers returns the pods whose finalizer has no purpose under the status.
func (d *decision) spentFinalizers() []lifecycle.Pod {
	var spent []lifecycle.Pod
	for _, pod := range d.Remains.Pods {
		if pod.Guarded() && !d.needsOutcome(pod) {
			spent = append(spent, pod)
		}
	}
	for _, pod := range d.others {
		if pod.Guarded() && !d.inherits(pod) {
			spent = append(spent, pod)
		}
	}
	return spent
}

func (d *decision) needsOutcome(pod lifecycle.Pod) bool {
	driver, found := d.driver()
	switch state := d.State(); {
	case d.unrecorded(pod):
		return true
	case d.Spec.Deleting:
		return false
	case state.Waiting() || state.Running():
		return pod.UID == driver.UID || !found && pod.Attempt >= d.Status.Attempt.ID
	}
	if _, open := d.interruptedAt(); !open || pod.UID != driver.UID {
		return false
	}
	_, reported := d.lateReport()
	return reported || d.awaitsReport(pod)
}

// tendDrivers gives the running driver a finalizer, if it was launched without one, and deletes any other.
func (d *decision) tendDrivers(driver lifecycle.Pod, why plan.Explanation) (reconcile.Next, bool) {
	if driver.Metadata != nil && !driver.Guarded() && !d.Results.Tried(plan.AdoptDriver) {
		return d.Do(why, plan.Effect{Action: plan.AdoptDriver, Pods: []lifecycle.Pod{driver}}), false
	}
	return d.deleteStrays(why, func(pod lifecycle.Pod) bool { return pod.UID != driver.UID })
}

// deleteStrays deletes drivers that must not run. A request of an operator that has
// since lost its lease can create one at any time.
func (d *decision) deleteStrays(why plan.Explanation, isStray func(lifecycle.Pod) bool) (reconcile.Next, bool) {
	var strays []lifecycle.Pod
	for _, pod := range d.Remains.Pods {
		if pod.Role == quota.Driver && pod.Deletion == nil && !pod.Ended() && isStray(pod) {
			strays = append(strays, pod)
		}
	}
	if len(strays) == 0 {
		return reconcile.Next{}, true
	}
	if next, ok := d.LookAtPods(true, plan.CleanupError); !ok {
		return next, false
	}
	if !d.Results.Tried(plan.DeletePods) {
		return d.Do(why, plan.Effect{Action: plan.DeletePods, Pods: strays}), false
	}
	if err := d.Results[plan.DeletePods]; err != nil {
		d.Note(plan.CleanupError, err)
	}
	return reconcile.Next{}, true
}

// followUp adds to the last plan of a reconcile what is still owed, but held nothing back.
func (d *decision) followUp(next reconcile.Next) reconcile.Next {
	if len(d.Plan.Stage) > 0 {
		return next
	}
	for _, action := range []plan.Action{plan.DropPodFinalizers, plan.AdoptDriver, plan.RecordEnd, plan.AbandonLaunch, plan.LiftGates, plan.Expose, plan.Withdraw} {
		if err := d.Results[action]; err != nil {
			d.Plan.Events = slices.Concat(d.Plan.Events, plan.FailureEvents(plan.ReconcileError, err))
			d.Plan.Retry = errors.Join(d.Plan.Retry, err)
		}
	}
	if err := d.Results[plan.DropFinalizer]; err != nil && !d.Spec.Deleting {
		d.Plan.Retry = errors.Join(d.Plan.Retry, err)
	}
	withdraws := len(d.Plan.Status.Companions) > 0 && released(d.Plan.Status) && !d.Results.Tried(plan.Withdraw)
	if d.Plan.Save && (withdraws || len(d.spentFinalizers()) > 0) {
		d.Plan.WakeAt = d.Now
	}
	return next
}
