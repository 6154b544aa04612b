package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

const preempted = "Preempted"

func (r *run) perform(action workload.Action) {
	w := r.world
	if action.Verb == workload.RestartOperator {
		w.Crash()
		return
	}
	onLeader := func(act func(memory.Ref, string) bool) func(memory.Ref) bool {
		return func(ref memory.Ref) bool {
			pods := w.Inspect(ref).Pods
			at := slices.IndexFunc(pods, func(p lifecycle.Pod) bool { return (p.Role == quota.Driver || p.Role == quota.Master) && !p.Ended() })
			return at >= 0 && act(ref, pods[at].Name)
		}
	}
	acts := map[workload.Verb]func(memory.Ref) bool{
		workload.Suspend: w.Suspend, workload.Resume: w.Resume, workload.Delete: w.Delete,
		workload.Deactivate: w.Deactivate, workload.Activate: w.Activate,
		workload.Preempt:     func(ref memory.Ref) bool { return w.Inspect(ref).HoldsQuota && w.Evict(ref, preempted) },
		workload.EvictDriver: onLeader(w.EvictPod), workload.LoseNode: onLeader(w.LoseNode),
	}
	before := w.Inspect(action.Job.Ref)
	ended := before.Resource.Status.Ended(action.Job.Ref.Kind) && action.Verb != workload.Delete
	if ended || !acts[action.Verb](action.Job.Ref) {
		state := "has not arrived"
		if r.recorder.tracks[action.Job.Ref] != nil {
			state = "has ended"
		}
		if before.Exists && !ended {
			state = "is " + string(before.Resource.Status.Current().State)
		}
		r.warnings = append(r.warnings, fmt.Sprintf("%s: %s does nothing in set-up %s, as %s %s at that time", action.Source, action.Verb, r.setup.Name, action.Job.Ref.Key, state))
	}
}

// A rejection refuses a launch in the words of a stored history.
type rejection string

func (r rejection) Error() string { return string(r) }
func (rejection) Unwrap() error   { return plan.ErrRejected }

func hasRejection(job *workload.Job) bool {
	return slices.ContainsFunc(job.Runs, func(each workload.Run) bool { return each.Rejection != "" })
}

// inject fails the launches that were rejected, and the calls that a fault covers. Reading a cache needs no
// request, and never fails.
func (r *run) inject(call memory.Call) memory.Fault {
	if call.Method == "Drivers.Launch" {
		t := r.recorder.tracks[call.Ref]
		if why := t.job.Runs[min(t.attempts, len(t.job.Runs)-1)].Rejection; why != "" {
			return memory.Fault{Err: rejection(why)}
		}
	}
	now := r.world.Elapsed()
	for _, fault := range r.load.Faults {
		if call.Cached || now < fault.From || now >= fault.Until || fault.Job != nil && fault.Job.Ref != call.Ref {
			continue
		}
		if when, covered := r.covers(fault, call); covered && r.faults.Float64() < fault.Probability {
			return memory.Fault{Err: fault.Err, When: when}
		}
	}
	return memory.Fault{}
}

func (r *run) covers(fault workload.Fault, call memory.Call) (memory.Timing, bool) {
	switch {
	case fault.Part == "":
		return fault.When, strings.HasPrefix(call.Method, fault.Method)
	case call.Method != "Clusters.Apply":
		return fault.When, call.Part == fault.Part
	case fault.Part == ports.Autoscaler || fault.Part == ports.DisruptionBudget:
		// These are created last, so the pods start all the same.
		fault.When = memory.After
	}
	return fault.When, slices.Contains(r.recorder.tracks[call.Ref].job.Parts, fault.Part)
}
