package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/restart"
	"github.com/firesteel-operator/firesteel/test/internal/story"
)

// A seed here runs three clusters, so there are fewer of them. No worker is out of reach for long,
// and no reconcile of Kueue takes half a minute: docs/multikueue.md has both limits.
func TestMultiKueueRunsAJobOnOneWorkerAtATime(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+max(*seeds/10, 1); seed++ {
		if playFederated(seed, false).First != nil {
			t.Fatalf("seed %d (make chaos SEED=%d SEEDS=1): %s", seed, seed, playFederated(seed, true).Report())
		}
	}
}

type federated struct {
	*run
	*story.Federation
}

func playFederated(seed uint64, transcript bool) *run {
	r := &run{dice: rand.New(rand.NewPCG(seed, 1))}
	lag := pick(r, 0, time.Second, 10*time.Second)
	options := memory.Options{
		Transcript: transcript, CollectDelay: r.upTo(5 * time.Second), RestartDelay: r.upTo(10 * time.Second),
		CacheLag: func() time.Duration { return r.upTo(pick(r, 0, lag)) },
	}
	r.Stage = story.NewStage(options, pick[int64](r, 4, 7))
	f := federated{r, r.Federate(options, pick[int64](r, 4, 7))}
	f.MissesYields, f.DeletesEarly, f.LateSync = r.chance(0.5), r.chance(0.2), pick(r, 0, time.Second, 10*time.Second)
	f.TearsEnds, f.BlindFor = r.chance(0.5), lag+options.RestartDelay
	for i := range 2 {
		ref := f.submit(fmt.Sprint("job", i))
		r.refs = append(r.refs, ref)
		r.keepAsking(ref)
		f.keepMeddling(ref)
	}
	rate := pick(r, 0, 0.01, 0.04)
	r.Inject(func(memory.Call) memory.Fault {
		if r.calm || !r.chance(rate) {
			return memory.Fault{}
		}
		return memory.Fault{Crash: r.chance(0.3), Err: pick(r, plan.ErrConflict, plan.ErrTransient, plan.ErrUnreachable), When: pick(r, memory.Before, memory.Midway, memory.After)}
	})
	r.RunFor(15 * time.Minute)
	r.calm = true
	f.settle()
	return r
}

func (f federated) submit(name string) memory.Ref {
	r := f.run
	run := func(code int32) memory.Run { return memory.Run{Duration: r.upTo(3 * time.Minute), ExitCode: code} }
	script := memory.Script{
		StartDelay: r.upTo(10 * time.Second), StopDelay: r.upTo(30 * time.Second), Priority: pick[int32](r, 0, 0, 5),
		Runs: pick(r, []memory.Run{run(0)}, []memory.Run{run(1)}, []memory.Run{run(1), run(0)}),
	}
	vary := pick(r, story.Grow, func(*plan.Spec) {})
	if r.chance(0.25) {
		return r.Start(name, script, func(p *cluster.Policy) {
			vary(&p.Spec)
			p.Managed = true
		})
	}
	return r.Submit(name, script, func(p *application.Policy) {
		vary(&p.Spec)
		p.Managed, p.Restart.When, p.Retention.When = true, pick(r, restart.Never, restart.OnFailure), pick(r, application.RetainNever, application.RetainAlways)
	})
}

func (f federated) keepMeddling(ref memory.Ref) {
	r := f.run
	r.After(r.upTo(pick(r, 5*time.Second, time.Minute, 4*time.Minute)), func() {
		if !r.calm {
			f.meddle(ref)
			f.keepMeddling(ref)
		}
	})
}

