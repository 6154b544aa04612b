package cluster

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/release"
)

// poll is the pause between looks at terminating pods, should no change be heard of.
const poll = 5 * time.Second

// The Services and the NetworkPolicy outlast a suspension, so that clients
// keep their addresses.
var (
	pause = release.Order{
		Stop: plan.DeleteStatefulSets, StuckAfter: release.DefaultStuckAfter,
		Beside: []plan.Action{plan.DeleteAutoscaler, plan.DeleteDisruptionBudget},
	}
	teardown = release.Order{
		Stop: plan.DeleteStatefulSets, StuckAfter: release.DefaultStuckAfter,
		Last: []plan.Action{plan.DeleteServices, plan.DeleteNetworkPolicy, plan.DeleteAutoscaler, plan.DeleteDisruptionBudget},
	}
	// beforeStart is for a cluster that has no master, and so no autoscaler yet.
	beforeStart = release.Order{Stop: plan.DeleteStatefulSets, StuckAfter: release.DefaultStuckAfter}
)

type decision struct {
	reconcile.Round
	objects Objects
}

// Decide returns the next round of a reconcile of a cluster. It does no I/O and
// changes none of its arguments.
func Decide(policy Policy, status lifecycle.Status, observed Observed, now time.Time) plan.Plan {
	objects := observed.Objects
	d := decision{objects: objects, Round: reconcile.Round{Input: reconcile.Input{
		Kind: lifecycle.Cluster, Spec: policy.Spec, Settings: policy.Settings, Stored: status,
		Results: observed.Results, Remains: release.Remains{Pods: objects.Pods, Controllers: objects.Master || objects.Worker},
		HasDefaultQueue: observed.HasDefaultQueue, Claim: observed.Claim, Placement: observed.Placement, Poll: poll, Now: now,
	}}}
	d.Begin()
	d.round()
	return d.Plan
}

func (d *decision) round() reconcile.Next {
	if next, ok := d.Manage(); !ok {
		return next
	}
	if d.Spec.Deleting {
		return d.Deletion(teardown)
	}
	if d.Status.Ended(lifecycle.Cluster) {
		return d.ended()
	}
	if next, ok := d.Prepare(); !ok {
		return next
	}
	switch state := d.State(); {
	case state == lifecycle.Submitted:
		return d.submitted()
	case state == lifecycle.RunningHealthy:
		return d.running()
	case state == lifecycle.Suspended:
		return d.suspended()
	case state.Stopping():
		return d.failed()
	default:
		return d.Reject(lifecycle.SchedulingFailure, "The stored state \""+string(state)+"\" is unknown.")
	}
}

func (d *decision) submitted() reconcile.Next {
	if d.Results.Tried(plan.ApplyCluster) {
		// Retrying must not keep the pods that exist from their suspension.
		if err := d.Results[plan.ApplyCluster]; err != nil && d.Spec.Suspend {
			d.Note(plan.ClusterRequestFailed, err)
			return d.started("Only some of the cluster's objects were created.")
		}
		if next, ok := d.Launched(plan.ApplyCluster, plan.ClusterRequestFailed); !ok {
			return next
		}
		return d.started(allCreated)
	}

	if next, ok := d.SitOutRefusal(beforeStart); !ok {
		return next
	}
	// A start that has begun comes first: holding it would strand its pods.
	if next, ok := d.LookAtPods(d.Remains.Controllers || d.Status.Launch != nil, plan.SuspendCheckFailed); !ok {
		return next
	}
	if d.Remains.Controllers {
		return d.finishStart()
	}

	if next, ok := d.CheckCopy(); !ok {
		return next
	}
	if d.Spec.Draining {
		return d.AwaitNamespace(beforeStart)
	}
	if d.Spec.Invalid != "" && !d.Resumed() {
		return d.Reject(lifecycle.SchedulingFailure, d.Spec.Invalid)
	}
	if d.Spec.Suspend && d.Resumed() {
		// It has run before, so it goes back to where it was.
		d.Suspend(reconcile.SpecSuspension())
		return d.suspended()
	}
	if d.Spec.Suspend {
		return d.Hold(beforeStart)
	}
	if d.Spec.Invalid != "" {
		return d.awaitValidSpec()
	}
	if next, ok := d.ClearLeftovers(beforeStart); !ok {
		return next
	}
	if next, ok := d.Admit(beforeStart); !ok {
		return next
	}
	return d.Launch(plan.ApplyCluster)
}

// awaitValidSpec keeps a bad edit from ending a cluster at its next eviction.
func (d *decision) awaitValidSpec() reconcile.Next {
	why := plan.Explanation{
		Reason: plan.InvalidSpec, Message: d.Spec.Invalid, Next: "It starts again once the spec is valid.", Advice: "Correct what the message names.",
	}
	d.Status.DropCondition(lifecycle.ConditionRefused)
	if next, ok := d.Vacate(beforeStart, plan.ClusterReleaseFailed, why); !ok {
		return next
	}
	d.WakeIn(d.Settings.HoldInterval)
	return d.Wait(why)
}

func (d *decision) finishStart() reconcile.Next {
	if next, ok := d.Adopt(); !ok {
		return next
	}
	// Once it runs, an edit is checked against the quota and an eviction is
	// seen. Applying here would skip both.
	if d.Spec.Invalid != "" || d.Queued() && (d.Edited() || !d.Claim.Usable()) {
		return d.started(allCreated)
	}
	return d.Do(reconcile.Launching, plan.Effect{Action: plan.ApplyCluster})
}

const allCreated = "The cluster's objects were created."

func (d *decision) started(message string) reconcile.Next {
	d.Enter(lifecycle.Entry{State: lifecycle.RunningHealthy, Message: message})
	return d.Again(podsStarting)
}

func (d *decision) suspended() reconcile.Next {
	// A StatefulSet would wait for these names for ever, holding quota.
	var stuck []lifecycle.Pod
	for _, pod := range d.objects.Pods {
		if pause.Stuck(pod, d.Now) {
			stuck = append(stuck, pod)
		}
	}
	if next, ok := d.Suspended(pause, stuck); !ok {
		return next
	}
	return d.Resume(d.Status.Attempt)
}

func (d *decision) failed() reconcile.Next {
	d.Conclude()
	if next, ok := d.Release(teardown, plan.ClusterReleaseFailed, d.failure()); !ok {
		return next
	}
	d.End(lifecycle.Entry{State: lifecycle.ResourceReleased})
	return d.Wait(d.failure())
}

// ended leaves alone the objects of a cluster that an older operator left Failed.
func (d *decision) ended() reconcile.Next {
	if d.State() == lifecycle.ResourceReleased {
		if next, ok := d.ClearLateArrivals(teardown, d.failure()); !ok {
			return next
		}
	}
	return d.Wait(d.failure())
}

func (d *decision) failure() plan.Explanation {
	stop, found := d.Status.History.Stop()
	if !found {
		stop = d.Status.Current()
	}
	why := plan.Explanation{
		Reason: string(stop.State), Message: stop.Message, Next: "Nothing: it has ended.",
		Advice: "Fix what the message names, then delete the cluster and create it again.",
	}
	if !d.Status.Ended(lifecycle.Cluster) {
		why.Next = "It ends once its objects are deleted."
	}
	return why
}
