package reconcile

import (
	"cmp"
	"errors"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/release"
)

// podsReadyPause is the wait after a report that met a conflict or no response.
const podsReadyPause = 5 * time.Second

// released is the Admitted condition's reason while a resource is out of the queue.
const released = "Released"

// WantsQuota reports whether the spec asks for a queue, and there is one to ask.
func (r *Round) WantsQuota() bool { return r.Settings.Queueing && r.Spec.Demand.Queue != "" }

// Queued reports whether quota was asked for and not yet released.
func (r *Round) Queued() bool { return r.Settings.Queueing && r.Status.Queue != "" }

// MayHoldClaim reports whether there may be a claim to release.
func (r *Round) MayHoldClaim() bool {
	// Kueue takes the loss of a copy's claim for a lost job, and runs that again.
	if r.Spec.Copy && !r.Spec.Deleting {
		return false
	}
	// The Java operator recorded no queue, so for what it launched only a read can tell.
	unknown := r.WantsQuota() && r.ClaimErr() != nil && r.Status.Launch == nil && !r.State().Waiting()
	return r.Queued() || r.owesRelease() || r.Settings.Queueing && r.Claim.Exists || unknown
}

// owesRelease reports whether there is a claim to give back from before queueing was turned off.
// Nothing else is done about it: an eviction no longer stops the pods.
func (r *Round) owesRelease() bool {
	return !r.Settings.Queueing && r.Settings.ReleaseClaims && r.Status.Queue != ""
}

// forbiddenForGood reports whether a release must be given up: turning queueing off may have taken the permission away.
func (r *Round) forbiddenForGood(action plan.Action) bool {
	return r.owesRelease() && errors.Is(r.Results[action], plan.ErrDenied)
}

// abandonClaim warns of a claim that is out of reach because queueing was turned off.
func (r *Round) abandonClaim() {
	if !r.Settings.Queueing && r.Status.Queue != "" {
		r.Publish(plan.Event{Warning: true, Reason: plan.KueueDisabled, Message: r.leak()})
		r.Status.Queue = ""
	}
}

func (r *Round) leak() string {
	return "Its Workload may keep its quota in queue " + r.Status.Queue + ": spark.kubernetes.operator.kueue.enabled is off, " +
		"and the operator cannot release it. Remove the Workload's finalizer and delete it."
}

// LookAtClaim makes sure that the claim was looked up. A failure is left to
// the steps that depend on the result.
func (r *Round) LookAtClaim() (Next, bool) {
	// An ended status keeps its queue, so only the claim shows that it has been finished.
	needed := r.Settings.Queueing || r.owesRelease() && r.State().Terminal()
	if needed && !r.Results.Tried(plan.LookAtClaim) && !r.Results.Tried(plan.ConfirmClaim) {
		return r.Ask(plan.LookAtClaim), false
	}
	return Next{}, true
}

// ClaimErr returns why the claim is unknown, if it is.
func (r *Round) ClaimErr() error {
	if r.Results.Tried(plan.ConfirmClaim) {
		return r.Results[plan.ConfirmClaim]
	}
	return r.Results[plan.LookAtClaim]
}

func (r *Round) confirmClaim() (Next, bool) {
	if !r.Results.Tried(plan.ConfirmClaim) {
		return r.Ask(plan.ConfirmClaim), false
	}
	if err := r.ClaimErr(); err != nil {
		return r.Fail(plan.KueueAdmissionRequestFailed, err), false
	}
	return Next{}, true
}

// Admit holds a start back until there is an admission for the current spec.
func (r *Round) Admit(order release.Order) (Next, bool) {
	if !r.WantsQuota() {
		if next, ok := r.joinDefaultQueue(); !ok {
			return next, false
		}
		if r.MayHoldClaim() {
			return r.free(order, plan.ReleaseQuota, plan.KueueAdmissionRequestFailed, Launching)
		}
		return Next{}, true
	}
	if err := r.ClaimErr(); err != nil {
		return r.Fail(plan.KueueAdmissionRequestFailed, err), false
	}
	if r.Spec.Copy {
		return r.awaitAdmission()
	}
	if next, ok := r.dropUselessReservation(order); !ok {
		return next, false
	}

	r.Status.Queue = r.Spec.Demand.Queue
	if !r.Claim.Matches(r.Spec.Demand) && !r.Results.Tried(plan.RequestQuota) {
		return r.Do(r.awaitQueue(), plan.Effect{Action: plan.RequestQuota}), false
	}
	if next, ok := r.checkQuotaCall(plan.RequestQuota, plan.KueueAdmissionRequestFailed); !ok {
		return next, false
	}
	return r.awaitAdmission()
}