func (f federated) meddle(ref memory.Ref) {
	r, worker := f.run, pick(f.run, f.Workers...)
	soon := func(action func(memory.Ref) bool) { r.After(r.upTo(time.Minute), func() { action(ref) }) }
	switch side := pick(r, r.World, worker.World); r.dice.IntN(16) {
	case 0, 1, 2:
		side.Evict(ref, "Preempted")
	case 3:
		side.Deactivate(ref)
		f.NoteDeactivation(ref)
		soon(side.Activate)
	case 4:
		side.DeleteClaim(ref)
	case 5, 6:
		r.Suspend(ref)
		soon(r.Resume)
	case 7:
		// Not a stopped copy under a slow reconcile: Kueue then creates it again, beside the one that it chooses.
		if f.LateSync <= time.Second || r.Inspect(ref).Claim.Usable() || worker.Runs(ref) {
			worker.Delete(ref)
		}
	case 8:
		size := pick[int32](r, 1, 2, 3)
		if ref.Kind == lifecycle.Cluster {
			side.EditCluster(ref.Key, func(p *cluster.Policy) { story.Resize(&p.Spec, size) })
		} else {
			side.EditApplication(ref.Key, func(p *application.Policy) { story.Resize(&p.Spec, size) })
		}
	case 9:
		// Not while Kueue chooses: it then prefers the worker that comes back, although it has started the job on another.
		choosing := func(ref memory.Ref) bool {
			claim := r.Inspect(ref).Claim
			return claim.Reserved && !claim.Usable()
		}
		if !slices.ContainsFunc(r.refs, choosing) && !worker.Unreachable {
			worker.Unreachable = true
			r.After(r.upTo(30*time.Second), func() { worker.Unreachable = false })
			// The same holds if Kueue chooses meanwhile, and the worker comes back with the copy of an earlier dispatch.
			var watch func()
			watch = func() {
				f.LosesAWorker = f.LosesAWorker || slices.ContainsFunc(r.refs, func(ref memory.Ref) bool {
					return !r.Inspect(ref).Claim.Reserved && worker.Inspect(ref).Exists
				})
				if worker.Unreachable {
					r.After(time.Second/2, watch)
				}
			}
			watch()
		}
	case 10:
		if ref.Kind == lifecycle.Application && r.dice.IntN(3) == 0 {
			r.Kill(ref)
		}
	case 11, 12, 13:
		f.scale(ref, pick[int32](r, 1, 2, 3, 5))
	default:
		side.Crash()
	}
}

// scale does to a copy with gated pods what its code or its autoscaler might.
func (f federated) scale(ref memory.Ref, count int32) {
	for _, worker := range f.Workers {
		if slices.ContainsFunc(worker.Inspect(ref).Pods, func(pod lifecycle.Pod) bool { return pod.Quota != nil }) {
			worker.Scale(ref, count)
		}
	}
}

// settle wants each application to end and each cluster to run, once the others make room, and then nothing left anywhere.
func (f federated) settle() {
	r := f.run
	for _, ref := range r.refs {
		f.scale(ref, 1) // A cluster is not ready while it wants more workers than are reserved.
	}
	done := func(ref memory.Ref) bool {
		now := r.Inspect(ref)
		ready, _ := now.Resource.Status.Condition(lifecycle.ConditionReady)
		_, complete := now.Resource.Status.Condition(lifecycle.ConditionComplete)
		_, failed := now.Resource.Status.Condition(lifecycle.ConditionFailed)
		return now.Resource.Status.Outcome != "" && (complete || failed) && !now.Claim.Exists || ref.Kind == lifecycle.Cluster && ready.True && now.Claim.Usable()
	}
	for left := slices.Clone(r.refs); len(left) > 0; {
		if !r.RunUntil(func() bool { return slices.ContainsFunc(left, done) }, time.Hour) {
			r.Failf(left[0], "it does not come to rest")
			return
		}
		at := slices.IndexFunc(left, done)
		r.Delete(left[at])
		left = slices.Delete(left, at, at+1)
	}
	leftover := func() (memory.Ref, bool) {
		for _, stage := range append([]*story.Stage{r.Stage}, f.Stages...) {
			for _, left := range stage.Snapshots() {
				return memory.Ref{Kind: left.Resource.Kind, Key: left.Resource.Key}, true
			}
			for _, usage := range stage.Usage() {
				if usage.Used > 0 {
					return r.refs[0], true
				}
			}
		}
		return memory.Ref{}, false
	}
	r.RunUntil(func() bool { _, left := leftover(); return !left }, 20*time.Minute)
	if ref, left := leftover(); left {
		r.Failf(ref, "something is left after its deletion")
	}
}
