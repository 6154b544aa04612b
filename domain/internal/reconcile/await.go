package reconcile

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/release"
)

var draining = plan.Explanation{
	Reason: plan.NamespaceDraining, Message: "Its namespace no longer matches the operator's watchedNamespaceSelector, so nothing starts there.",
	Next: "Nothing, until the namespace matches again.", Advice: "Give the namespace its label back, or delete the resource.",
}

// Await holds a start back for a cause outside the spec, and gives up the claim meanwhile, unless told to keep it.
func (r *Round) Await(order release.Order, why plan.Explanation, pause time.Duration, keepClaim bool) Next {
	r.Status.DropCondition(lifecycle.ConditionRefused)
	if !keepClaim || r.Status.Launch != nil || r.occupied(order) {
		if next, ok := r.Vacate(order, plan.ReconcileError, why); !ok {
			return next
		}
	}
	r.Publish(plan.Event{Warning: true, Reason: why.Reason, Message: why.Message})
	r.WakeIn(pause)
	return r.Wait(why)
}

// AwaitNamespace stands in for a start in a namespace that is draining.
func (r *Round) AwaitNamespace(order release.Order) Next {
	return r.Await(order, draining, r.Settings.HoldInterval, false)
}
