package application

import (
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// A restore from a backup, or a deletion that orphans, leaves a driver that carries the application's
// name and is not its own. While such a driver lives, the application neither launches nor fails.

// followAttempt takes up an own driver that the status does not know. A restore gives
// pods new UIDs, and may bring the status back late or not at all.
func (d *decision) followAttempt() {
	// Only a live read shows that the recorded driver is not there.
	if _, found := d.driver(); found || !d.Results.Done(plan.ConfirmPods) && d.State().Running() {
		return
	}
	for _, pod := range d.Remains.Pods {
		if pod.Role != quota.Driver || pod.Metadata == nil || pod.Attempt < d.Status.Attempt.ID {
			continue
		}
		if pod.Attempt > d.Status.Attempt.ID {
			d.Status.Attempt.ID, d.Status.Launch = pod.Attempt, nil
		}
		d.Status.Driver = lifecycle.Driver{Name: pod.Name, UID: pod.UID}
		return
	}
}

// launchedBefore reports whether the status records a launch from before a time. An object
// that is younger than the launch has come from a backup.
func (d *decision) launchedBefore(created time.Time) bool {
	return slices.ContainsFunc(d.Status.History.Attempt(), func(entry lifecycle.Entry) bool {
		return entry.State == lifecycle.DriverRequested && !entry.At.IsZero() && entry.At.Before(created)
	})
}

// inherits reports whether another's driver is a run of this very job, whose outcome is the application's.
func (d *decision) inherits(pod lifecycle.Pod) bool {
	_, hasDriver := d.driver()
	open := (d.State().Waiting() || d.State().Running()) && !hasDriver && !d.Spec.Deleting && !d.policy.EndRecorded
	if !open || len(pod.Metadata.Owners) > 0 || pod.Attempt < d.Status.Attempt.ID {
		return false
	}
	digest := pod.Metadata.SpecDigest
	if digest != "" && digest != d.Spec.Digest && (d.Status.Launch == nil || digest != d.Status.Launch.SpecDigest) {
		return false
	}
	if pod.Ended() {
		// One that ended before the application was created is an earlier run's, unless the status tells of it.
		return len(exited(pod)) > 0 && (d.State().Running() || !exitedBefore(pod, d.Spec.CreatedAt))
	}
	return pod.Deletion == nil
}

// adoptable leaves out a driver that runs on quota that the application does not have:
// once adopted, it would be stopped for that.
func (d *decision) adoptable(pod lifecycle.Pod) bool {
	return d.inherits(pod) && (pod.Ended() || !d.WantsQuota() || d.Spec.Suspend || d.Claim.Usable())
}

// settleOthers adopts another's driver, or waits until none lives.
func (d *decision) settleOthers() (reconcile.Next, bool) {
	if at := slices.IndexFunc(d.others, d.adoptable); at >= 0 {
		return d.adopt(d.others[at]), false
	}
	live := slices.DeleteFunc(slices.Clone(d.others), func(pod lifecycle.Pod) bool {
		// An attempt that has lost its driver has failed, unless that may have been restored.
		return pod.Ended() || d.State().Running() && (len(pod.Metadata.Owners) > 0 || pod.Deletion != nil)
	})
	if len(live) == 0 {
		return reconcile.Next{}, true
	}
	why := plan.Explanation{
		Reason: "AwaitingOtherDriver", Message: "Driver pod " + reconcile.Names(live) + " carries its name and still runs, but is not its own.",
		Next: "It goes on once that pod has ended.", Advice: "Wait, or delete that pod: by force, if its node is lost.",
	}
	if d.State().Waiting() {
		if next, ok := d.Vacate(d.order(), plan.ReconcileError, why); !ok {
			return next, false
		}
	}
	d.WakeIn(d.Settings.Interval)
	return d.Wait(why), false
}

func (d *decision) adopt(pod lifecycle.Pod) reconcile.Next {
	if next, ok := d.LookAtPods(true, plan.ReconcileError); !ok {
		return next
	}
	why := plan.Explanation{Reason: plan.DriverAdopted, Message: "Driver pod " + pod.Name + " has no owner, and is a run of this application.", Next: "The operator adopts it."}
	if !d.Results.Tried(plan.AdoptDriver) {
		return d.Do(why, plan.Effect{Action: plan.AdoptDriver, Pods: []lifecycle.Pod{pod}})
	}
	if err := d.Results[plan.AdoptDriver]; err != nil {
		why.Reason, why.Message = plan.ReconcileError, why.Message+" "+err.Error()
		return d.Wait(why)
	}
	d.Publish(plan.Event{Reason: plan.DriverAdopted, Message: "Adopted driver pod " + pod.Name + "."})
	return d.Again(why)
}

// clearName deletes an earlier run's ended driver that has no owner, and holds the name that the launch needs.
func (d *decision) clearName() (reconcile.Next, bool) {
	ended := slices.DeleteFunc(slices.Clone(d.others), func(pod lifecycle.Pod) bool {
		return !pod.Ended() || len(pod.Metadata.Owners) > 0 || pod.Deletion != nil || pod.Attempt != d.Status.Attempt.ID && !d.policy.OneDriverName
	})
	if len(ended) == 0 {
		return reconcile.Next{}, true
	}
	if !d.Results.Tried(plan.DeletePods) {
		return d.Do(reconcile.Launching, plan.Effect{Action: plan.DeletePods, Pods: ended}), false
	}
	if err := d.Results[plan.DeletePods]; err != nil {
		return d.Fail(plan.ReconcileError, err), false
	}
	return d.Again(reconcile.Launching), false
}

// startOver runs an application that was restored without its driver. That is no failure of the job.
func (d *decision) startOver() reconcile.Next {
	why := plan.Explanation{Reason: "Restored", Message: "It was restored without its driver.", Next: "It starts again."}
	if next, ok := d.Release(d.order(), plan.ReconcileError, why); !ok {
		return next
	}
	// The time that the backup lay in store must not count against the deadline, nor as usage.
	d.LastRunningAt = d.Status.Current().At
	if metered := d.Status.Usage.Since; metered.After(d.LastRunningAt) {
		d.LastRunningAt = metered
	}
	return d.resume()
}
