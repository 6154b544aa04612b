package application

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

const executorPatience = 2 * time.Second

// stop records an attempt's outcome. Without the driver's exit, that is not the last word.
func (d *decision) stop(entry lifecycle.Entry, driver lifecycle.Pod) reconcile.Next {
	if next, ok := d.readLog(driver, entry); !ok {
		return next
	}
	if entry.State.Failure() {
		d.rememberExecutorFailure(true)
	}
	d.Enter(entry)
	d.listPods(driver)
	d.judgeServerExit(entry.Cause)
	d.noteInterruption(driver)
	return d.stopping()
}

// stopping releases an attempt that has its outcome, then restarts or ends.
func (d *decision) stopping() reconcile.Next {
	if entry, found := d.lateReport(); found {
		d.Enter(entry)
	}
	if d.State().StartFailure() {
		d.stall()
	}
	if d.rerunDue() {
		if d.Stored.Current().Key != d.Status.Current().Key {
			return d.Again(d.stopped())
		}
		// The rerun forgets the launch, which is the only sign of extensions once queueing is off.
		if d.Status.Queue != "" {
			if next, ok := d.Release(d.order(), plan.ReconcileError, d.stopped()); !ok {
				return next
			}
		}
		return d.rerun()
	}
	if d.retains() {
		if next, handled := d.retain(); handled {
			return next
		}
	}
	// After a success the executors are leaving anyway, by themselves or with
	// their driver. A moment's patience saves a write for each.
	order := d.order()
	order.SpareExecutors = d.State() == lifecycle.Succeeded && d.Now.Before(d.Status.Current().At.Add(min(d.Poll, executorPatience)))
	why := d.stopped()
	until, keepsDriver := d.keepsDriver()
	if keepsDriver {
		order, why.NextAt = d.sparingDriver(order), until
	}
	if next, ok := d.Release(order, plan.ReconcileError, why); !ok {
		return next
	}
	// Companions go only for an outcome that is saved.
	if d.Stored.Current().State.Stopping() {
		if next, ok := d.withdraw(); !ok {
			return next
		}
	}
	d.closeRoster()
	attempt, restarts := d.nextAttempt()
	if !restarts {
		return d.end(d.lastEntry(keepsDriver))
	}
	if keepsDriver {
		d.WakeBy(until)
		return d.Wait(why)
	}
	d.BeginAttempt(attempt, lifecycle.ScheduledToRestart)
	due := d.policy.Restart.Due(d.Status)
	d.WakeBy(due)
	return d.Wait(d.backingOff(due))
}

func (d *decision) nextAttempt() (lifecycle.Attempt, bool) {
	if d.policy.EndRecorded {
		return lifecycle.Attempt{}, false
	}
	return d.policy.Restart.Next(d.Status)
}

// end records the end before it shows in the status, so that no backup holds the one without the other.
func (d *decision) end(entry lifecycle.Entry) reconcile.Next {
	if next, ok := d.recordEnd(); !ok {
		return next
	}
	// A server that says no may never say yes, and must not keep the application from its end.
	if err := d.Results[plan.RecordEnd]; err != nil && !plan.Declined(err) {
		return d.Wait(d.stopped())
	}
	d.End(entry)
	return d.ended()
}

// recordEnd leaves a failure to followUp.
func (d *decision) recordEnd() (reconcile.Next, bool) {
	if !d.Settings.RecordEnds || d.policy.EndRecorded || d.Results.Tried(plan.RecordEnd) {
		return reconcile.Next{}, true
	}
	// It follows from the outcome alone, so what the release has changed can wait for the last save.
	if d.Stored.Current().State == d.State() {
		return d.Ask(plan.RecordEnd), false
	}
	return d.Do(d.stopped(), plan.Effect{Action: plan.RecordEnd}), false
}

// recordedEnd rebuilds an outcome of which only the record is left.
func (d *decision) recordedEnd() lifecycle.Entry {
	if !d.policy.FailureRecorded {
		return lifecycle.Entry{State: lifecycle.Succeeded, Message: "Its worker cluster had reported a success before Kueue replaced the copy."}
	}
	if halt, halts := d.halt(); halts {
		return halt
	}
	return lifecycle.Entry{State: lifecycle.Failed, Message: "It had failed before Kueue overwrote its status with a late report."}
}

// ended looks after an application that will not run again. With nothing left
// to do, it only looks at the caches.
func (d *decision) ended() reconcile.Next {
	if d.rerunDue() && d.Stored.Current().State.Terminal() {
		return d.rerun()
	}
	// What ended under Kubeflow's operator, which stores no driver's UID, gets no write but the first of its status.
	if !d.policy.RerunsOnEdit || d.Status.Driver.UID != "" {
		if next, ok := d.recordEnd(); !ok {
			return next
		}
	}
	if d.policy.Retention.When == RetainLast {
		return d.keptDriver()
	}
	if d.State() == lifecycle.TerminatedWithoutReleaseResources {
		return d.retained()
	}
	why := d.stopped()
	if d.Stored.Current().State == lifecycle.ResourceReleased {
		if next, ok := d.ClearLateArrivals(d.order(), why); !ok {
			return next
		}
	}
	since := restart.Cause(d.Status).At
	if since.IsZero() {
		since = d.Status.Current().At
	}
	return d.expire(since, why)
}

// expire deletes an ended application once its time to live has passed.
func (d *decision) expire(since time.Time, why plan.Explanation) reconcile.Next {
	ttl := d.policy.Retention.Resource
	if ttl == nil || d.Results.Done(plan.DeleteResource) {
		return d.Wait(why)
	}
	if err := d.Results[plan.DeleteResource]; err != nil {
		return d.Fail(plan.CleanupError, err)
	}
	why.Next, why.NextAt = "It is deleted.", since.Add(*ttl)
	if d.Now.Before(why.NextAt) {
		d.WakeBy(why.NextAt)
		return d.Wait(why)
	}
	return d.Do(why, plan.Effect{Action: plan.DeleteResource})
}
