// Package release decides the order of clean-up: first the pods, then the
// quota, then whatever holds no quota. Finishing, restarting, failing,
// suspending, eviction and deletion all go through it.
package release

import (
	"errors"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// DefaultStuckAfter is the StuckAfter of pods whose spec sets none, or is gone.
const DefaultStuckAfter = 5 * time.Minute

// Order says what one clean-up consists of.
type Order struct {
	// Stop deletes what runs the pods. If it is empty, the pods themselves are
	// deleted.
	Stop plan.Action
	// Beside is tried together with Stop. Its failure holds nothing back.
	Beside []plan.Action
	// KeepEnded leaves a driver that has ended in place.
	KeepEnded bool
	// Keep is the UID of a pod that is left in place, and Spare that of one that is awaited without being deleted.
	Keep, Spare string
	// SpareExecutors waits for executors without deleting them.
	SpareExecutors bool
	// StuckAfter is how long a pod may outlast its deletion timestamp before
	// it stops holding the quota.
	StuckAfter time.Duration
	// Extensions and then Quota give the quota back. Each is empty when there is none.
	Extensions, Quota plan.Action
	// Last deletes what holds no quota.
	Last []plan.Action
}

// Remains is what was seen to be left.
type Remains struct {
	Pods []lifecycle.Pod
	// Controllers is set while something exists that would make new pods.
	Controllers bool
}

// Step is the next step of a clean-up.
type Step struct {
	// Stage is the work to do now. Record the results and ask again.
	Stage plan.Stage
	// Freed is set once the pods are gone and the quota is back. Without it,
	// and with no stage and no error, the step is to wait.
	Freed bool
	// Err is what failed. The clean-up is done when it is freed with no error.
	Err error
	// Awaited are the pods to wait for, and StuckAt is when the next of them
	// becomes stuck.
	Awaited []lifecycle.Pod
	StuckAt time.Time
}

// Next returns the next step, given a look at the pods and this reconcile's results.
func (o Order) Next(remains Remains, results plan.Results, now time.Time) Step {
	if stage := untried(o.stop(remains.Pods, now), results); len(stage) > 0 {
		return Step{Stage: stage}
	}
	if err := errorsOf(results, o.Stop, plan.DeletePods, plan.ForceDeletePods, plan.ConfirmPods); err != nil {
		return Step{Err: err}
	}

	// Quota given back before this point could be handed to another job while
	// these pods still use it. Only a live read shows that they are gone.
	awaited := o.Awaited(remains.Pods, now)
	confirmed := results.Done(plan.ConfirmPods)
	if !confirmed && vanishAtOnce(awaited) {
		return Step{Stage: effects(plan.ConfirmPods)}
	}
	if len(awaited) > 0 || remains.Controllers {
		return Step{Awaited: awaited, StuckAt: o.NextStuck(awaited), Err: errorsOf(results, o.Beside...)}
	}

	// Were Last first, a missing permission to delete a Service would leak the quota.
	for _, giveBack := range [...]plan.Action{o.Extensions, o.Quota} {
		if stage := untried(effects(giveBack), results); len(stage) > 0 {
			return Step{Stage: stage}
		}
		if err := errorsOf(results, giveBack); err != nil {
			return Step{Err: err}
		}
	}
	if stage := untried(effects(o.Last...), results); len(stage) > 0 {
		return Step{Stage: stage, Freed: true}
	}
	return Step{Freed: true, Err: errors.Join(errorsOf(results, o.Beside...), errorsOf(results, o.Last...))}
}

// Awaited returns the pods that hold the clean-up back.
func (o Order) Awaited(pods []lifecycle.Pod, now time.Time) []lifecycle.Pod {
	ignored := func(pod lifecycle.Pod) bool {
		// A stuck driver is given up on only after it was forced.
		givenUp := o.Stuck(pod, now) && (pod.Role != quota.Driver || pod.Deletion.Grace == 0)
		return !o.removes(pod) || givenUp
	}
	if slices.ContainsFunc(pods, ignored) {
		return slices.DeleteFunc(slices.Clone(pods), ignored)
	}
	return slices.Clip(pods)
}

// Stuck reports whether a pod has been terminating for too long.
func (o Order) Stuck(pod lifecycle.Pod, now time.Time) bool {
	return pod.Deletion != nil && !now.Before(o.stuckAt(pod))
}

func (o Order) stuckAt(pod lifecycle.Pod) time.Time {
	return pod.Deletion.Due.Add(max(o.StuckAfter, 0))
}

// removes leaves out ended executors: they hold no quota, and go with their driver.
func (o Order) removes(pod lifecycle.Pod) bool {
	if o.Keep != "" && pod.UID == o.Keep {
		return false
	}
	return !pod.Ended() || pod.Role != quota.Executor && !o.KeepEnded
}

func (o Order) stop(pods []lifecycle.Pod, now time.Time) plan.Stage {
	if o.Stop != "" {
		return append(effects(o.Stop), effects(o.Beside...)...)
	}
	var gently, forced []lifecycle.Pod
	for _, pod := range o.Awaited(pods, now) {
		switch {
		case o.SpareExecutors && pod.Role == quota.Executor, o.Spare != "" && pod.UID == o.Spare:
		case pod.Deletion == nil:
			gently = append(gently, pod)
		case o.Stuck(pod, now):
			forced = append(forced, pod)
		}
	}
	var stage plan.Stage
	if len(gently) > 0 {
		stage = append(stage, plan.Effect{Action: plan.DeletePods, Pods: gently})
	}
	if len(forced) > 0 {
		stage = append(stage, plan.Effect{Action: plan.ForceDeletePods, Pods: forced})
	}
	return stage
}

// NextStuck returns when the first of the pods becomes stuck, or zero if none is terminating.
func (o Order) NextStuck(pods []lifecycle.Pod) time.Time {
	var next time.Time
	for _, pod := range pods {
		if pod.Deletion != nil {
			next = plan.Earliest(next, o.stuckAt(pod))
		}
	}
	return next
}

// vanishAtOnce reports whether a live read is worth making now: deleting an
// ended pod takes no time, while any other will be heard from when it goes.
func vanishAtOnce(pods []lifecycle.Pod) bool {
	for _, pod := range pods {
		if !pod.Ended() || pod.Deletion != nil {
			return false
		}
	}
	return true
}

func effects(actions ...plan.Action) plan.Stage {
	var stage plan.Stage
	for _, action := range actions {
		if action != "" {
			stage = append(stage, plan.Effect{Action: action})
		}
	}
	return stage
}

func untried(stage plan.Stage, results plan.Results) plan.Stage {
	var left plan.Stage
	for _, effect := range stage {
		if !results.Tried(effect.Action) {
			left = append(left, effect)
		}
	}
	return left
}

func errorsOf(results plan.Results, actions ...plan.Action) error {
	var failures []error
	for _, action := range actions {
		if err := results[action]; err != nil {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}
