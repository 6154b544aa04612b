package cluster

import (
	"fmt"
	"slices"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

var podsStarting = plan.Explanation{
	Reason: "PodsNotReady", Message: "The master is not ready.", Next: "It is ready once its pods are.",
}

// running keeps a cluster in shape. No failure here ends it: that would turn
// one bad edit into the loss of a working cluster.
func (d *decision) running() reconcile.Next {
	if next, ok := d.Adopt(); !ok {
		return next
	}
	interruption, next, ok := d.Interruption()
	if !ok {
		return next
	}
	if interruption.State == "" && d.outgrewQuota() {
		interruption = reconcile.Eviction("The spec was edited to need other pods than were admitted, so it is queued again.")
	}
	if interruption.State == "" && d.outgrewPlacement() {
		interruption = reconcile.Eviction("The spec was edited to need another number of workers than was admitted, and queueing is off, so it starts again unqueued.")
	}
	if interruption.State != "" {
		d.Suspend(interruption)
		return d.suspended()
	}
	if next, ok := d.LookAtPods(false, plan.ReconcileError); !ok {
		return next
	}

	ready := d.ReadyPods()
	why := d.readiness(ready)
	if next, ok := d.keepInShape(why); !ok {
		return next
	}
	readiness := quota.Starting
	if d.Claim.Filled(d.Spec.Demand, ready) {
		readiness = quota.Ready
	}
	if next, ok := d.TendClaim(why, readiness); !ok {
		return next
	}
	if next, ok := d.TendSlots(pause, why); !ok {
		return next
	}
	d.WakeIn(d.Settings.Interval)
	return d.Wait(why)
}

func (d *decision) outgrewQuota() bool {
	return d.Queued() && d.ClaimErr() == nil && d.Edited() && d.Spec.Invalid == "" && !d.Claim.Demand.SamePods(d.Spec.Demand)
}

// outgrewPlacement is for a cluster that was admitted before queueing was turned off. Its placement would override the edit.
func (d *decision) outgrewPlacement() bool {
	if d.Settings.Queueing || !d.Edited() || d.Spec.Invalid != "" {
		return false
	}
	granted, placed := d.Status.Launch.Placement.For(quota.Worker)
	return placed && slices.ContainsFunc(d.Spec.Demand.PodSets, func(set quota.PodSet) bool {
		return set.Name == quota.Worker && !set.Elastic && set.Count != granted.Count
	})
}

func (d *decision) keepInShape(why plan.Explanation) (reconcile.Next, bool) {
	switch err := d.Results[plan.ApplyCluster]; {
	case d.Spec.Invalid != "":
		d.Set(lifecycle.ConditionUpToDate, false, plan.InvalidSpec, d.Spec.Invalid)
		if d.Stored.ObservedGeneration != d.Spec.Generation {
			d.Publish(plan.Event{Warning: true, Reason: plan.ClusterRequestFailed, Message: d.Spec.Invalid})
		}
	case d.Queued() && d.ClaimErr() != nil:
		// An edit cannot be checked against a claim that cannot be read.
	case err != nil:
		d.Note(plan.ClusterRequestFailed, err)
		if plan.Declined(err) {
			d.Set(lifecycle.ConditionUpToDate, false, plan.ClusterRequestFailed, err.Error())
		}
	case !d.objects.InShape && !d.Results.Tried(plan.ApplyCluster):
		return d.Do(why, plan.Effect{Action: plan.ApplyCluster}), false
	default:
		d.Status.DropCondition(lifecycle.ConditionUpToDate)
		if d.Edited() {
			marker := *d.Status.Launch
			marker.SpecDigest = d.Spec.Digest
			d.Status.Launch = &marker
		}
	}
	return reconcile.Next{}, true
}

func (d *decision) readiness(ready map[string]int32) plan.Explanation {
	workers := lifecycle.Workers{Ready: ready[quota.Worker], Wanted: d.objects.WantedWorkers}
	d.Status.Workers = workers
	// Waiting for growth is no fault.
	needed, growing := workers.Wanted, false
	if set, _ := d.Status.Launch.Placement.Gated(); set.Grows {
		for _, pod := range d.objects.Pods {
			if pod.Gated() && needed > set.Count {
				needed, growing = needed-1, true
			}
		}
	}
	d.Ready = ready[quota.Master] > 0 && d.objects.Worker && workers.Ready >= needed
	if d.Ready && growing {
		return plan.Explanation{Reason: "PodsReady", Message: "The master and all workers that have quota are ready.", Next: "It grows when its queue has room."}
	}
	if d.Ready {
		return plan.Explanation{Reason: "PodsReady", Message: "The master and all workers are ready.", Next: "It runs until it is suspended or deleted."}
	}
	why := podsStarting
	if ready[quota.Master] > 0 {
		why.Message = fmt.Sprintf("%d of %d workers are ready.", workers.Ready, workers.Wanted)
	}
	if trouble := d.FirstTrouble(d.objects.Pods, func(lifecycle.Pod) bool { return true }); trouble.Reason != "" {
		why.Reason = trouble.Reason
		why.Advice, _ = reconcile.AdviceOn(trouble.Reason, plan.Fields{})
		why.Message += " " + trouble.Message
	}
	return why
}
