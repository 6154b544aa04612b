package story

import (
	"cmp"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/restart"
	"github.com/firesteel-operator/firesteel/test/internal/invariant"
)

const watchEvery = 2 * time.Second

// Federation is a stage's MultiKueue. It checks what no one cluster can see, and passes on what the workers' checkers find.
type Federation struct {
	memory.MultiKueue
	// Stages are those of the Workers, in their order.
	Stages []*Stage
	// LosesAWorker allows a job to run twice at once, as it may if its worker is out of reach.
	LosesAWorker bool
	// BlindFor is how long the manager's operator may be down or behind. It can miss a success that shows for less.
	BlindFor time.Duration

	manager *Stage
	// successes holds the first that each of the manager's resources has shown.
	successes map[string]success
	// outcomes holds the first that each has shown.
	outcomes map[string]lifecycle.State
	// unstopped holds those that run on, because their worker was out of reach for their eviction.
	unstopped map[memory.Ref]bool
	// excusedUntil holds how long the pods of such a one may outlast its reservation.
	excusedUntil map[memory.Ref]time.Duration
}

type success struct {
	at time.Duration
	// launches is how many drivers there had been by then.
	launches int
}

// Federate gives the stage two workers, a and b, with room for so many pods. The stage's faults apply to them too.
func (s *Stage) Federate(options memory.Options, room int64) *Federation {
	f := &Federation{
		manager: s, successes: map[string]success{}, outcomes: map[string]lifecycle.State{},
		unstopped: map[memory.Ref]bool{}, excusedUntil: map[memory.Ref]time.Duration{},
	}
	for _, name := range []string{"a", "b"} {
		worker := NewStage(options, room)
		worker.Inject(s.fault)
		f.Stages, f.Workers = append(f.Stages, worker), append(f.Workers, &memory.Worker{World: worker.World, Name: name})
	}
	f.Copied = func(worker *memory.Worker, ref memory.Ref, policy application.Policy) {
		f.Stages[slices.Index(f.Workers, worker)].Expect(ref, policy)
	}
	s.World.Federate(&f.MultiKueue)
	f.watch()
	return f
}

// NoteDeactivation yields to a copy that has missed its eviction, if the claim is deactivated
// when the time for its report is up: only the end of the reservation stops its pods then.
func (f *Federation) NoteDeactivation(ref memory.Ref) {
	if !f.unstopped[ref] {
		return
	}
	claim := f.manager.Inspect(ref).Claim
	timeout := claim.Dispatch.StoppedAt.Add(plan.DefaultSettings().WorkerStopTimeout)
	if claim.Deactivated && !f.manager.Now().Add(watchEvery).Before(timeout) {
		f.excusedUntil[ref] = f.manager.Elapsed() + time.Minute
	}
}

func (f *Federation) excuses(ref memory.Ref) bool {
	return f.LosesAWorker || f.manager.Elapsed() < f.excusedUntil[ref]
}

func (f *Federation) watch() {
	s := f.manager
	for i, worker := range f.Stages {
		if found := worker.First; found != nil && s.First == nil {
			s.First = &invariant.Violation{Ref: found.Ref, At: s.Elapsed(), What: found.What}
			s.First.Ref.Key.Name = f.Workers[i].Name + "/" + found.Ref.Key.Name
		}
	}
	for _, now := range s.Snapshots() {
		if now.Spec.Managed {
			f.check(memory.Ref{Kind: now.Resource.Kind, Key: now.Resource.Key}, now)
		}
	}
	s.After(watchEvery, f.watch)
}

func (f *Federation) check(ref memory.Ref, now memory.Snapshot) {
	s, a, b := f.manager, f.Workers[0], f.Workers[1]
	missed := slices.ContainsFunc(f.Workers, func(w *memory.Worker) bool { return w.Unreachable && w.Inspect(ref).Exists })
	f.unstopped[ref] = now.Claim.Eviction != "" && now.Claim.Reserved && (missed || f.unstopped[ref])
	f.NoteDeactivation(ref)
	if a.Runs(ref) && b.Runs(ref) && !f.excuses(ref) {
		s.Failf(ref, "it runs on two workers at once")
	}
	for _, worker := range f.Workers {
		if len(worker.Inspect(ref).Claim.Extensions) > 0 {
			s.Failf(ref, "its copy asks for quota that the manager has not reserved")
		}
	}
	if ref.Kind == lifecycle.Application && now.Exists {
		f.checkOutcome(ref, now)
	}
}

func (f *Federation) checkOutcome(ref memory.Ref, now memory.Snapshot) {
	s, a, b := f.manager, f.Workers[0], f.Workers[1]
	launches, ends := 0, map[lifecycle.State]bool{}
	for _, worker := range f.Workers {
		for _, copied := range worker.Namesakes(ref) {
			launches += copied.Launches
			stop, _ := copied.Resource.Status.History.Stop()
			ends[lifecycle.Succeeded] = ends[lifecycle.Succeeded] || stop.State == lifecycle.Succeeded
			ends[lifecycle.Failed] = ends[lifecycle.Failed] || stop.State.Failure()
		}
	}
	status := now.Resource.Status
	_, whole := status.Condition(lifecycle.ConditionFailed) // A torn end has lost its reason too.
	killed := now.Killed && status.Outcome == lifecycle.Failed && (status.Reason() == lifecycle.Killed || !whole && !ends[lifecycle.Failed])
	if killed && (a.Runs(ref) || b.Runs(ref)) && !f.excuses(ref) {
		s.Failf(ref, "it has ended as killed, but runs on a worker")
	}
	if status.Outcome != "" && !ends[status.Outcome] && !killed && !now.Spec.Deleting {
		s.Failf(ref, "the manager's outcome is %s, which no worker's driver has", status.Outcome)
	}
	f.checkFinality(ref, now, launches)
}

func (f *Federation) checkFinality(ref memory.Ref, now memory.Snapshot, launches int) {
	s, status := f.manager, now.Resource.Status
	if now.EndRecorded && !now.FailureRecorded && status.Outcome == lifecycle.Failed && !now.Spec.Deleting {
		s.Failf(ref, "the manager's outcome is Failed, although it has recorded a success")
	}
	first := cmp.Or(f.outcomes[now.Resource.UID], status.Outcome)
	if f.outcomes[now.Resource.UID] = first; status.Outcome != "" && status.Outcome != first && !now.Spec.Deleting {
		s.Failf(ref, "the manager's outcome has changed from %s to %s", first, status.Outcome)
	}
	shown := status.Verdict() == lifecycle.Succeeded
	switch seen, known := f.successes[now.Resource.UID]; {
	case !known && shown:
		f.successes[now.Resource.UID] = success{s.Elapsed(), launches}
	case !known:
	case !shown && !now.EndRecorded && s.Elapsed()-seen.at <= f.BlindFor:
		delete(f.successes, now.Resource.UID)
	case launches > seen.launches && s.Policy(ref).Restart.When != restart.Always:
		s.Failf(ref, "a job that had ended runs again")
	}
}
