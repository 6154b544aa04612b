package chaos_test

import (
	"context"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/ports"
	"github.com/firesteel-operator/firesteel/test/internal/invariant"
)

// settle ends the storm, and checks in turn that whatever stopped has let go,
// that everything comes to rest, and that deleting it all leaves nothing.
func (r *run) settle() {
	r.calm = true
	r.RunFor(5 * time.Minute)
	for _, ref := range r.refs {
		// A job whose long runs keep resetting its counter would rightly never end.
		r.EditApplication(ref.Key, func(p *application.Policy) { p.Restart.MaxAttempts = 0 })
	}
	r.RunFor(15 * time.Minute)
	r.each(r.checkLetGo)

	r.Heal()
	r.each(r.removeStuckPods)
	r.awaitQuiet()
	r.each(r.checkLetGo)
	r.each(r.checkAtRest)

	for _, ref := range r.refs {
		r.Delete(ref)
	}
	r.RunFor(10 * time.Minute)
	r.each(func(ref memory.Ref, left memory.Snapshot) {
		r.Failf(ref, "deleting left something behind: exists %t, %d pods, parts %v, claim %t", left.Exists, len(left.Pods), left.Parts, left.Claim.Exists)
	})
	for _, usage := range r.Usage() {
		if usage.Used != 0 {
			r.Failf(r.refs[0], "the queue still counts %d of %s", usage.Used, usage.Resource)
		}
	}
}

func (r *run) each(visit func(memory.Ref, memory.Snapshot)) {
	for _, snapshot := range r.Snapshots() {
		visit(memory.Ref{Kind: snapshot.Resource.Kind, Key: snapshot.Resource.Key}, snapshot)
	}
}

// awaitQuiet waits for a stretch with no write that is longer than any run or timer.
func (r *run) awaitQuiet() {
	for range 20 {
		before := r.Writes()
		if r.RunFor(35 * time.Minute); r.Writes() == before {
			return
		}
	}
	r.Failf(r.refs[0], "writes never cease")
}

// checkLetGo looks at what was told to stop a good while ago.
func (r *run) checkLetGo(ref memory.Ref, s memory.Snapshot) {
	current := s.Resource.Status.Current()
	stopped := current.State == lifecycle.ResourceReleased || current.State == lifecycle.Suspended && s.Spec.Suspend ||
		current.State.Stopping() && r.Now().Sub(current.At) > 10*time.Minute
	if !stopped && !s.Spec.Deleting && (!s.Spec.Suspend || current.State.Stopping() || current.State.Terminal()) {
		return
	}
	if slices.ContainsFunc(s.Pods, func(pod lifecycle.Pod) bool { return !pod.Ended() && !invariant.Stuck(pod, r.Now()) }) {
		r.Failf(ref, "pods still run in %s, with suspend %t", current.State, s.Spec.Suspend)
	}
	if s.Claim.Exists {
		r.Failf(ref, "it has no pods in %s, yet keeps its claim", current.State)
	}
}

// removeStuckPods is the administrator who clears away a dead node.
func (r *run) removeStuckPods(ref memory.Ref, s memory.Snapshot) {
	stuck := slices.DeleteFunc(slices.Clone(s.Pods), func(pod lifecycle.Pod) bool { return !invariant.Stuck(pod, r.Now()) })
	if err := r.Drivers().DeletePods(context.Background(), s.Resource, stuck, true); err != nil {
		r.Failf(ref, "force the stuck pods: %v", err)
	}
}

// checkAtRest accepts only a state that has a reason to last.
func (r *run) checkAtRest(ref memory.Ref, s memory.Snapshot) {
	status := s.Resource.Status
	state := status.Current().State
	waitsInQueue := s.Claim.Exists && !s.Claim.Reserved && len(s.Pods) == 0
	var rests bool
	switch {
	case s.Spec.Deleting || !s.Exists:
	case state == lifecycle.TerminatedWithoutReleaseResources:
		rests = !s.HoldsQuota || slices.ContainsFunc(s.Pods, func(pod lifecycle.Pod) bool { return !pod.Ended() })
	case state == lifecycle.ResourceReleased:
		rests = len(s.Pods) == 0 && len(s.Parts) == 0 && status.Outcome != ""
	case state == lifecycle.Failed:
		rests = ref.Kind == lifecycle.Cluster
	case state.Waiting() || state == lifecycle.Suspended:
		ready, _ := status.Condition(lifecycle.ConditionReady)
		rests = (s.Spec.Suspend || waitsInQueue) && ready.Message != "" && !slices.Contains(s.Parts, ports.StatefulSets)
	case state.Running() && ref.Kind == lifecycle.Cluster:
		rests = s.Spec.Invalid != "" || len(s.Parts) == len(companions)+1
	case state.Running():
		// Only a driver whose executors never come runs for ever.
		rests = slices.ContainsFunc(s.Pods, func(pod lifecycle.Pod) bool { return pod.Trouble.Reason == "Unschedulable" })
	}
	if !rests {
		r.Failf(ref, "it came to rest in %s with %d pods, parts %v and claim %+v", state, len(s.Pods), s.Parts, s.Claim)
	}
}
