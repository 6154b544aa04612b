package application

import (
	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// sparing keeps the finalizer on the application only while it has pods or quota, or is about to.
// Whoever takes over from this operator would never remove one.
func (d *decision) sparing(next reconcile.Next) reconcile.Next {
	if !d.policy.SparingFinalizer || d.Spec.Deleting {
		return next
	}
	needed := !released(d.Plan.Status) || d.Plan.Status.Queue != ""
	switch {
	case needed && !d.Spec.Finalizer:
		if refused, ok := d.AddFinalizer(); !ok {
			return refused
		}
	case needed || len(d.Plan.Stage) > 0 || !d.Spec.Finalizer && !d.Results.Done(plan.AddFinalizer):
	case d.Plan.Save:
		d.Plan.WakeAt = d.Now
	case !d.Results.Tried(plan.DropFinalizer) && !d.Results.Done(plan.DeleteResource):
		return d.Ask(plan.DropFinalizer)
	}
	return next
}
