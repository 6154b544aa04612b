package memory

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory/internal/scheduler"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// MultiKueue joins a World to worker Worlds, as Kueue v0.17 does. It dispatches the resources whose
// spec is Managed. The workers' clocks follow the manager's, so only the manager is to be run.
type MultiKueue struct {
	Workers []*Worker
	// WorkerLostTimeout defaults to 15 minutes.
	WorkerLostTimeout time.Duration
	// MissesYields makes it overlook a reservation that is given back and taken again at once, as Kueue can.
	MissesYields bool
	// DeletesEarly makes it delete a copy that it means to deactivate, as Kueue does if it looks before the worker has evicted that.
	DeletesEarly bool
	// LateSync, if positive, makes it copy a status once more, that long after the reservation
	// has ended. Kueue does so in a reconcile that is slow, or whose cache is behind.
	LateSync time.Duration
	// TearsEnds makes a late sync leave the last entry and the outcome of a final status, as a patch against an earlier one does.
	TearsEnds bool
	// Copied hears of each resource that it creates on a worker.
	Copied func(*Worker, Ref, application.Policy)

	manager *World
	// lastSync holds what each reconcile has copied, until the next.
	lastSync map[Ref]*statusSync
}

type statusSync struct {
	to   *owner
	from *Worker
	// repeatAt is set once the reservation has ended.
	repeatAt time.Time
}

// Worker is a World that runs what a manager dispatches. Its changes join the manager's transcript, under "NAME/".
type Worker struct {
	*World
	Name string
	// Unreachable cuts it off from the manager. Its operator and its pods go on.
	Unreachable bool

	reachedAt time.Time
	told      int
}

// Federate makes the World the manager. From then on there is always something to do, so Step never returns false.
func (w *World) Federate(m *MultiKueue) {
	w.multiKueue, m.manager, m.lastSync = m, w, map[Ref]*statusSync{}
	m.tick()
}

// tick runs once a second, which is how long Kueue gathers the workers' changes.
func (m *MultiKueue) tick() {
	for _, worker := range m.Workers {
		worker.RunFor(m.manager.Elapsed() - worker.Elapsed())
		for _, change := range worker.transcript[worker.told:] {
			change.Ref.Key.Name, change.UID = worker.Name+"/"+change.Ref.Key.Name, ""
			m.manager.emit(change)
		}
		if worker.told = len(worker.transcript); !worker.Unreachable {
			worker.reachedAt = m.manager.Now()
		}
	}
	for _, s := range m.manager.ordered {
		if slices.ContainsFunc(s.owners, func(o *owner) bool { return o.last.policy.Managed }) {
			m.reconcile(s)
		}
	}
	m.manager.After(time.Second, m.tick)
}

// reconcile takes Kueue's steps in Kueue's order.
func (m *MultiKueue) reconcile(s *slot) {
	ref := s.ref
	if m.syncsLate(ref) {
		return
	}
	at := slices.IndexFunc(s.owners, func(o *owner) bool { return o.workload != nil })
	if at < 0 {
		m.removeCopies(ref, nil)
		return
	}
	o := s.owners[at]
	local, state := o.workload, &o.dispatch
	yielded := state.yielded && !m.MissesYields
	if state.yielded = false; yielded || o.deleting || local.Finished || local.Grants == nil {
		m.removeCopies(ref, nil)
		return
	}

	if worker := m.first(ref, func(c *prebuilt) bool { return c.load.Finished }); worker != nil {
		if finished := worker.prebuilt[ref]; finished.outOfSync {
			m.retry(o)
		} else {
			m.sync(o, worker)
			state.succeeded = finished.succeeded
			m.manager.scheduler.Finish(local)
			m.manager.claimChanged(o, ClaimFinished, "")
		}
		return
	}
	if worker := m.first(ref, func(c *prebuilt) bool { return c.load.Eviction != "" }); worker != nil && local.Eviction != "" {
		m.sync(o, worker)
		return
	} else if worker != nil && state.worker != nil {
		m.retry(o)
		return
	}
	for worker := range m.reachable {
		if c := worker.prebuilt[ref]; c != nil && (c.load.Inactive != local.Inactive || !c.demand.SamePods(o.demand)) {
			worker.removeCopy(ref)
		}
	}

	switch chosen := m.first(ref, func(c *prebuilt) bool { return c.load.Grants != nil }); {
	case chosen != nil && local.Eviction != "" && m.DeletesEarly:
		m.removeCopies(ref, nil)
	case chosen != nil && local.Eviction != "":
		m.removeCopies(ref, chosen)
		chosen.scheduler.Deactivate(chosen.prebuilt[ref].load, "DeactivatedDueToEvictedOnManagerCluster")
	case chosen != nil:
		m.removeCopies(ref, chosen)
		if m.sync(o, chosen); state.worker == nil {
			state.worker, state.admitted = chosen, true
			m.manager.claimChanged(o, ClaimAdmitted, "on "+chosen.Name)
		}
	case state.worker == nil:
		var offered []string
		for worker := range m.reachable {
			worker.prebuild(o)
			offered = append(offered, worker.Name)
		}
		if local.Eviction != "" && !slices.Equal(offered, state.offered) {
			state.offered = offered
			m.manager.claimChanged(o, ClaimUpdated, "offered again")
		}
	case !state.worker.Unreachable:
		m.retry(o)
	case m.manager.Now().Sub(state.worker.reachedAt) >= cmp.Or(m.WorkerLostTimeout, 15*time.Minute):
		m.manager.scheduler.Evict(local, "AdmissionCheck")
	}
}

