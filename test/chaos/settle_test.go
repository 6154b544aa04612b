package chaos_test

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/restart"
	"github.com/firesteel-operator/firesteel/ports"
	"github.com/firesteel-operator/firesteel/test/internal/invariant"
	"github.com/firesteel-operator/firesteel/test/internal/story"
)

// settle ends the storm, and checks in turn that whatever stopped has let go,
// that everything comes to rest, and that deleting it all leaves nothing.
func (r *run) settle() {
	r.calm = true
	r.RunFor(5 * time.Minute)
	r.each(r.checkReadiness)
	for _, ref := range r.refs {
		// An edit would have it read whole, and hide what its dormancy has missed.
		if _, dormant := r.ApplicationStore().(ports.DormancyKeeper).Dormant(ref.Key); dormant {
			continue
		}
		// A job whose long runs keep resetting its counter would rightly never end.
		r.EditApplication(ref.Key, func(p *application.Policy) {
			if p.Restart.MaxAttempts = 0; p.Restart.Linear && p.Restart.When == restart.Always {
				p.Restart.When = restart.Never
			}
			story.Recover(&p.Spec) // A restore may have brought the trouble back.
		})
	}
	r.RunFor(8 * time.Minute)
	for range 7 {
		r.RunFor(time.Minute)
		r.each(r.checkRefusalsHoldNoQuota)
	}
	r.each(r.checkLetGo)

	r.Heal()
	r.RunFor(time.Minute)
	r.each(r.CheckHaltsInForce)
	r.each(r.removeStuckPods)
	r.each(r.removeObstacles)
	r.each(r.endHopelessGrowth)
	r.awaitQuiet()
	r.each(r.checkLetGo)
	r.each(r.checkAtRest)
	r.each(r.checkSlotsAtRest)
	r.each(func(ref memory.Ref, _ memory.Snapshot) { r.checkExplained(ref) })
	r.each(r.checkFinalizers)
	r.each(r.checkEndIsReadable)
	r.each(r.checkRerunsAtRest)

	for _, ref := range r.refs {
		r.Delete(ref)
		r.DeleteOrphans(ref)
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
	if s.Orphaned || !s.Exists {
		r.checkOrphan(ref, s)
		return
	}
	current := s.Resource.Status.Current()
	stopped := current.State == lifecycle.ResourceReleased || current.State == lifecycle.Suspended && s.Spec.Suspend ||
		current.State.Stopping() && r.Now().Sub(current.At) > 10*time.Minute
	if !stopped && !s.Spec.Deleting && (!s.Spec.Suspend || current.State.Stopping() || current.State.Terminal()) {
		return
	}
	// Its time to live may have run out only a moment ago.
	inGrace := func(pod lifecycle.Pod) bool { return pod.Deletion != nil && r.Now().Before(pod.Deletion.Due) }
	if s.Spec.Deleting && current.State == lifecycle.TerminatedWithoutReleaseResources && slices.ContainsFunc(s.Pods, inGrace) {
		return
	}
	if slices.ContainsFunc(s.Pods, r.live) {
		r.Failf(ref, "pods still run in %s, with suspend %t", current.State, s.Spec.Suspend)
	}
	if len(s.Claim.Extensions) > 0 && !r.leaked(ref, s) {
		r.Failf(ref, "an extension does not come back in %s", current.State)
	}
	if s.Claim.Exists && !r.leaked(ref, s) {
		r.Failf(ref, "it has no pods in %s, yet keeps its claim", current.State)
	}
}

func (r *run) live(pod lifecycle.Pod) bool { return !pod.Ended() && !invariant.Stuck(pod, r.Now()) }

// checkOrphan lets any pod of the name hold the claim, since labels do not tell them apart.
func (r *run) checkOrphan(ref memory.Ref, s memory.Snapshot) {
	runs := slices.ContainsFunc(r.Namesakes(ref), func(other memory.Snapshot) bool { return slices.ContainsFunc(other.Pods, r.live) })
	if (s.Claim.Exists || len(s.Claim.Extensions) > 0) && !runs {
		r.Failf(ref, "an orphan has no pods, yet keeps its claim")
	}
}

func (r *run) checkReadiness(ref memory.Ref, s memory.Snapshot) {
	ready, _ := s.Resource.Status.Condition(lifecycle.ConditionReady)
	if s.Exists && ready.True && slices.ContainsFunc(s.Pods, func(pod lifecycle.Pod) bool {
		return pod.UID == s.Resource.Status.Driver.UID && !pod.Ready && pod.Deletion == nil
	}) {
		r.Failf(ref, "it is ready, but its driver is not")
	}
}

func (r *run) checkRefusalsHoldNoQuota(ref memory.Ref, s memory.Snapshot) {
	admitted, _ := s.Resource.Status.Condition(lifecycle.ConditionAdmitted)
	if s.Exists && !s.Spec.Deleting && s.HoldsQuota && s.Resource.Status.Current().State.Waiting() && admitted.True && r.Now().Sub(admitted.Since) > 6*time.Minute {
		r.Failf(ref, "it cannot start, yet holds its quota")
	}
}

// checkFinalizers allows one only on a driver whose outcome is still to come.
func (r *run) checkFinalizers(ref memory.Ref, s memory.Snapshot) {
	status := s.Resource.Status
	for _, pod := range s.Pods {
		watched := s.Exists && status.Current().State.Running() && pod.UID == status.Driver.UID
		if pod.Guarded() && !watched && !r.awaited(ref, pod) {
			r.Failf(ref, "the finalizer of %s outlives its purpose", pod.Name)
		}
	}
	if s.Exists && ref.Kind == lifecycle.Application && status.Current().State.Terminal() && !s.EndRecorded && (!r.Policy(ref).RerunsOnEdit || status.Driver.UID != "") {
		r.Failf(ref, "its end is not recorded, so a restore would run it again")
	}
}

// checkEndIsReadable looks at what kubectl wait and kstatus read.
func (r *run) checkEndIsReadable(ref memory.Ref, s memory.Snapshot) {
	status := s.Resource.Status
	complete, _ := status.Condition(lifecycle.ConditionComplete)
	stalled, _ := status.Condition(lifecycle.ConditionStalled)
	switch {
	case !s.Exists || !status.Ended(ref.Kind):
	case status.Outcome == "" || complete.True == stalled.True:
		r.Failf(ref, "it has ended, but clients cannot tell how")
	case status.ObservedGeneration != s.Spec.Generation:
		r.Failf(ref, "it has ended, but clients take its edit for one in progress")
	}
}

// checkRerunsAtRest looks at an application under the policies of Kubeflow's API.
func (r *run) checkRerunsAtRest(ref memory.Ref, s memory.Snapshot) {
	policy, status := r.Policy(ref), s.Resource.Status
	if !s.Exists || !policy.RerunsOnEdit {
		return
	}
	state := status.Current().State
	evicted := policy.LeavesQueueing && s.Spec.Demand.Queue != "" && s.Spec.Suspend
	switch holds := s.Claim.Exists || slices.ContainsFunc(s.Pods, r.live); {
	case state.Terminal() && status.SpecDigest != s.Spec.Digest && s.Spec.Invalid == "" && !s.Killed && !evicted:
		r.Failf(ref, "its edit is never run")
	case state.Running() && r.blocked(ref, s):
		// A restored status waits for a driver that is not its own, and still has its launch marker.
	case s.Spec.Finalizer && !holds && status.Queue == "":
		r.Failf(ref, "it has neither pods nor quota, yet keeps its finalizer")
	case len(s.Companions) > 0 && !state.Running() && !r.mayLeakObjects[ref]:
		r.Failf(ref, "its driver has stopped, yet %v stay", s.Companions)
	case state.Running() && !status.Exposure.Done && status.Launch.SpecDigest == s.Spec.Digest:
		r.Failf(ref, "its driver is never exposed")
	}
}

// awaited reports whether the resource of a name says that it waits for another's driver, which runs.
func (r *run) awaited(ref memory.Ref, pod lifecycle.Pod) bool {
	now := r.Inspect(ref)
	ready, _ := now.Resource.Status.Condition(lifecycle.ConditionReady)
	return now.Exists && r.live(pod) && strings.Contains(ready.Message, pod.Name) && ready.Reason == "AwaitingOtherDriver"
}

// removeStuckPods is the administrator who clears away a dead node.
func (r *run) removeStuckPods(ref memory.Ref, s memory.Snapshot) {
	stuck := slices.DeleteFunc(slices.Clone(s.Pods), func(pod lifecycle.Pod) bool { return !invariant.Stuck(pod, r.Now()) })
	if err := r.Drivers().DeletePods(context.Background(), s.Resource, stuck, true); err != nil {
		r.Failf(ref, "force the stuck pods: %v", err)
	}
}

// removeObstacles is the user who reads that an orphan's claim keeps a resource from the queue.
func (r *run) removeObstacles(ref memory.Ref, s memory.Snapshot) {
	if !s.Exists && s.Claim.Exists && r.Inspect(ref).Exists {
		r.DeleteOrphans(ref)
	}
}

// startsWithoutLimit reports whether no timeout applies to the step of the start that a driver is at.
func (r *run) startsWithoutLimit(ref memory.Ref, s memory.Snapshot) bool {
	status, limits := s.Resource.Status, r.Policy(ref).Timeouts
	state := status.Current().State
	// A restored status can be ahead of its driver.
	pending := slices.ContainsFunc(s.Pods, func(pod lifecycle.Pod) bool { return pod.UID == status.Driver.UID && pod.Phase == lifecycle.PodPending })
	return (state == lifecycle.DriverRequested || pending) && limits.DriverStart == 0 || state == lifecycle.DriverStarted && limits.DriverReady == 0
}

// checkAtRest accepts only a state that has a reason to last.
func (r *run) checkAtRest(ref memory.Ref, s memory.Snapshot) {
	status := s.Resource.Status
	state := status.Current().State
	if s.Prepared && !r.mayLeakObjects[ref] {
		r.Failf(ref, "a launch that was given up has left its objects")
	}
	s.HoldsQuota = s.HoldsQuota && !r.leaked(ref, s)
	waitsInQueue := r.Queueing() && s.Claim.Exists && !s.Claim.Reserved && len(s.Pods) == 0
	var rests bool
	switch {
	case s.Orphaned:
		rests = !s.Exists
	case !s.Exists:
		// A claim that landed late waits for any pod of its name, which checkOrphan has checked.
		rests = len(s.Pods) == 0 && len(s.Parts) == 0
	case s.Spec.Deleting:
	case r.blocked(ref, s):
		rests = !s.HoldsQuota || state.Running()
	case state == lifecycle.TerminatedWithoutReleaseResources:
		rests = !s.HoldsQuota || slices.ContainsFunc(s.Pods, func(pod lifecycle.Pod) bool { return !pod.Ended() })
	case state == lifecycle.ResourceReleased:
		// A late request can leave a Service, which goes with the cluster.
		// A restored status can say this beside a driver that its policy keeps.
		kept := ref.Kind == lifecycle.Application && r.Policy(ref).Retention.When == application.RetainLast && !slices.ContainsFunc(s.Pods, r.live)
		rests = (len(s.Pods) == 0 || kept) && (len(s.Parts) == 0 || r.paused && !slices.Contains(s.Parts, ports.StatefulSets)) && status.Outcome != ""
	case state == lifecycle.Failed:
		rests = ref.Kind == lifecycle.Cluster
	case state.Waiting() || state == lifecycle.Suspended:
		ready, _ := status.Condition(lifecycle.ConditionReady)
		awaitsValidSpec := s.Spec.Invalid != "" && ready.Reason == "InvalidSpec" && !s.HoldsQuota
		rests = (s.Spec.Suspend || waitsInQueue || awaitsValidSpec) && ready.Message != "" && !slices.Contains(s.Parts, ports.StatefulSets)
	case state.Running() && ref.Kind == lifecycle.Cluster:
		rests = s.Spec.Invalid != "" || len(s.Parts) == len(companions)+1
		if asked := s.Spec.Demand.PodSets[1].Count; s.Spec.Invalid == "" && s.Spec.Demand.PodSets[1].Base == 0 && !r.scaled[ref] && status.Workers.Wanted != asked {
			r.Failf(ref, "it wants %d workers, but its spec asks for %d", status.Workers.Wanted, asked)
		}
	case state.Running() && r.startsWithoutLimit(ref, s):
		// With no time limit, it may wait for a driver that stalls, if it says so.
		ready, _ := status.Condition(lifecycle.ConditionReady)
		rests = ready.Message != "" && slices.ContainsFunc(s.Pods, func(pod lifecycle.Pod) bool { return pod.UID == status.Driver.UID && r.live(pod) && !pod.Ready })
	case state.Running():
		// A driver runs for ever only if its executors never come, or it is never ready under a restored status that is past that timeout.
		rests = slices.ContainsFunc(s.Pods, func(pod lifecycle.Pod) bool {
			return pod.Trouble.Reason == "Unschedulable" || pod.Phase == lifecycle.PodRunning && !pod.Ready && status.History.Reached(lifecycle.DriverReady)
		})
	}
	if !rests {
		r.Failf(ref, "it came to rest in %s with %d pods, parts %v and claim %+v", state, len(s.Pods), s.Parts, s.Claim)
	}
}

// blocked reports whether a resource says that a backup or an orphan keeps it from starting, and that is so.
func (r *run) blocked(ref memory.Ref, s memory.Snapshot) bool {
	ready, _ := s.Resource.Status.Condition(lifecycle.ConditionReady)
	if ready.Reason == plan.AlreadyEnded {
		return s.EndRecorded
	}
	return ready.Message != "" && !ready.True && slices.ContainsFunc(r.Namesakes(ref), func(other memory.Snapshot) bool {
		return other.Orphaned && slices.ContainsFunc(other.Pods, r.live)
	})
}
