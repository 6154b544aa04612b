package application

import (
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/ownership"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/release"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// minPoll keeps a polling period of zero from becoming a busy loop.
const minPoll = 100 * time.Millisecond

type decision struct {
	reconcile.Round
	policy   Policy
	launched lifecycle.Driver
	// others are the drivers that carry the application's name and are not its own.
	others []lifecycle.Pod
	// sighted holds failed executors that may be gone, and lastSighting is when any executor was last seen.
	sighted      []lifecycle.Pod
	lastSighting time.Time
	log          string
	exposure     lifecycle.Exposure
	// queuedElsewhere is set if another controller queues the application.
	queuedElsewhere bool
}

// Decide returns the next round of a reconcile of an application. It does no I/O
// and changes none of its arguments.
func Decide(policy Policy, status lifecycle.Status, observed Observed, now time.Time) plan.Plan {
	if policy.Delegated {
		return plan.Plan{Status: status, Why: plan.Explanation{Reason: "Delegated", Message: "Its spec.managedBy names another controller.", Next: "Nothing, on this cluster."}}
	}
	queuedElsewhere := policy.LeavesQueueing && policy.Demand.Queue != "" || observed.Claim.Foreign && status.Queue == ""
	if policy.LeavesQueueing || queuedElsewhere {
		policy.Settings.Queueing, policy.Demand.Queue, policy.Copy = false, "", false
	}
	// Kueue deletes a copy, with its pods, once it has ended. The time to live is the manager's to apply.
	if policy.Copy {
		policy.Retention, policy.Rollout, policy.RerunsOnEdit, policy.SparingFinalizer = Retention{}, false, false, false
	} else if policy.Managed {
		policy.Retention.When = RetainNever
	}
	if policy.Settings.OmitOutput {
		observed.Pods, observed.Sightings.Failed = withoutOutput(observed.Pods), withoutOutput(observed.Sightings.Failed)
	}
	app := ownership.Application{Name: policy.Name, UID: policy.UID}
	own, others := app.Pods(status, observed.Pods)
	// Field by field, since a literal of this size is built aside and then copied.
	var d decision
	d.policy = policy
	d.launched, d.others = observed.Launched, others
	d.Kind, d.Now = lifecycle.Application, now
	d.Spec = policy.Spec
	d.Settings = policy.Settings
	d.Stored = status
	d.Claim = observed.Claim
	d.Results, d.Remains.Pods, d.HasDefaultQueue, d.Placement = observed.Results, own, observed.HasDefaultQueue, observed.Placement
	d.RunsAgain, d.EndRecorded, d.Killed = policy.Restart.When == restart.Always, policy.EndRecorded, policy.Killed
	d.RerunsOnEdit, d.FailsOnRefusal, d.SparingFinalizer = policy.RerunsOnEdit, policy.FailsOnRefusal, policy.SparingFinalizer
	d.Tallies, d.Server = policy.Restart.Linear, policy.Server
	d.Poll, d.StartTimeout = max(policy.Timeouts.TerminationPoll, minPoll), policy.Timeouts.DriverStart
	d.Begin()
	if policy.Managed && policy.EndRecorded {
		d.RecordedEnd = d.recordedEnd()
	}
	d.sighted, d.lastSighting, d.log = sightedExecutors(app, &status, &observed), observed.Sightings.LastAt, observed.Log
	d.exposure, d.queuedElsewhere = observed.Exposure, queuedElsewhere
	if policy.RerunsOnEdit && status.SpecDigest == "" {
		d.Status.SpecDigest = policy.Digest
	}
	d.round(observed.Pods)
	return d.Plan
}

func (d *decision) round(labelled []lifecycle.Pod) reconcile.Next {
	// Coming first, this follows from the stored status alone, and no path can skip it.
	if spent := d.spentFinalizers(); len(spent) > 0 && !d.Results.Tried(plan.DropPodFinalizers) {
		return d.Ask(plan.DropPodFinalizers, spent...)
	}
	if stranded := ownership.Stranded(labelled); len(stranded) > 0 && !d.Results.Tried(plan.LiftGates) {
		return d.Ask(plan.LiftGates, stranded...)
	}
	return d.followUp(d.sparing(d.abandoning(d.decide())))
}

func (d *decision) decide() reconcile.Next {
	if next, fresh := d.justScheduled(); fresh {
		return next
	}
	if at := slices.IndexFunc(d.Remains.Pods, d.unrecorded); at >= 0 {
		d.Status.Driver = lifecycle.Driver{Name: d.Remains.Pods[at].Name, UID: d.Remains.Pods[at].UID}
	}
	if next, ok := d.Manage(); !ok {
		return next
	}
	if d.Spec.Deleting {
		return d.Deletion(d.order())
	}
	if next, ok := d.forgetEnd(); !ok {
		return next
	}
	if next, ok := d.recoverSubmission(); !ok {
		return next
	}
	if len(d.Status.Companions) > 0 && released(d.Stored) {
		if next, ok := d.withdraw(); !ok {
			return next
		}
	}
	if d.State().Terminal() {
		return d.ended()
	}
	if next, ok := d.Prepare(); !ok {
		return next
	}
	switch state := d.State(); {
	case state.Waiting():
		return d.waiting()
	case state.Running():
		return d.running()
	case state == lifecycle.Suspended:
		return d.suspended()
	case state.Stopping():
		return d.stopping()
	default:
		return d.Reject(lifecycle.Failed, "The stored state \""+string(state)+"\" is unknown.")
	}
}

func (d *decision) order() release.Order {
	return release.Order{StuckAfter: d.policy.Timeouts.ForceTermination}
}

func (d *decision) suspended() reconcile.Next {
	d.unstall()
	if entry, found := d.lateReport(); found {
		driver, _ := d.driver()
		if next, ok := d.readLog(driver, entry); !ok {
			return next
		}
		d.Enter(entry)
		return d.stopping()
	}
	// A stopped copy leaves that to its manager: it may only stand in for a copy that still runs, or has succeeded.
	if halt, halts := d.halt(); halts && !d.Spec.Copy {
		return d.haltSuspended(halt)
	}
	if released(d.Stored) {
		d.closeRoster()
	}
	if next, ok := d.Suspended(d.order(), nil); !ok {
		return next
	}
	return d.resume()
}

// driver finds this attempt's driver. Once it is recorded, only that very pod
// will do.
func (d *decision) driver() (lifecycle.Pod, bool) {
	recorded := d.Status.Driver.UID
	for _, pod := range d.Remains.Pods {
		if pod.Role == quota.Driver && pod.Attempt == d.Status.Attempt.ID &&
			(d.State().Waiting() || recorded == "" || pod.UID == recorded) {
			return pod, true
		}
	}
	return lifecycle.Pod{}, false
}

// unrecorded reports whether a pod is the driver of a launch that is given up before it was recorded.
// The status must name it before it goes, since its executors are known by it.
func (d *decision) unrecorded(pod lifecycle.Pod) bool {
	givenUp := d.State() == lifecycle.SchedulingFailure && !d.Status.History.Reached(lifecycle.DriverRequested) || d.State().Waiting() && d.Spec.Deleting
	return givenUp && d.Spec.Finalizer && pod.Role == quota.Driver && pod.Attempt == d.Status.Attempt.ID && pod.UID != d.Status.Driver.UID
}
