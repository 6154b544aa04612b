package application

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// confirmationTime is ample for a schedule to confirm its run. Until then, saying that it waits would be a wasted write.
const confirmationTime = 30 * time.Second

var unconfirmed = plan.Explanation{
	Reason: "AwaitingSchedule", Message: "Its schedule has not recorded it as the run of its due time.",
	Next:   "The schedule lets it start, or deletes it.",
	Advice: "Look at the schedule's status. To run it without one, remove the annotation " + UnconfirmedAnnotation + ".",
}

// justScheduled leaves a new run alone while its schedule confirms it.
func (d *decision) justScheduled() (reconcile.Next, bool) {
	due := d.Spec.CreatedAt.Add(confirmationTime)
	if !d.policy.Unconfirmed || d.Spec.Finalizer || !d.Now.Before(due) {
		return reconcile.Next{}, false
	}
	return d.Give(plan.Plan{Status: d.Stored, WakeAt: due, Why: unconfirmed}), true
}