func (r *Round) awaitAdmission() (Next, bool) {
	if !r.Claim.Usable() {
		r.Status.Launch = nil
		return r.waitInQueue(), false
	}
	if !r.Results.Tried(plan.ReadPlacement) {
		return r.Ask(plan.ReadPlacement), false
	}
	return r.checkQuotaCall(plan.ReadPlacement, plan.KueueResourceFlavorReadFailed)
}

// dropUselessReservation gives back a reservation that no pod will use.
func (r *Round) dropUselessReservation(order release.Order) (Next, bool) {
	action := plan.ReleaseQuota
	switch {
	case r.Claim.Spent():
	case r.Claim.OwesYield():
		action = plan.YieldQuota
	case (r.Claim.Outdated(r.Spec.Demand) || r.Claim.Ungated(r.Spec.Demand)) && !r.Claim.Deactivated:
	default:
		return Next{}, true
	}
	// The cache may still show a claim that was since replaced by a good one.
	if next, ok := r.confirmClaim(); !ok {
		return next, false
	}
	why := r.awaitQueue()
	if next, ok := r.free(order, action, plan.KueueAdmissionRequestFailed, why); !ok {
		return next, false
	}
	r.Status.Launch = nil
	if action == plan.YieldQuota {
		return r.waitInQueue(), false
	}
	return r.Again(why), false
}

func (r *Round) checkQuotaCall(action plan.Action, onFailure string) (Next, bool) {
	switch err := r.Results[action]; {
	case err == nil:
		return Next{}, true
	case errors.Is(err, plan.ErrRejected):
		return r.Reject(lifecycle.SchedulingFailure, err.Error()), false
	default:
		if !errors.Is(err, plan.ErrConflict) {
			r.notAdmitted(onFailure, err.Error())
		}
		return r.failStart(onFailure, err), false
	}
}

// waitOutsideQueue waits with a parked or deactivated claim, and passes edits
// on to it: back in the queue, it could preempt others for pods that nobody wants.
func (r *Round) waitOutsideQueue() Next {
	if r.Spec.Invalid == "" && !r.Claim.Reserved && !r.Claim.Matches(r.Spec.Demand) && !r.Results.Tried(plan.RequestQuota) {
		return r.Do(r.awaitQueue(), plan.Effect{Action: plan.RequestQuota})
	}
	if err := r.Results[plan.RequestQuota]; err != nil {
		r.Note(plan.KueueAdmissionRequestFailed, err)
	}
	return r.waitInQueue()
}

func (r *Round) waitInQueue() Next {
	why := r.awaitQueue()
	// An application's limit runs on, or a queue that evicts it sooner would keep it from ever giving up.
	if r.Kind == lifecycle.Cluster || r.Results.Done(plan.RequestQuota) {
		r.Status.DropCondition(lifecycle.ConditionRefused)
	}
	r.Publish(plan.Event{Reason: plan.KueueAdmissionPending, Message: why.Message})
	return r.Wait(why)
}

// awaitQueue explains the wait in the queue's own words, also in the Admitted
// condition.
func (r *Round) awaitQueue() plan.Explanation {
	claim, queue := r.Claim, cmp.Or(r.Spec.Demand.Queue, r.Status.Queue)
	why := plan.Explanation{
		Reason: "Queued", Message: "Waiting for queue " + queue,
		Next:   "It starts when Kueue admits it.",
		Advice: "Wait, or ask for less, raise its priority, or use a queue with room.",
	}
	switch {
	case claim.Deactivated:
		why.Reason, why.Message = "Deactivated", "Its Workload in queue "+queue+" is deactivated"
		why.Next, why.Advice = "Nothing, until the Workload is active again.", "Set spec.active to true on the Workload."
	case claim.Gated:
		why.Reason, why.Message = "AdmissionGated", "Waiting for its admission gates, in queue "+queue
		why.Next = "Kueue considers it once its admission-gated-by annotation is empty or gone."
		why.Advice = "Look at the controllers that the gates name, or remove the annotation."
	case claim.Parked:
		why.Reason, why.Message = "Evicted", "Waiting to return to queue "+queue
		why.Next, why.NextAt, why.Advice = "Kueue queues it again.", claim.RequeueAt, ""
	case claim.Reserved && claim.Eviction == "" && !claim.Admitted:
		why.Reason, why.Message = "AdmissionChecks", "Waiting for the admission checks of queue "+queue
		why.Advice = "See status.admissionChecks on the Workload."
	case !claim.Spent():
		why = obstructed(why, claim.Obstacle)
	}
	if claim.Message != "" && !claim.Spent() && !claim.Usable() {
		why.Message += ": " + claim.Message
	} else {
		why.Message += "."
	}
	r.notAdmitted(why.Reason, why.Message)
	return why
}

