package application

import (
	"errors"
	"slices"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// A driver's companions are named in the status before they are created, so that an edit cannot make
// us forget one. No failure with them stops a job, or holds back its quota or its outcome.

// noteCompanions goes with a launch marker.
func (d *decision) noteCompanions() {
	for _, companion := range d.policy.Companions {
		if !slices.Contains(d.Status.Companions, companion) {
			d.Status.Companions = append(slices.Clip(d.Status.Companions), companion)
		}
	}
}

// expose creates what stands in front of a driver that exists.
func (d *decision) expose() (reconcile.Next, bool) {
	// After an edit, the objects would be those of the next attempt.
	repairs := d.policy.Server && d.Spec.Invalid == ""
	if !d.policy.Exposes || d.Status.Exposure.Done && !repairs || d.Edited() {
		return reconcile.Next{}, true
	}
	if d.Stored.Launch == nil {
		d.WakeBy(d.Now)
		return reconcile.Next{}, true
	}
	if !d.Results.Tried(plan.Expose) {
		return d.Ask(plan.Expose), false
	}
	err := d.Results[plan.Expose]
	if err == nil || errors.Is(err, plan.ErrRejected) {
		d.Status.Exposure = d.exposure
		d.Status.Exposure.Done = true
	}
	return reconcile.Next{}, true
}

// withdraw deletes the companions of an attempt whose pods have stopped.
func (d *decision) withdraw() (reconcile.Next, bool) {
	if len(d.Status.Companions) == 0 {
		return reconcile.Next{}, true
	}
	if !d.Results.Tried(plan.Withdraw) {
		return d.Ask(plan.Withdraw), false
	}
	// A server that says no may never say yes. The objects then go with the application.
	if err := d.Results[plan.Withdraw]; err == nil || plan.Declined(err) {
		d.Status.Companions = nil
	}
	return reconcile.Next{}, true
}

// released reports whether a status has no attempt that has pods or is about to.
func released(status lifecycle.Status) bool {
	return status.Launch == nil && !status.Current().State.Running()
}
