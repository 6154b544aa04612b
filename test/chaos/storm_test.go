package chaos_test

import (
	"fmt"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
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
		r.haunt(ref)
		r.keepAsking(ref)
		r.keepScaling(ref)
		for range r.dice.IntN(10) {
			// Races need actions that follow each other closely.
			if at += r.upTo(pick(r, time.Second, 20*time.Second, 2*time.Minute, 15*time.Minute)); at < stormLength {
				r.After(at, func() { r.meddle(ref) })
			}
		}
	}
}

func (r *run) create(ref memory.Ref) {
	if r.Inspect(ref).Exists || r.Terminating(ref.Key.Namespace) {
		return
	}
	script := memory.Script{StartDelay: r.upTo(20 * time.Second), StopDelay: r.upTo(pick(r, time.Second, 40*time.Second, 40*time.Second)), Priority: pick[int32](r, 0, 0, 10)}
	script.ReportDelay = pick(r, 0, r.upTo(2*time.Second), r.upTo(30*time.Second))
	script.ClockSkew = pick(r, 0, 0, 0, r.upTo(3*time.Second), -r.upTo(3*time.Second))
	for range 1 + r.dice.IntN(3) {
		script.Runs = append(script.Runs, memory.Run{
			Duration: r.upTo(pick(r, 5*time.Second, 4*time.Minute, 15*time.Minute)), ExitCode: pick[int32](r, 0, 1),
			CleanOnSignal: r.chance(0.5), LeavesExecutors: r.chance(0.3), Log: pick(r, "", story.FailureLog),
			ExecutorsRefused: r.chance(0.1),
		})
	}
	if r.chance(0.2) {
		stalled := memory.Run{Stall: pick(r, memory.DriverPending, memory.DriverUnready, memory.ExecutorsPending)}
		if ref.Kind == lifecycle.Application && r.chance(0.25) {
			stalled.Stall = memory.DriverInitializing
		}
		script.Runs = append([]memory.Run{stalled}, script.Runs...)
	}
	if ref.Kind == lifecycle.Application {
		policy := r.applicationPolicy
		if script.OneDriverName = r.chance(0.35); script.OneDriverName {
			policy = r.kubeflowPolicy
		}
		r.Submit(ref.Key.Name, script, policy)
		if r.chance(0.05) {
			r.LeaveEnded(ref, pick(r, lifecycle.Succeeded, lifecycle.Failed), pick(r, lifecycle.ResourceReleased, lifecycle.TerminatedWithoutReleaseResources))
		}
		return
	}
	r.Start(ref.Key.Name, script, func(p *cluster.Policy) { r.spec(&p.Spec) })
	if r.chance(0.1) {
		r.LeaveEnded(ref, lifecycle.Failed)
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
	switch r.dice.IntN(3) {
	case 0:
		story.Grow(spec)
	case 1:
		spec.Demand.PodSets[1].Gates = spec.Demand.PodSets[1].Name == quota.Executor
	}
}

func (r *run) kubeflowPolicy(p *application.Policy) {
	r.spec(&p.Spec)
	story.AsKubeflow(p)
	p.Restart.When, p.Restart.Backoff = pick(r, restart.Never, restart.OnFailure, restart.OnFailure, restart.Always), r.upTo(time.Minute)
	if p.Restart.When == restart.OnFailure {
		p.Restart.MaxOnFailure, p.Restart.MaxOnSchedulingFailure = new(pick[int64](r, 0, 1, 3)), new(pick[int64](r, 0, 2))
	}
	p.Timeouts.DriverStart, p.Deadline = pick(r, 0, 0, 5*time.Minute, 10*time.Second), pick(r, 0, 0, 0, r.upTo(20*time.Minute))
	p.LeavesQueueing, p.ListExecutors = r.chance(0.3), new(pick(r, 1, 4, 1000))
	p.Retention.Resource = pick(r, nil, nil, new(r.upTo(10*time.Minute)), new(time.Duration(0)))
}

func (r *run) applicationPolicy(p *application.Policy) {
	r.spec(&p.Spec)
	p.Restart = restart.Policy{
		When:        pick(r, restart.Never, restart.OnFailure, restart.OnFailure, restart.Always, restart.OnInfrastructureFailure),
		MaxAttempts: pick[int64](r, 0, 1, 3, 12), Backoff: r.upTo(2 * time.Minute),
		MaxOnFailure: pick(r, nil, nil, new(int64(2))), MaxOnSchedulingFailure: pick(r, nil, new(int64(1))),
	}
	// Holding and queueing can exceed the longer one, and waiting to start the shorter.
	p.Restart.ResetAfter = pick(r, nil, nil, new(10*time.Minute), new(10*time.Minute), new(8*time.Second))
	// Some drivers start only after the shorter one.
	p.Timeouts.DriverStart = pick(r, 5*time.Minute, 5*time.Minute, 10*time.Second)
	p.Deadline, p.Rollout = pick(r, 0, 0, 0, r.upTo(20*time.Minute)), r.chance(0.3)
	p.Executors = pick(r, application.Executors{}, application.Executors{Initial: 1, Min: 1, Max: 2})
	p.Executors.Requested, p.Executors.Kept = 2, pick[int32](r, 0, 2)
	p.Retention = application.Retention{
		When: pick(r, application.RetainNever, application.RetainAlways, application.RetainOnFailure),
		Pods: pick(r, nil, new(r.upTo(10*time.Minute))), Resource: pick(r, nil, nil, new(r.upTo(10*time.Minute))),
	}
}
