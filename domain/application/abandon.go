package application

import (
	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// abandoning holds back a plan that gives up a launch, until what was made for its driver is deleted.
// That comes before the save, because afterwards nothing says that there was a launch.
func (d *decision) abandoning(next reconcile.Next) reconcile.Next {
	if !d.Settings.AbandonLaunches || !d.givesUpLaunch() {
		return next
	}
	if !d.Results.Tried(plan.AbandonLaunch) {
		return d.Ask(plan.AbandonLaunch)
	}
	// A server that says no may never say yes. The objects then go with the application.
	if err := d.Results[plan.AbandonLaunch]; err != nil && !plan.Declined(err) {
		unchanged := reconcile.Round{Input: d.Input}
		unchanged.Begin()
		unchanged.Wait(plan.Explanation{Reason: plan.CleanupError, Message: err.Error(), Next: "The operator keeps trying."})
		return d.Give(unchanged.Plan)
	}
	return next
}

// givesUpLaunch covers a rejection, a refusal that has lasted, a suspension, an eviction and a bad edit.
// What a deleted application owns is the garbage collector's.
func (d *decision) givesUpLaunch() bool {
	launching := d.Stored.Launch != nil && d.Stored.Current().State.Waiting() && !d.Spec.Deleting
	_, seen := d.driver()
	return launching && !seen && d.launched.UID == "" && (d.Plan.Status.Launch == nil || d.Plan.Status.Current().State.Stopping())
}
