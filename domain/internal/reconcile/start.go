package reconcile

import (
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// deniedPause is the wait before a launch that lacked a permission is tried once more.
const deniedPause = time.Second

// unknownSpec is the digest of no spec. An empty one would read as no marker, and so as no edit.
const unknownSpec = "unknown"

// Prepare makes sure of the finalizer, without which a deletion would skip the
// clean-up, and takes a look at the claim.
func (r *Round) Prepare() (Next, bool) {
	// Once there is a state, a label must not orphan the pods and the quota.
	if r.Spec.Sentinel && len(r.Stored.History) == 0 {
		return r.Give(plan.Plan{Status: r.Stored, Why: plan.Explanation{
			Reason: plan.Sentinel, Message: "The label " + plan.SentinelLabel + " makes it a probe of the operator's health.",
			Next: "Nothing: a sentinel gets no pods and no status.",
		}}), false
	}
	// A finalizer would keep the namespace from ever being let go.
	if r.Spec.Draining && !r.Spec.Finalizer && len(r.Stored.History) == 0 {
		return r.Give(plan.Plan{Status: r.Stored, Why: draining, Events: []plan.Event{{Warning: true, Reason: draining.Reason, Message: draining.Message}}}), false
	}
	if !r.SparingFinalizer {
		if next, ok := r.AddFinalizer(); !ok {
			return next, false
		}
	}
	if next, ok := r.LookAtClaim(); !ok {
		return next, false
	}
	return r.adoptClaim()
}

// AddFinalizer makes sure of the finalizer, and lets nothing be saved without it.
func (r *Round) AddFinalizer() (Next, bool) {
	if !r.Spec.Finalizer && !r.Results.Tried(plan.AddFinalizer) {
		return r.Ask(plan.AddFinalizer), false
	}
	if err := r.Results[plan.AddFinalizer]; err != nil {
		return r.Give(plan.Plan{Status: r.Stored, Events: plan.FailureEvents(plan.ReconcileError, err), Retry: err}), false
	}
	return Next{}, true
}

// LookAtPods makes sure that the pods were looked up, live if asked. A failed
// look ends the reconcile with the given event: unknown is never absent.
func (r *Round) LookAtPods(live bool, onFailure string) (Next, bool) {
	action := plan.LookAtPods
	if live || r.Results.Tried(plan.ConfirmPods) {
		action = plan.ConfirmPods
	}
	if !r.Results.Tried(action) {
		return r.Ask(action), false
	}
	if err := r.Results[action]; err != nil {
		return r.Fail(onFailure, err), false
	}
	return Next{}, true
}

// Launch saves a marker and then starts the attempt. The marker is saved anew
// for every try, so that a stale reader can never launch.
func (r *Round) Launch(action plan.Action) Next {
	if r.Spec.Managed {
		return r.awaitQueueing()
	}
	denied := r.Stored.Launch != nil && r.Stored.Launch.Denied
	marker := lifecycle.Launch{Attempt: r.Status.Attempt.ID, SpecDigest: r.Spec.Digest, Placement: r.Placement.Gating(r.Spec.Demand), Denied: denied}
	if r.Kind == lifecycle.Cluster {
		r.Status.FirstDefaults, marker.Defaults = r.Status.AccessDefaults(), r.Status.RunDefaults()
	}
	r.Status.Launch = &marker
	switch queue := r.Spec.Demand.Queue; {
	case r.WantsQuota():
		r.Status.Queue = queue
		message := "Admitted by queue " + queue + "."
		r.Set(lifecycle.ConditionAdmitted, true, "Admitted", message)
		r.Publish(plan.Event{Reason: plan.KueueAdmitted, Message: message})
	case !r.Settings.Queueing && r.Status.Queue != "":
		r.abandonClaim()
	case queue != "":
		r.Publish(plan.Event{Warning: true, Reason: plan.KueueDisabled, Message: "The label asks for queue " + queue +
			", but spark.kubernetes.operator.kueue.enabled is off, so it starts without being queued."})
	default:
		r.Status.Queue = ""
		r.Status.DropCondition(lifecycle.ConditionAdmitted)
	}
	next := r.Do(Launching, plan.Effect{Action: action})
	if reflect.DeepEqual(r.Stored.Launch, r.Status.Launch) && r.Stored.Queue == r.Status.Queue {
		// A retry stores the same status, which keeps saying why the last try failed.
		r.Plan.Status.Conditions = r.Stored.Conditions
	}
	return next
}

// Launching explains a start that is under way.
var Launching = plan.Explanation{Reason: "Launching", Message: "Nothing holds it back.", Next: "The operator creates its pods."}

// Launched handles the result of a launch. A rejection is a failure at once, a
// refusal after a while, and anything else is retried without end.
func (r *Round) Launched(action plan.Action, onFailure string) (Next, bool) {
	err := r.Results[action]
	switch {
	case err == nil:
		return Next{}, true
	case r.Resumed() && plan.Declined(err):
		// A failure is final for a cluster, and one that has run has clients.
		err = marked{err, plan.ErrRefused}
	case errors.Is(err, plan.ErrDenied) && !r.Status.Launch.Denied:
		// Permissions can lapse for a moment, as when the API server restarts. They
		// count as missing only if this is saved and the next try fails too.
		marker := *r.Status.Launch
		marker.Denied = true
		r.Status.Launch = &marker
		r.WakeIn(deniedPause)
	case errors.Is(err, plan.ErrDenied) || errors.Is(err, plan.ErrRejected):
		return r.Reject(lifecycle.SchedulingFailure, err.Error()), false
	case errors.Is(err, plan.ErrRefused) && r.FailsOnRefusal && action == plan.LaunchDriver:
		return r.Reject(lifecycle.SchedulingFailure, err.Error()), false
	}
	return r.failStart(onFailure, err), false
}

// Resumed reports whether a cluster that is about to start has run before.
func (r *Round) Resumed() bool { return r.Kind == lifecycle.Cluster && r.Status.Current().Key > 0 }

// Reject records that the attempt cannot start. The clean-up is left to a new
// reconcile, because a failed launch may have created pods that this one never saw.
func (r *Round) Reject(state lifecycle.State, message string) Next {
	r.Enter(lifecycle.Entry{State: state, Message: message})
	if r.Kind == lifecycle.Cluster {
		r.Conclude()
	} else if r.driverMayRun() {
		r.Interrupt(r.Now)
	}
	return r.Again(plan.Explanation{Reason: string(state), Message: message, Next: "The operator cleans up."})
}

// driverMayRun includes a driver that this reconcile has created since its look at the pods.
func (r *Round) driverMayRun() bool {
	return r.Results.Tried(plan.LaunchDriver) && r.Status.Driver != r.Stored.Driver ||
		slices.ContainsFunc(r.Remains.Pods, func(pod lifecycle.Pod) bool { return pod.UID == r.Status.Driver.UID && !pod.Ended() })
}

// Adopt gives a marker to an attempt that started without one, as under the
// Java operator.
func (r *Round) Adopt() (Next, bool) {
	if r.Status.Launch != nil {
		return Next{}, true
	}
	if r.WantsQuota() {
		if next, ok := r.confirmClaim(); !ok {
			return next, false
		}
	}
	switch {
	case r.Settings.Queueing && r.Claim.Exists:
		r.Status.Queue = r.Claim.Demand.Queue
	case r.WantsQuota() && r.State().Waiting():
		// Pods that appeared after their launch was given up have no quota.
		r.Status.Queue = r.Spec.Demand.Queue
	}
	// A cluster's objects are applied again later, and must stay within the admission.
	if r.Kind == lifecycle.Cluster && r.Queued() && r.Claim.Usable() {
		if !r.Results.Tried(plan.ReadPlacement) {
			return r.Ask(plan.ReadPlacement), false
		}
		if err := r.Results[plan.ReadPlacement]; err != nil && !errors.Is(err, plan.ErrRejected) {
			return r.Fail(plan.KueueResourceFlavorReadFailed, err), false
		}
	}
	if r.Queued() && r.Claim.Usable() {
		r.Set(lifecycle.ConditionAdmitted, true, "Admitted", "Admitted by queue "+r.Status.Queue+".")
	}
	r.Status.Launch = &lifecycle.Launch{Attempt: r.Status.Attempt.ID, SpecDigest: r.Spec.Digest, Placement: r.Placement}
	// A late launch can meet a claim that we asked for before an edit, which must still count as one.
	if r.State().Waiting() && r.Stored.Queue != "" && r.Claim.Exists && !r.Claim.Demand.SamePods(r.Spec.Demand) {
		r.Status.Launch.SpecDigest = unknownSpec
	}
	r.Status.Driver = lifecycle.Driver{}
	return Next{}, true
}

// Edited reports whether the spec has changed since the launch.
func (r *Round) Edited() bool { return r.Status.Launch.SpecDigest != r.Spec.Digest }

// Reshaped reports whether the spec or its defaults have changed since the launch.
func (r *Round) Reshaped() bool {
	return r.Edited() || r.Status.Inherited.Digest != r.Spec.Inherited.Digest
}
