package reconcile

import (
	"errors"

	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Beside a queue named default, Kueue leaves pods alone only if their resource has the queue
// label. Otherwise it queues the driver as a plain pod, and counts none of its executors.

// lookAtDefaultQueue makes sure of the look, if the resource has no queue and could get one.
func (r *Round) lookAtDefaultQueue() (Next, bool) {
	if r.Settings.Queueing && r.Settings.DefaultQueue && r.Spec.Demand.Queue == "" && !r.Results.Tried(plan.LookAtDefaultQueue) {
		return r.Ask(plan.LookAtDefaultQueue), false
	}
	return Next{}, true
}

// joinDefaultQueue labels a resource that is about to start. The next reconcile reads the spec again, as a queued one.
func (r *Round) joinDefaultQueue() (Next, bool) {
	if next, ok := r.lookAtDefaultQueue(); !ok {
		return next, false
	}
	switch err := r.Results[plan.LookAtDefaultQueue]; {
	case errors.Is(err, plan.ErrDenied):
		r.Publish(plan.Event{Warning: true, Reason: plan.KueueDefaultQueueUnknown, Message: "It starts without being queued, because the operator " +
			"may not read LocalQueues, and so cannot tell whether one is named default. Grant it list and watch on localqueues, " +
			"or turn spark.kubernetes.operator.kueue.defaultQueue.enabled off."})
		return Next{}, true
	case err != nil:
		return r.Fail(plan.KueueAdmissionRequestFailed, err), false
	case !r.HasDefaultQueue:
		return Next{}, true
	}
	label := plan.Effect{Action: plan.LabelQueue, Queue: quota.Default}
	switch {
	case r.Results.Done(plan.LabelQueue):
		return r.Give(plan.Plan{Status: r.Stored, WakeAt: r.Now, Why: Launching}), false
	case r.Results.Tried(plan.LabelQueue):
		return r.Fail(plan.KueueAdmissionRequestFailed, r.Results[plan.LabelQueue]), false
	case r.Status.Launch != nil:
		// The chart's admission policy freezes the label while there is a marker.
		r.Status.Launch = nil
		return r.Do(Launching, label), false
	}
	// Saving first would publish the warnings of a spec that has no queue.
	return r.Give(plan.Plan{Status: r.Stored, Stage: plan.Stage{label}, Why: Launching}), false
}

// restoreQueueLabel puts back a label that was removed from running pods' resource, or new pods would be queued twice.
func (r *Round) restoreQueueLabel(why plan.Explanation) (Next, bool) {
	if next, ok := r.lookAtDefaultQueue(); !ok {
		return next, false
	}
	if r.HasDefaultQueue && !r.Results.Tried(plan.LabelQueue) {
		return r.Do(why, plan.Effect{Action: plan.LabelQueue, Queue: r.Status.Queue}), false
	}
	for _, action := range []plan.Action{plan.LookAtDefaultQueue, plan.LabelQueue} {
		if err := r.Results[action]; err != nil && (action == plan.LabelQueue || !errors.Is(err, plan.ErrDenied)) {
			r.Note(plan.KueueAdmissionRequestFailed, err)
		}
	}
	return Next{}, true
}
