package application

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// defaultsPause is the wait between looks at defaults that cannot be used. A watch that recovers wakes nobody.
const defaultsPause = 10 * time.Second

// inherit ties the next attempt to the defaults of this moment. Once it is launched, no change reaches it.
func (d *decision) inherit() {
	if d.Spec.AwaitsDefaults || d.Status.Inherited.Digest == d.Spec.Inherited.Digest {
		return
	}
	next := d.Spec.Inherited
	// A deadline spans all attempts, so a new one would count the time that has already run.
	if d.Status.RunTime > 0 {
		next.Deadline = d.Status.Inherited.Deadline
	}
	if d.Status.Inherited = next; len(d.Stored.History) > 0 {
		d.WakeBy(d.Now) // This reconcile's policy came from the earlier ones.
	}
}

// awaitDefaults keeps someone else's mistake from ending the application.
func (d *decision) awaitDefaults() reconcile.Next {
	// A claim that holds nothing keeps its place in the queue.
	return d.Await(d.order(), d.badDefaults(), defaultsPause, !d.Claim.Reserved)
}

func (d *decision) badDefaults() plan.Explanation {
	return plan.Explanation{
		Reason: plan.InvalidDefaults, Message: d.Spec.Invalid,
		Next: "It starts once its defaults can be used.", Advice: "Correct what the message names.",
	}
}

// awaitDefaultsToFinish holds a launch whose driver may still lack what it needs, for as long as that may take to start.
func (d *decision) awaitDefaultsToFinish(driver lifecycle.Pod) (reconcile.Next, bool) {
	limit := d.policy.Timeouts.DriverStart
	if !d.Spec.AwaitsDefaults || !yetToStart(driver) || driver.Deletion != nil || d.policy.Killed || limit > 0 && d.Now.Sub(d.launchTime(driver)) >= limit {
		return reconcile.Next{}, true
	}
	if interruption, next, ok := d.Interruption(); !ok || interruption.State != "" {
		return next, ok
	}
	d.Status.Driver = lifecycle.Driver{Name: driver.Name, UID: driver.UID}
	d.WakeIn(defaultsPause)
	return d.Wait(d.badDefaults()), false
}

// confirmDefaults comes before a launch or a refusal. Defaults that were applied just ahead of the application may not be in the cache yet.
func (d *decision) confirmDefaults() (reconcile.Next, bool) {
	if d.Settings.ConfirmDefaults && !d.Results.Tried(plan.ConfirmDefaults) {
		return d.Ask(plan.ConfirmDefaults), false
	}
	if err := d.Results[plan.ConfirmDefaults]; err != nil {
		return d.Fail(plan.ReconcileError, err), false
	}
	return reconcile.Next{}, true
}
