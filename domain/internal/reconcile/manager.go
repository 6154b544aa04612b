package reconcile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// This file is the manager's side of MultiKueue, and copy.go the worker's.
//
// While the claim has a reservation, Kueue may run a copy of the resource on a worker, and overwrites
// our status with the copy's. When the reservation ends, Kueue deletes that copy and makes the next
// without waiting for any pod. So the reservation is all that keeps a job from running twice, and it is
// given up only once the copy has reported that it will start nothing more and that its pods are gone.

const (
	// syncTime is ample for Kueue to copy a status from a worker.
	syncTime = 5 * time.Second
	// removalTime is what the pods get of a copy that Kueue has deleted, and that so cannot report.
	removalTime = 2 * time.Minute
)

// Manage decides about a managed resource for as long as it may have a copy. With true it has
// none, and the kind's own rules go on, as far as the launch.
func (r *Round) Manage() (Next, bool) {
	if r.Spec.Managed && r.endIsTorn() {
		r.Stored.History = r.Stored.History[:len(r.Stored.History)-1]
		r.Status = r.Stored
		return r.takeBack(), false
	}
	if !r.Spec.Managed || r.Status.Ended(r.Kind) {
		return Next{}, true
	}
	if !r.Stored.Copied() {
		r.ownStatus()
		return r.manage()
	}
	next, ok := r.manage()
	if r.Status.Copied() && !r.Status.Ended(r.Kind) {
		r.Plan.Status, r.Plan.Save = r.Stored, false
	}
	return next, ok
}

// endIsTorn reports whether Kueue has overwritten a part of a final status. It sends a patch against
// what it has read, so only what we have written since is left. The end is then made again.
func (r *Round) endIsTorn() bool {
	_, complete := r.Stored.Condition(lifecycle.ConditionComplete)
	_, failed := r.Stored.Condition(lifecycle.ConditionFailed)
	return r.EndRecorded && !r.Spec.Deleting && r.Stored.Ended(r.Kind) && len(r.Stored.History) > 1 && !complete && !failed
}

func (r *Round) manage() (Next, bool) {
	if !r.Spec.Deleting {
		if next, ok := r.Prepare(); !ok {
			return next, false
		}
	}
	if !r.Settings.Queueing {
		if r.Stored.Copied() && !r.Spec.Deleting {
			return r.Wait(r.onWorker()), false
		}
		return Next{}, true
	}
	if next, ok := r.LookAtClaim(); !ok {
		return next, false
	}
	// The kind's rules release a claim at will, so the cache's word is not enough.
	if r.ClaimErr() != nil || !r.Claim.Reserved && r.MayHoldClaim() {
		if next, ok := r.confirmClaim(); !ok {
			return next, false
		}
	}
	switch {
	case r.Claim.Reserved && !r.Claim.Finished:
		return r.followCopy(), false
	case r.Spec.Deleting:
	case r.Claim.Finished:
		return r.endUnreported(), false
	case r.Stored.Copied():
		return r.takeBack(), false
	}
	return Next{}, true
}

func (r *Round) ownStatus() {
	r.Set(lifecycle.ConditionDispatched, false, "ManagedByMultiKueue", "No worker cluster reports on it.")
}

