// Package reconcile holds the steps that deciding an application and deciding a
// cluster have in common.
//
// A step that may need to end the round returns (next, false); the caller
// returns next. With true, the caller goes on.
package reconcile

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/release"
)

// Input is what one round decides on.
type Input struct {
	Kind      lifecycle.Kind
	Spec      plan.Spec
	Settings  plan.Settings
	Stored    lifecycle.Status
	Results   plan.Results
	Remains   release.Remains
	Claim     quota.Claim
	Placement quota.Placement
	// HasDefaultQueue comes from LookAtDefaultQueue.
	HasDefaultQueue bool
	// RunsAgain is set if an application restarts after a success, and the others are as in its policy.
	RunsAgain, EndRecorded, Killed                 bool
	RerunsOnEdit, FailsOnRefusal, SparingFinalizer bool
	// RecordedEnd is how a managed application with EndRecorded has ended, should Kueue overwrite its status.
	RecordedEnd lifecycle.Entry
	// Server is set for an application that has nothing more to reach once it is ready.
	Server bool
	// Tallies is whether Status.Tally is kept.
	Tallies bool
	// Poll is the pause between looks at pods that are being removed.
	Poll time.Duration
	// StartTimeout is how long an application's start may be refused. Zero is for ever.
	StartTimeout time.Duration
	Now          time.Time
}

// Round builds one plan.
type Round struct {
	Input
	// Status starts as Stored, and becomes the plan's.
	Status lifecycle.Status
	// Ready is whether the resource is serving, for the Ready condition.
	Ready bool
	// LastRunningAt is set for a run that is known to have lasted only until then.
	LastRunningAt time.Time
	// Plan is that of the step that ended the round.
	Plan plan.Plan

	events []plan.Event
	retry  error
	wakeAt time.Time
}

// Next stands for Round.Plan in what the steps return. A plan is a kilobyte, and would be copied by each.
type Next struct{}

// Give ends the round with a plan.
func (r *Round) Give(next plan.Plan) Next {
	r.Plan = next
	return Next{}
}

// Begin starts the round on its Input.
func (r *Round) Begin() {
	r.Status = r.Stored
	// A copy is suspended through its claim. Its own field says only what the manager's did when it was made.
	r.Spec.Suspend = r.Spec.Suspend && !r.Spec.Copy
	// The Java operator may have moved on without clearing our marker.
	if launch := r.Status.Launch; launch != nil && launch.Attempt != r.Status.Attempt.ID {
		r.Status.Launch = nil
	}
	if len(r.Status.History) == 0 {
		r.Status.History = lifecycle.History{{State: lifecycle.Submitted, At: r.Now}}
	}
	r.reserve()
}

// State returns the current state.
func (r *Round) State() lifecycle.State { return r.Status.History[len(r.Status.History)-1].State }

// Enter appends a state through the terminal guard, and announces it.
func (r *Round) Enter(entry lifecycle.Entry) {
	if entry.At.IsZero() {
		entry.At = r.Now
	}
	if r.State().Running() && !entry.State.Running() {
		r.endRun()
	}
	executed := entry.State == lifecycle.DriverRequested
	if r.Tallies && r.State().Waiting() && (executed || entry.State == lifecycle.SchedulingFailure) {
		r.Status.Tally = r.Status.Tally.Add(entry.At, executed)
	}
	r.announce(r.Status.Append(r.Kind, entry))
}

// BeginAttempt starts over in a waiting state.
func (r *Round) BeginAttempt(next lifecycle.Attempt, state lifecycle.State) {
	if r.State().Running() {
		r.endRun()
	}
	r.announce(r.Status.BeginAttempt(r.Kind, next, state, r.Settings.TrimHistory, r.Now))
}

func (r *Round) announce(refusal error) {
	if refusal != nil {
		r.Note(plan.ReconcileError, refusal)
		return
	}
	// An event costs the API server as much as a small object does, so these routine ones are left out.
	history := r.Status.History
	entry := history.Current()
	if entry.State == lifecycle.ResourceReleased && entry.Message == "" && len(history) > 1 && history[len(history)-2].State == lifecycle.Succeeded {
		return
	}
	if last := len(r.events) - 1; last >= 0 && entry.State.Running() &&
		(r.events[last].Reason == string(lifecycle.DriverStarted) || r.events[last].Reason == string(lifecycle.DriverReady)) {
		r.events = r.events[:last]
	}
	event := plan.Event{Reason: cmp.Or(entry.Reason, string(entry.State)), Message: entry.Message}
	event.Warning = entry.State.Failure() || entry.State == lifecycle.RunningWithBelowThresholdExecutors ||
		entry.State == lifecycle.TerminatedWithoutReleaseResources
	if event.Message == "" {
		event.Message = "The state is now " + event.Reason + "."
	}
	r.Publish(event)
}

// Publish adds events to the plan.
func (r *Round) Publish(events ...plan.Event) { r.events = append(r.events, events...) }

// Note reports a failure that does not stop the reconcile, and has it retried.
func (r *Round) Note(reason string, err error) {
	r.Publish(plan.FailureEvents(reason, err)...)
	r.retry = errors.Join(r.retry, err)
}

// marked adds a class to an error, and keeps its text.
type marked struct {
	error
	class error
}