// syncsLate reports whether a late sync still holds up the next reconcile.
func (m *MultiKueue) syncsLate(ref Ref) bool {
	last, now := m.lastSync[ref], m.manager.Now()
	if last == nil || m.LateSync <= 0 {
		return false
	}
	if claim := last.to.workload; last.repeatAt.IsZero() && (claim == nil || claim.Grants == nil || last.to.dispatch.yielded) {
		last.repeatAt = now.Add(m.LateSync)
	}
	if now.Before(last.repeatAt) {
		return true
	}
	if !last.repeatAt.IsZero() && !last.from.Unreachable {
		m.sync(last.to, last.from)
	}
	delete(m.lastSync, ref)
	return false
}

// retry gives up on the chosen worker, if there is one.
func (m *MultiKueue) retry(o *owner) {
	switch state := &o.dispatch; {
	case state.worker == nil || state.retry:
	case o.workload.Eviction == "":
		m.manager.scheduler.Evict(o.workload, "AdmissionCheck")
	default:
		state.retry = true
		m.manager.claimChanged(o, ClaimUpdated, "retry")
	}
}

func (m *MultiKueue) reachable(yield func(*Worker) bool) {
	for _, worker := range m.Workers {
		if !worker.Unreachable && !yield(worker) {
			return
		}
	}
}

// first returns the worker with the oldest claim that matches.
func (m *MultiKueue) first(ref Ref, matches func(*prebuilt) bool) (found *Worker) {
	for worker := range m.reachable {
		if c := worker.prebuilt[ref]; c != nil && matches(c) && (found == nil || c.created.Before(found.prebuilt[ref].created)) {
			found = worker
		}
	}
	return found
}

func (m *MultiKueue) removeCopies(ref Ref, spared *Worker) {
	for worker := range m.reachable {
		if worker != spared && (spared == nil || worker.prebuilt[ref] != nil) {
			worker.removeCopy(ref)
		}
	}
}

// sync creates the resource on a worker, or else copies its status back.
func (m *MultiKueue) sync(o *owner, worker *Worker) {
	ref := o.slot.ref
	m.lastSync[ref] = &statusSync{to: o, from: worker}
	switch remote := worker.current(ref); {
	case !o.exists():
	case remote == nil:
		policy := *o.last.policy
		policy.Managed, policy.Copy = false, true
		if worker.create(ref, &policy, o.script) && m.Copied != nil {
			m.Copied(worker, ref, policy)
		}
	case len(remote.resource.Status.History) > 0 && !reflect.DeepEqual(remote.resource.Status, o.last.resource.Status):
		status, ours := remote.resource.Status, o.last.resource.Status
		if m.TearsEnds && ours.Ended(ref.Kind) && ref.Kind == lifecycle.Application && ours.Current().Key > status.Current().Key {
			status.History, status.Outcome = append(slices.Clone(status.History), ours.Current()), ours.Outcome
		}
		m.manager.saveStatus(o, &record{}, &status, false)
	}
}

// prebuild offers a worker the claim of a manager's resource.
func (worker *Worker) prebuild(o *owner) {
	ref := o.slot.ref
	if worker.prebuilt[ref] != nil {
		return
	}
	load := &scheduler.Workload{Namespace: ref.Key.Namespace, Name: ref.Key.Name, Spec: o.workload.Spec}
	worker.prebuilt[ref] = &prebuilt{load: load, demand: o.demand, created: worker.Now()}
	if worker.scheduler.Submit(load); o.workload.Inactive {
		worker.scheduler.Deactivate(load, scheduler.Deactivated)
	}
	if s := worker.slotOf(ref); s != nil {
		worker.wake(s)
	}
}

// removeCopy waits for no pod, and for no finalizer of the claim.
func (worker *Worker) removeCopy(ref Ref) {
	worker.Delete(ref)
	c := worker.prebuilt[ref]
	if c == nil {
		return
	}
	if o := worker.claimants[c.load]; o != nil {
		worker.removeClaim(o)
		return
	}
	worker.scheduler.Finish(c.load)
	delete(worker.prebuilt, ref)
}

// Runs reports whether the worker has a pod of this name that has not ended.
func (worker *Worker) Runs(ref Ref) bool {
	return slices.ContainsFunc(worker.ownersOf(ref), func(o *owner) bool {
		return slices.ContainsFunc(o.pods, func(p *pod) bool { return !p.Ended() })
	})
}