func (r *Round) followCopy() Next {
	claim, demand := r.Claim, r.Spec.Demand
	// If Kueue replaces the copy while that still cleans up, the next one's status overwrites the success.
	if r.Stored.Copied() && r.State() == lifecycle.Succeeded && !r.RunsAgain && r.Settings.RecordEnds && !r.EndRecorded && !r.Results.Tried(plan.RecordEnd) {
		return r.Ask(plan.RecordEnd)
	}
	// Once it is admitted, an edit waits for the next dispatch.
	outdated := !claim.Admitted && (r.Spec.Invalid != "" || claim.Outdated(demand) || claim.Ungated(demand))
	unwanted := r.Spec.Deleting || r.Spec.Suspend || r.Killed || r.EndRecorded && !r.State().Stopping() || outdated
	switch {
	case claim.Lost() || unwanted && !claim.Dispatch.Checked:
		return r.awaitStop()
	case unwanted:
		return r.once(plan.RecallClaim, plan.KueueAdmissionRequestFailed, r.stoppingCopy())
	case !claim.Admitted && claim.Dispatch.Worker == "" && r.Stored.Copied():
		// That report is of the last dispatch, and must not pass for one of this.
		if next, ok := r.confirmClaim(); !ok {
			return next
		}
		return r.takeBack()
	case !claim.Admitted && r.State() == lifecycle.Suspended && !r.Stored.Copied():
		return r.Resume(r.Status.Attempt)
	case !claim.Admitted && !claim.Matches(demand) && !r.Results.Tried(plan.RequestQuota):
		return r.Do(r.awaitQueue(), plan.Effect{Action: plan.RequestQuota})
	case !claim.Admitted:
		if err := r.Results[plan.RequestQuota]; err != nil {
			r.Note(plan.KueueAdmissionRequestFailed, err)
		}
		return r.waitInQueue()
	}
	r.Set(lifecycle.ConditionAdmitted, true, "Admitted", "Admitted by queue "+claim.Demand.Queue+".")
	why := r.onWorker()
	if claim.Dispatch.Noted != claim.Dispatch.Worker && !r.Results.Tried(plan.NoteWorker) {
		return r.Do(why, plan.Effect{Action: plan.NoteWorker})
	}
	if err := r.Results[plan.NoteWorker]; err != nil {
		r.Note(plan.KueueAdmissionRequestFailed, err)
	}
	if r.Stored.Copied() && r.copyHasStarted() && !claim.PodsReady {
		return r.once(plan.ReportPodsReady, plan.KueuePodsReadyUpdateFailed, why)
	}
	return r.Wait(why)
}

// copyHasStarted stands in for PodsReady, which Kueue does not copy back. That needs fewer pods
// than the Ready condition does. The worker's own timeout is the one that sees pods.
func (r *Round) copyHasStarted() bool {
	if ready, _ := r.Stored.Condition(lifecycle.ConditionReady); ready.True || r.Stored.Attempt.Restarts > 0 {
		return true
	}
	if workers := r.Spec.Demand.Set(quota.Worker); workers.Elastic {
		return r.State().Running() && r.Stored.Workers.Ready >= workers.ReadyAt
	}
	// It has had its initial executors, perhaps too briefly for Kueue to copy that.
	return r.State() == lifecycle.RunningWithBelowThresholdExecutors
}

// once carries out an action, and ends the reconcile.
func (r *Round) once(action plan.Action, onFailure string, why plan.Explanation) Next {
	if !r.Results.Tried(action) {
		return r.Do(why, plan.Effect{Action: action})
	}
	if err := r.Results[action]; err != nil {
		r.Note(onFailure, err)
	}
	return r.Wait(why)
}

func (r *Round) onWorker() plan.Explanation {
	worker := "a worker cluster"
	if name := r.Claim.Dispatch.Worker; name != "" {
		worker = "worker cluster " + name
	}
	switch {
	case r.Stored.Copied():
	case r.Claim.Dispatch.Worker == "":
		return plan.Explanation{
			Reason: "NotDispatched", Message: "It is admitted, but MultiKueue has chosen no worker cluster.", Next: "Nothing: it never runs on the manager.",
			Advice: "Give its ClusterQueue an admission check of MultiKueue, or create it again without spec.managedBy.",
		}
	default:
		return plan.Explanation{
			Reason: "Dispatched", Message: "It was dispatched to " + worker + ", which has not reported yet.", Next: "Kueue copies its status from there.",
			Advice: "If this lasts, check that the operator runs there, with Kueue on, and that it watches this namespace.",
		}
	}
	ready, _ := r.Stored.Condition(lifecycle.ConditionReady)
	why := plan.Explanation{
		Reason: cmp.Or(ready.Reason, "Dispatched"), Message: strings.TrimSpace("It is on " + worker + ". " + ready.Message),
		Next: "Kueue copies its status from there.", Advice: "For its pods and events, run firesteel explain there.",
	}
	if r.Status.Launch != nil && r.Edited() {
		why.Advice = "The spec was edited after its dispatch. To apply that, suspend it and resume it."
	}
	return why
}