// notAdmitted records a wait for the queue. The condition's time is when that wait began, so
// it leaves out the backoff or suspension that followed a release.
func (r *Round) notAdmitted(reason, message string) {
	if last, _ := r.Status.Condition(lifecycle.ConditionAdmitted); last.Reason == released {
		r.Status.DropCondition(lifecycle.ConditionAdmitted)
	}
	r.Set(lifecycle.ConditionAdmitted, false, reason, message)
}

// Evicted reports whether running pods have lost their quota. That stops a
// job, so the cache's word is not enough. While the claim cannot be read the
// pods run on.
func (r *Round) Evicted() (evicted bool, next Next, ok bool) {
	if !r.Queued() || r.ClaimErr() == nil && r.Claim.Usable() {
		return false, Next{}, true
	}
	if !r.Results.Tried(plan.ConfirmClaim) {
		return false, r.Ask(plan.ConfirmClaim), false
	}
	if err := r.ClaimErr(); err != nil {
		r.Note(plan.KueueAdmissionRequestFailed, err)
		return false, Next{}, true
	}
	return true, Next{}, true
}

// TendClaim keeps the claim of running pods in order: it guards an adopted
// one, and reports how ready the pods are. Once they are Ready, a loss is not reported.
func (r *Round) TendClaim(why plan.Explanation, readiness quota.Readiness) (Next, bool) {
	if !r.Queued() || r.ClaimErr() != nil || !r.Claim.Usable() {
		return Next{}, true
	}
	if next, ok := r.restoreQueueLabel(why); !ok {
		return next, false
	}
	var stage plan.Stage
	if r.Claim.Unguarded && !r.Spec.Copy && r.WantsQuota() && r.Spec.Invalid == "" && !r.Results.Tried(plan.RequestQuota) {
		stage = append(stage, plan.Effect{Action: plan.RequestQuota})
	}
	// A queue that admits nothing until this claim is ready would never admit the extension that it waits for.
	if r.starvesForGrowth() {
		readiness = quota.Ready
	}
	report := r.reportOf(readiness)
	if report != "" && !r.Results.Tried(report) {
		stage = append(stage, plan.Effect{Action: report})
	}
	if len(stage) > 0 {
		return r.Do(why, stage...), false
	}

	if err := r.Results[plan.RequestQuota]; err != nil {
		r.Note(plan.KueueAdmissionRequestFailed, err)
	}
	switch err := r.Results[report]; {
	case err == nil:
	case errors.Is(err, plan.ErrConflict) || errors.Is(err, plan.ErrUnreachable):
		r.WakeIn(podsReadyPause)
	case plan.Declined(err):
		r.Publish(plan.FailureEvents(plan.KueuePodsReadyUpdateFailed, err)...)
		r.WakeIn(r.Settings.Interval)
	default:
		r.Note(plan.KueuePodsReadyUpdateFailed, err)
		r.WakeIn(r.Settings.Interval)
	}
	return Next{}, true
}

// reportOf returns the action that tells the queue of a readiness, if that is news.
func (r *Round) reportOf(readiness quota.Readiness) plan.Action {
	switch {
	case r.Claim.PodsReady || readiness == r.Claim.Interim:
	case readiness == quota.Ready:
		return plan.ReportPodsReady
	case readiness == quota.Idle && r.Settings.ReportInterim:
		return plan.ReportIdle
	case readiness == quota.Awaited && r.Settings.ReportInterim:
		return plan.ReportPodsAwaited
	}
	return ""
}

// ReadyPods counts the ready pods of the current attempt by pod set.
func (r *Round) ReadyPods() map[string]int32 {
	ready := map[string]int32{}
	for _, pod := range r.Remains.Pods {
		if pod.Serving() && (r.Kind == lifecycle.Cluster || pod.Attempt == r.Status.Attempt.ID) {
			ready[pod.Role]++
		}
	}
	return ready
}
