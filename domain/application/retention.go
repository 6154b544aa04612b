package application

import (
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// retains applies only to an application that never restarts.
func (d *decision) retains() bool {
	if when := d.policy.Restart.When; when != restart.Never && when != "" || d.halted() {
		return false
	}
	// A driver that has timed out runs on if it is kept, and the schedule's next run would start beside it.
	if exited := []lifecycle.State{lifecycle.Succeeded, lifecycle.Failed, lifecycle.DriverEvicted}; d.policy.Scheduled && !slices.Contains(exited, d.State()) {
		return false
	}
	when := d.policy.Retention.When
	return when == RetainAlways || when == RetainOnFailure && d.State().Failure()
}

// retain ends the application and leaves its pods. It declines if the driver never
// started: that has no log to keep, and could run after the end.
func (d *decision) retain() (next reconcile.Next, handled bool) {
	unstarted := d.State() == lifecycle.DriverStartTimedOut || d.State() == lifecycle.SchedulingFailure
	if next, ok := d.LookAtPods(unstarted, plan.ReconcileError); !ok {
		return next, true
	}
	driver, found := d.driver()
	if unstarted && (found && (driver.Deletion != nil || yetToStart(driver)) || !found && d.Status.Driver.UID != "") {
		return reconcile.Next{}, false
	}
	if _, open := d.interruptedAt(); open && found && driver.Deletion != nil && d.awaitsReport(driver) {
		why := d.stopped()
		why.Next = "The operator waits for " + driver.Name + " to stop. " + why.Next
		d.WakeIn(d.Poll)
		return d.Wait(why), true
	}
	return d.end(lifecycle.Entry{State: lifecycle.TerminatedWithoutReleaseResources, Message: "Its pods are retained."}), true
}

func (d *decision) retained() reconcile.Next {
	why := d.stopped()
	var due time.Time
	for _, limit := range []*time.Duration{d.policy.Retention.Pods, d.policy.Retention.Resource} {
		if limit != nil {
			due = plan.Earliest(due, d.Status.Current().At.Add(*limit))
			why.Next, why.NextAt = "Its pods are deleted.", due
		}
	}
	if next, ok := d.LookAtClaim(); !ok {
		return next
	}
	if !due.IsZero() && !d.Now.Before(due) {
		return d.releaseRetained(why)
	}
	d.WakeBy(due)
	if next, ok := d.LookAtPods(false, plan.CleanupError); !ok {
		return next
	}
	kept, _ := d.driver()
	if next, ok := d.deleteStrays(why, func(pod lifecycle.Pod) bool { return pod.UID != kept.UID || yetToStart(pod) }); !ok {
		return next
	}
	if kept.UID != "" && !kept.Ended() {
		if next, ok := d.TendSlots(d.order(), why); !ok {
			return next
		}
	}
	if (!d.MayHoldClaim() || d.Claim.Finished) && len(d.Claim.Extensions) == 0 {
		return d.Wait(why)
	}
	return d.settleRetainedClaim(why)
}

func (d *decision) settleRetainedClaim(why plan.Explanation) reconcile.Next {
	runs := slices.ContainsFunc(d.Remains.Pods, func(pod lifecycle.Pod) bool { return pod.Role == quota.Driver && !pod.Ended() })
	stays := slices.ContainsFunc(d.Remains.Pods, func(pod lifecycle.Pod) bool { return pod.Role == quota.Driver && pod.Deletion == nil })
	// A driver that still runs keeps its quota, until the queue wants it back. The release
	// that follows must go on once that driver has gone, or the state would say it is retained.
	if runs || !stays {
		evicted, next, ok := d.Evicted()
		if !ok {
			return next
		}
		if evicted {
			return d.releaseRetained(why)
		}
		if runs && stays || d.Queued() && d.ClaimErr() != nil {
			return d.Wait(why)
		}
	}
	if d.Claim.Exists || len(d.Claim.Extensions) > 0 || d.ClaimErr() != nil {
		if next, ok := d.Finish(d.order(), why); !ok {
			return next
		}
	}
	return d.Wait(why)
}

func (d *decision) releaseRetained(why plan.Explanation) reconcile.Next {
	if next, ok := d.Release(d.order(), plan.CleanupError, why); !ok {
		return next
	}
	d.End(lifecycle.Entry{State: lifecycle.ResourceReleased})
	return d.ended()
}
