package reconcile

import (
	"errors"
	"fmt"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/release"
)

const (
	// refusedHold is how long a cluster whose start is refused keeps its quota.
	refusedHold = 5 * time.Minute
	// It then stays out of the queue for a share of the time that it has been trying, within these bounds.
	requeueShare           = 5
	minRequeue, maxRequeue = time.Minute, 10 * time.Minute
)

// failStart ends the reconcile on a failed call that a start depends on. A refusal
// may pass, so it is retried and spends no restart, but it has a time limit.
func (r *Round) failStart(reason string, err error) Next {
	if !errors.Is(err, plan.ErrRefused) {
		return r.Fail(reason, err)
	}
	r.Set(lifecycle.ConditionRefused, true, "Forbidden", err.Error())
	limit := r.StartTimeout
	if r.Kind == lifecycle.Cluster && (r.Queued() || r.owesRelease()) {
		limit = refusedHold
	}
	if limit <= 0 {
		return r.Fail(reason, err)
	}
	refused, _ := r.Status.Condition(lifecycle.ConditionRefused)
	// The condition's time is rounded down, and the limit must not come early.
	if deadline := refused.Since.Add(time.Second).Add(limit); r.Now.Before(deadline) {
		r.WakeBy(deadline)
		return r.Fail(reason, err)
	}
	message := fmt.Sprintf("Its start was refused for %s: %v", limit, err)
	if r.Kind == lifecycle.Application {
		return r.Reject(lifecycle.SchedulingFailure, message)
	}
	r.Set(lifecycle.ConditionRefused, false, "BackingOff", message)
	r.Publish(plan.Event{Warning: true, Reason: reason, Message: "It gives its quota back. " + message})
	refused, _ = r.Status.Condition(lifecycle.ConditionRefused)
	return r.Again(r.outOfQueue(refused))
}

// SitOutRefusal releases a cluster whose start was refused for too long, and
// keeps it out of the queue until its backoff has passed.
func (r *Round) SitOutRefusal(order release.Order) (Next, bool) {
	refused, found := r.Status.Condition(lifecycle.ConditionRefused)
	if !found || refused.True {
		return Next{}, true
	}
	why := r.outOfQueue(refused)
	if next, ok := r.LookAtPods(false, plan.ClusterReleaseFailed); !ok {
		return next, false
	}
	if next, ok := r.Vacate(order, plan.ClusterReleaseFailed, why); !ok {
		return next, false
	}
	if r.Spec.Suspend || !r.Now.Before(why.NextAt) {
		r.Status.DropCondition(lifecycle.ConditionRefused)
		return r.Again(why), false
	}
	r.WakeBy(why.NextAt)
	return r.Wait(why), false
}

func (r *Round) outOfQueue(refused lifecycle.Condition) plan.Explanation {
	backoff := min(max(refused.Since.Sub(r.Status.Current().At)/requeueShare, minRequeue), maxRequeue)
	return plan.Explanation{
		Reason: refused.Reason, Message: refused.Message, Advice: "Fix what the message names.",
		Next: "It queues again.", NextAt: refused.Since.Add(backoff),
	}
}