func (r *Round) stoppingCopy() plan.Explanation {
	cause := strings.TrimSpace("Its Workload has lost its admission. " + r.Claim.Message)
	switch {
	case r.Spec.Deleting:
		cause = "It is being deleted."
	case r.Killed:
		cause = "It was killed."
	case r.Spec.Suspend:
		cause = specSuspension
	case r.Claim.Eviction == "" && !r.Claim.Lost() || r.Claim.Eviction == quota.Recalled:
		cause = "It was called back from its worker cluster."
	}
	return plan.Explanation{Reason: "AwaitingWorker", Message: cause, Next: "It keeps its reservation until its worker reports that the pods are gone."}
}

// stopReport tells whether a copy says that its pods are gone, and whether that may be of the last dispatch.
// Kueue copies such a report again for as long as that copy is being deleted. It dates a reservation in whole seconds.
func (r *Round) stopReport() (stopped, stale bool) {
	stopped = r.Stored.Copied() && r.State() == lifecycle.Suspended && r.Stored.Launch == nil
	return stopped, stopped && r.Status.Current().At.Before(r.Claim.Dispatch.ReservedAt.Add(time.Second))
}

// stopWait returns how long after the eviction the pods count as gone, and whether that is known or assumed.
func (r *Round) stopWait() (wait time.Duration, known bool) {
	// Kueue replaces a copy that is gone or out of reach even now, with one that starts nothing. Only a copy that was admitted speaks for pods.
	admitted, _ := r.Stored.Condition(lifecycle.ConditionDispatched)
	stopped, stale := r.stopReport()
	switch claim := r.Claim; {
	case !claim.Dispatch.Checked || stopped && !stale && admitted.True:
		return 0, true
	case r.State() == lifecycle.Succeeded && !r.RunsAgain:
		return 0, true // Before such a replacement overwrites the outcome.
	case !claim.Admitted && (!r.Stored.Copied() || stale):
		return syncTime, true
	// A deactivation proves nothing: Kueue deletes no copy that is out of reach, nor any while it follows an evicted one.
	case claim.Deleting || claim.Dispatch.CopyGone():
		return min(removalTime, r.Settings.WorkerStopTimeout), true
	}
	return r.Settings.WorkerStopTimeout, false
}

