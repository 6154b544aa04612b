package chaos_test

import (
	"fmt"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/restart"
	"github.com/firesteel-operator/firesteel/ports"
	"github.com/firesteel-operator/firesteel/test/internal/story"
)

var companions = []ports.Part{ports.Services, ports.NetworkPolicy, ports.Autoscaler, ports.DisruptionBudget}

// populate schedules the resources and what is done to them.
func (r *run) populate() {
	for i := range 1 + r.dice.IntN(4) {
		ref := memory.Application("jobs", fmt.Sprint("job", i))
		if r.chance(0.35) {
			ref = memory.Cluster("jobs", fmt.Sprint("spark", i))
		}
		r.refs = append(r.refs, ref)
		at := r.upTo(10 * time.Minute)
		r.After(at, func() { r.create(ref) })
		for range r.dice.IntN(10) {
			// Races need actions that follow each other closely.
			if at += r.upTo(pick(r, time.Second, 20*time.Second, 2*time.Minute, 15*time.Minute)); at < stormLength {
				r.After(at, func() { r.meddle(ref) })
			}
		}
	}
}

func (r *run) create(ref memory.Ref) {
	if r.Inspect(ref).Exists {
		return
	}
	script := memory.Script{StartDelay: r.upTo(20 * time.Second), StopDelay: r.upTo(40 * time.Second), Priority: pick[int32](r, 0, 0, 10)}
	for range 1 + r.dice.IntN(3) {
		script.Runs = append(script.Runs, memory.Run{
			Duration: r.upTo(pick(r, 5*time.Second, 4*time.Minute, 15*time.Minute)), ExitCode: pick[int32](r, 0, 1),
			CleanOnSignal: r.chance(0.3), LeavesExecutors: r.chance(0.3),
		})
	}
	if r.chance(0.2) {
		stalled := memory.Run{Stall: pick(r, memory.DriverPending, memory.DriverUnready, memory.ExecutorsPending)}
		script.Runs = append([]memory.Run{stalled}, script.Runs...)
	}
	if ref.Kind == lifecycle.Application {
		r.Submit(ref.Key.Name, script, r.applicationPolicy)
		return
	}
	r.Start(ref.Key.Name, script, func(p *cluster.Policy) { r.spec(&p.Spec) })
	if r.chance(0.1) {
		r.SetStatus(ref, lifecycle.Status{History: lifecycle.History{{State: lifecycle.Submitted}, {Key: 1, State: lifecycle.Failed}}})
	}
}

func (r *run) spec(spec *plan.Spec) {
	spec.Suspend = r.chance(0.15)
	if r.chance(0.05) {
		spec.Invalid = "the spec is wrong"
	}
	if r.chance(0.1) {
		spec.Demand.Queue = ""
	}
}

func (r *run) applicationPolicy(p *application.Policy) {
	r.spec(&p.Spec)
	p.Restart = restart.Policy{
		When:        pick(r, restart.Never, restart.OnFailure, restart.OnFailure, restart.Always, restart.OnInfrastructureFailure),
		MaxAttempts: pick[int64](r, 0, 1, 3, 12), Backoff: r.upTo(2 * time.Minute),
		MaxOnFailure: pick(r, nil, nil, new(int64(2))), MaxOnSchedulingFailure: pick(r, nil, new(int64(1))),
	}
	// Longer than any run but the longest, so that holding and queueing can exceed it.
	p.Restart.ResetAfter = pick(r, nil, new(10*time.Minute))
	p.Executors = pick(r, application.Executors{}, application.Executors{Initial: 1, Min: 1, Max: 2})
	p.Retention = application.Retention{
		When: pick(r, application.RetainNever, application.RetainAlways, application.RetainOnFailure),
		Pods: pick(r, nil, new(r.upTo(10*time.Minute))), Resource: pick(r, nil, nil, new(r.upTo(10*time.Minute))),
	}
}

// meddle does one thing that a user, a node or the queue might.
func (r *run) meddle(ref memory.Ref) {
	switch r.dice.IntN(14) {
	case 0, 1:
		r.Suspend(ref)
	case 2, 3:
		r.Resume(ref)
	case 4:
		r.Delete(ref)
		r.After(r.upTo(time.Minute), func() { r.create(ref) })
	case 5:
		r.create(ref)
		r.Touch(ref)
	case 6, 7:
		r.edit(ref)
	case 8:
		r.Evict(ref, pick(r, "Preempted", "PodsReadyTimeout"))
	case 9:
		r.Deactivate(ref)
		r.After(r.upTo(3*time.Minute), func() { r.Activate(ref) })
	case 10:
		r.DeleteClaim(ref)
	case 11:
		r.DeletePart(ref, pick(r, append(companions, ports.StatefulSets)...))
	default:
		if pods := r.Inspect(ref).Pods; len(pods) > 0 {
			r.Disturbed(ref)
			pick(r, r.DeletePod, r.EvictPod, r.LoseNode)(ref, pick(r, pods...).Name)
		}
	}
}

func (r *run) edit(ref memory.Ref) {
	change := func(spec *plan.Spec) {
		switch r.dice.IntN(6) {
		case 0:
			spec.Invalid = pick(r, "", "the edit is wrong")
		case 1:
			spec.Demand.Queue = pick(r, "", story.Queue)
		default:
			story.Resize(spec, pick[int32](r, 1, 2, 3))
		}
	}
	if ref.Kind == lifecycle.Application {
		r.EditApplication(ref.Key, func(p *application.Policy) { change(&p.Spec) })
	} else {
		r.EditCluster(ref.Key, func(p *cluster.Policy) { change(&p.Spec) })
	}
}

// brewFaults makes calls fail at random, and lets users act between two calls.
func (r *run) brewFaults() {
	rate := pick(r, 0, 0.02, 0.1, 0.3)
	r.Inject(func(call memory.Call) memory.Fault {
		if r.calm {
			return memory.Fault{}
		}
		if call.Write && r.chance(rate/4) {
			r.meddle(call.Ref)
		}
		if !r.chance(rate) || call.Cached && r.chance(0.8) {
			return memory.Fault{}
		}
		when := pick(r, memory.Before, memory.Midway, memory.After)
		switch r.dice.IntN(6) {
		case 0:
			return memory.Fault{Crash: true, When: when}
		case 1:
			return memory.Fault{Err: fmt.Errorf("403: %w", plan.ErrDenied), When: min(when, memory.Midway)}
		case 2:
			return memory.Fault{Err: fmt.Errorf("409: %w", plan.ErrConflict), When: min(when, memory.Midway)}
		case 3:
			return memory.Fault{Err: fmt.Errorf("%d: %w", pick(r, 429, 500), plan.ErrTransient), When: when}
		case 4:
			if call.Method == "Drivers.Launch" || call.Method == "Clusters.Apply" {
				return memory.Fault{Err: fmt.Errorf("422: %w", plan.ErrRejected), When: when}
			}
		}
		return memory.Fault{Err: fmt.Errorf("timeout: %w", plan.ErrUnreachable), When: when}
	})
	// This one outlasts the storm: a missing right must never hold quota.
	if r.chance(0.4) {
		part := pick(r, companions...)
		r.Refuse(plan.ErrDenied, memory.Forever, func(call memory.Call) bool { return call.Part == part })
	}
}
