package application

import (
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

const executorPatience = 2 * time.Second

// stopping releases an attempt that has its outcome, then restarts or ends.
func (d *decision) stopping() plan.Plan {
	if d.retains() {
		d.End(lifecycle.Entry{State: lifecycle.TerminatedWithoutReleaseResources, Message: "Its pods are retained."})
		return d.ended()
	}
	// After a success the executors are leaving anyway, by themselves or with
	// their driver. A moment's patience saves a write for each.
	order := d.order()
	order.SpareExecutors = d.State() == lifecycle.Succeeded && d.Now.Before(d.Status.Current().At.Add(min(d.Poll, executorPatience)))
	if next, ok := d.Release(order, plan.ReconcileError, d.stopped()); !ok {
		return next
	}
	attempt, restarts := d.policy.Restart.Next(d.Status)
	if !restarts {
		d.End(lifecycle.Entry{State: lifecycle.ResourceReleased})
		return d.ended()
	}
	d.BeginAttempt(attempt, lifecycle.ScheduledToRestart)
	due := d.policy.Restart.Due(d.Status)
	d.WakeBy(due)
	return d.Wait(d.backingOff(due))
}

// retains applies only to an application that never restarts.
func (d *decision) retains() bool {
	if when := d.policy.Restart.When; when != restart.Never && when != "" {
		return false
	}
	when := d.policy.Retention.When
	return when == RetainAlways || when == RetainOnFailure && d.State().Failure()
}

// ended looks after an application that will not run again. Unless retention
// or a time to live is pending, it asks for nothing.
func (d *decision) ended() plan.Plan {
	if d.State() == lifecycle.TerminatedWithoutReleaseResources {
		return d.retained()
	}
	why := d.stopped()
	ttl := d.policy.Retention.Resource
	if ttl == nil || d.Results.Done(plan.DeleteResource) {
		return d.Wait(why)
	}
	if err := d.Results[plan.DeleteResource]; err != nil {
		return d.Fail(plan.CleanupError, err)
	}
	since := restart.Cause(d.Status).At
	if since.IsZero() {
		since = d.Status.Current().At
	}
	why.Next, why.NextAt = "It is deleted.", since.Add(*ttl)
	if d.Now.Before(why.NextAt) {
		d.WakeBy(why.NextAt)
		return d.Wait(why)
	}
	return d.Do(why, plan.Effect{Action: plan.DeleteResource})
}

func (d *decision) retained() plan.Plan {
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
	if !d.MayHoldClaim() || d.Claim.Finished {
		return d.Wait(why)
	}

	if next, ok := d.LookAtPods(false, plan.CleanupError); !ok {
		return next
	}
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
		if runs || d.Queued() && d.ClaimErr() != nil {
			return d.Wait(why)
		}
	}
	if d.Claim.Exists || d.ClaimErr() != nil {
		if next, ok := d.Finish(d.order(), why); !ok {
			return next
		}
	}
	return d.Wait(why)
}

func (d *decision) releaseRetained(why plan.Explanation) plan.Plan {
	if next, ok := d.Release(d.order(), plan.CleanupError, why); !ok {
		return next
	}
	d.End(lifecycle.Entry{State: lifecycle.ResourceReleased})
	return d.ended()
}