func (r *Round) awaitStop() Next {
	claim, why := r.Claim, r.stoppingCopy()
	if claim.Deactivated && claim.Eviction == "" && !claim.Deleting {
		return r.Wait(why) // Kueue is about to evict it.
	}
	wait, known := r.stopWait()
	// Kueue can delete a copy long after the eviction, and only then do its pods begin to stop.
	if wait > 0 && r.Settings.DiscardClaims && claim.Dispatch.CopyGone() && claim.Dispatch.GoneAt.IsZero() {
		r.WakeIn(r.Poll)
		return r.once(plan.NoteWorker, plan.SuspendReleaseFailed, why)
	}
	since := slices.MaxFunc([]time.Time{claim.Dispatch.StoppedAt, claim.Dispatch.GoneAt}, time.Time.Compare)
	if due := since.Add(wait); wait > 0 && r.Now.Before(due) {
		why.Next, why.NextAt = "It keeps its reservation until its worker reports that the pods are gone, or the time for that is up.", due
		r.WakeBy(due)
		return r.Wait(why)
	}
	if next, ok := r.confirmClaim(); !ok {
		return next
	}
	// After a yield Kueue may dispatch it at once, also if its attempt has succeeded.
	action := plan.ReleaseQuota
	if claim.OwesYield() && claim.Eviction != quota.Recalled && !claim.Deleting && !r.Spec.Deleting && !r.Spec.Suspend && !r.Killed && !r.EndRecorded && !r.State().Stopping() {
		action = plan.YieldQuota
	}
	// The worker may be back in reach, but Kueue does not stop its copy while it follows another's.
	// It does once the claim is deleted, and the pods then get their time. But the next claim would be active.
	if !known && r.Settings.DiscardClaims && (action == plan.ReleaseQuota || !claim.Deactivated) {
		action = plan.DiscardClaim
	}
	if !known && !r.Results.Tried(action) {
		r.Publish(plan.Event{Warning: true, Reason: plan.KueueWorkerUnresponsive, Message: "Its worker cluster has not reported within " +
			wait.String() + " that the pods are gone. It goes on without that report, although they may still run there."})
	}
	if action == plan.DiscardClaim || !r.Results.Done(action) {
		return r.once(action, plan.SuspendReleaseFailed, why)
	}
	if r.Stored.Copied() {
		return r.takeBack()
	}
	return r.Again(why)
}

// takeBack makes a copied status ours again. Kueue's write checks no version, so it can even land on a final one.
func (r *Round) takeBack() Next {
	r.ownStatus()
	r.Status.Launch, r.Status.Workers, r.Status.Slots = nil, lifecycle.Workers{}, lifecycle.Slots{}
	if r.EndRecorded {
		r.Status.Outcome = "" // It comes back with the end, and its conditions with it.
	}
	if r.EndRecorded && !r.State().Stopping() {
		r.Enter(r.RecordedEnd)
	} else if r.State().Running() {
		r.Suspend(Eviction("It was taken from its worker cluster, which sent no last report."))
	}
	return r.Again(plan.Explanation{Reason: "Undispatched", Message: "It has left its worker cluster.", Next: "It is queued again, unless it is suspended or has ended."})
}

// endUnreported ends a resource whose claim has finished without a final status. Kueue copies
// the status first, so a reader that has missed it meets a conflict.
func (r *Round) endUnreported() Next {
	entry := lifecycle.Entry{State: lifecycle.Failed, Message: "Its Workload has finished, but its worker cluster sent no last report."}
	switch {
	case r.Kind == lifecycle.Cluster:
		entry.State = lifecycle.SchedulingFailure
	case r.Claim.Dispatch.Succeeded:
		entry.State = lifecycle.Succeeded
	}
	if !r.State().Stopping() {
		r.Enter(entry)
	}
	r.ownStatus()
	r.Status.Launch, r.Status.Workers, r.Status.Slots = nil, lifecycle.Workers{}, lifecycle.Slots{}
	r.End(lifecycle.Entry{State: lifecycle.ResourceReleased})
	return r.Again(plan.Explanation{Reason: string(entry.State), Message: entry.Message, Next: "Nothing: it has ended."})
}

// awaitQueueing stands in for the launch of a resource that only MultiKueue can start.
func (r *Round) awaitQueueing() Next {
	why := plan.Explanation{
		Reason: plan.KueueDisabled, Message: "MultiKueue manages it, but spark.kubernetes.operator.kueue.enabled is off.",
		Next: "Nothing: it never runs outside its queue.", Advice: "Turn that setting on.",
	}
	if r.Spec.Demand.Queue == "" && !r.Spec.Copy {
		why.Reason, why.Message, why.Advice = "NotDispatched", "MultiKueue manages it, but it names no queue.", "Give it Kueue's queue-name label."
	}
	r.Publish(plan.Event{Warning: true, Reason: why.Reason, Message: why.Message})
	r.WakeIn(r.Settings.Interval)
	return r.Wait(why)
}