func (e marked) Unwrap() []error { return []error{e.error, e.class} }

// WakeBy asks for a reconcile no later than the given time. Zero asks for none.
func (r *Round) WakeBy(at time.Time) { r.wakeAt = plan.Earliest(r.wakeAt, at) }

// WakeIn asks for a reconcile after a pause, if that is positive.
func (r *Round) WakeIn(pause time.Duration) {
	if pause > 0 {
		r.WakeBy(r.Now.Add(pause))
	}
}

// Ask ends the round with a step that needs nothing saved. The next round
// decides everything again.
func (r *Round) Ask(action plan.Action, pods ...lifecycle.Pod) Next {
	return r.Give(plan.Plan{Status: r.Stored, Stage: plan.Stage{{Action: action, Pods: pods}}})
}

// Do ends the round with work. Whatever the work follows from is saved first.
// Conditions alone wait for the last round, or they would flip within a reconcile.
func (r *Round) Do(why plan.Explanation, stage ...plan.Effect) Next {
	if len(stage) == 1 && stage[0].Action.ReadOnly() {
		return r.Ask(stage[0].Action)
	}
	for i := range stage {
		if stage[i].Action == plan.RequestQuota {
			stage[i].Demand = new(r.Spec.Demand)
		}
	}
	if !r.moved() {
		return r.Give(plan.Plan{Status: r.Stored, Events: r.events, Stage: stage, Why: why})
	}
	next := r.Wait(why)
	r.Plan.Stage = stage
	return next
}

// Wait ends the reconcile.
func (r *Round) Wait(why plan.Explanation) Next {
	if r.hadEnded() && !r.moved() {
		r.describeEnded()
	} else {
		r.describe(why)
	}
	return r.finish(why)
}

// Again ends the reconcile and asks for the next at once. It follows a step after
// which what this reconcile has seen can no longer be trusted.
func (r *Round) Again(why plan.Explanation) Next {
	r.WakeBy(r.Now)
	return r.Wait(why)
}

// Fail ends the reconcile on a failed call. A resource that cannot start says so
// in its conditions; any other keeps them, so that retries write nothing.
func (r *Round) Fail(reason string, err error) Next {
	r.Note(reason, err)
	why := plan.Explanation{Reason: reason, Message: err.Error(), Next: "The operator keeps trying."}
	if errors.Is(err, plan.ErrDenied) {
		why.Advice = "Grant the operator's service account the missing permission."
	}
	if r.moved() || r.State().Waiting() && !errors.Is(err, plan.ErrConflict) {
		return r.Wait(why)
	}
	r.Status = r.Stored
	return r.finish(why)
}

func (r *Round) finish(why plan.Explanation) Next {
	before, after := &r.Stored, &r.Status
	save := r.moved() || before.ObservedGeneration != after.ObservedGeneration ||
		before.Inherited.Digest != after.Inherited.Digest || before.Workers != after.Workers || before.Slots != after.Slots ||
		before.ExecutorFailure != after.ExecutorFailure || !slices.Equal(before.Conditions, after.Conditions) ||
		before.SpecDigest != after.SpecDigest || before.Exposure != after.Exposure || len(before.Companions) != len(after.Companions) ||
		!before.Roster.At.Equal(after.Roster.At) || before.Roster.Driver != after.Roster.Driver
	if !r.meter(save) {
		return r.Give(plan.Plan{Status: r.Stored, Events: r.events, WakeAt: r.wakeAt, Retry: r.retry, Why: why})
	}
	if !r.hadEnded() {
		r.Status.UIURL = r.uiURL()
	}
	if before.ObservedGeneration < after.ObservedGeneration && len(r.Spec.Warnings) > 0 && !r.Spec.Deleting && !r.hadEnded() {
		r.Publish(plan.Event{Warning: true, Reason: plan.SpecWarning, Message: strings.Join(r.Spec.Warnings, "\n")})
	}
	r.announceExecutors()
	return r.Give(plan.Plan{Status: r.Status, Save: true, Events: r.events, WakeAt: r.wakeAt, Retry: r.retry, Why: why})
}

// announceExecutors goes with a save, so that each piece of news makes one event.
func (r *Round) announceExecutors() {
	if failure := r.Status.ExecutorFailure; failure != r.Stored.ExecutorFailure && failure.Reason != "" {
		r.Publish(plan.Event{Warning: true, Reason: plan.ExecutorFailed, Message: failure.Message})
	}
	after, _ := r.Status.Condition(lifecycle.ConditionReady)
	if after.Reason != plan.NoExecutors {
		return
	}
	if before, _ := r.Stored.Condition(lifecycle.ConditionReady); before.Reason != after.Reason {
		r.Publish(plan.Event{Warning: true, Reason: plan.NoExecutors, Message: after.Message})
	}
}

func (r *Round) hadEnded() bool { return r.Stored.History.Current().State.Ends(r.Kind) }

// moved reports whether anything changed that effects follow from. A new
// marker counts even if it is equal, since saving it is the version check.
func (r *Round) moved() bool {
	before, after := &r.Stored, &r.Status
	entered := len(before.History) == 0 || before.History.Current().Key != after.History.Current().Key
	if r.hadEnded() {
		return entered
	}
	return entered || before.Launch != after.Launch || before.Queue != after.Queue || before.Driver != after.Driver
}
