// Package memory is a fake cluster on a virtual clock. It implements every port, models Kueue, and runs
// the operator's own reconcilers against both.
//
// Make a World, create resources in it, and let time pass with RunFor or RunUntil. Inspect shows the true
// state, whatever the operator's caches say. Options.Hook injects faults. The same calls always give the
// same run. A World is not safe for concurrent use.
package memory

import (
	"cmp"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory/internal/agenda"
	"github.com/firesteel-operator/firesteel/adapters/memory/internal/scheduler"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// Options shape a World. The zero value has no queues, no delays and no faults.
type Options struct {
	// Start is the first instant. It defaults to midnight of 1 January 2026, UTC.
	Start time.Time
	// Queues turns queueing on.
	Queues *queues.Setup
	// Settings default to plan.DefaultSettings. Their Queueing and ReleaseOnly follow Queues and SetQueueing.
	Settings *plan.Settings

	// CacheLag says, for each change, how long it takes to reach the operator's cache. A resource, its
	// pods and its claim lag independently, and each keeps its order.
	CacheLag func() time.Duration
	// CollectDelay is how long the garbage collector takes to notice that an owner is gone.
	CollectDelay time.Duration
	// RestartDelay is how long the operator stays down after a crash.
	RestartDelay time.Duration
	// Manual runs no operator, so that a test can call the ports itself.
	Manual bool

	// Hook sees every port call first, and says how it fails. It may also act on the World.
	Hook func(Call) Fault
	// Observer hears of each change to the true state as it is made. It may only read the World.
	Observer func(Change)
	// Transcript keeps every change, for World.Transcript.
	Transcript bool
}

// Ref names a resource.
type Ref struct {
	Kind lifecycle.Kind
	Key  ports.Key
}

// Application names a SparkApplication.
func Application(namespace, name string) Ref {
	return Ref{lifecycle.Application, ports.Key{Namespace: namespace, Name: name}}
}

// Cluster names a SparkCluster.
func Cluster(namespace, name string) Ref {
	return Ref{lifecycle.Cluster, ports.Key{Namespace: namespace, Name: name}}
}

// World is one fake cluster with its operator. It is also the ports.Clock and the ports.Reporter.
type World struct {
	options   Options
	agenda    *agenda.Agenda
	scheduler *scheduler.Scheduler
	operator  operator

	slots  map[Ref]*slot
	recent *slot
	// ordered holds the slots in order of creation, since a map's order would differ between runs.
	ordered   []*slot
	claimants map[*scheduler.Workload]*owner
	// undecided holds the claims that the scheduler has not looked at yet.
	undecided []*owner

	// multiKueue is set on a manager, and prebuilt holds what it has put on a worker.
	multiKueue *MultiKueue
	prebuilt   map[Ref]*prebuilt

	schedules     []*scheduled
	scheduleClock time.Duration

	// closing holds the namespaces that are being deleted.
	closing map[string]bool

	queueingOff bool
	// landing is set while a late request takes effect.
	landing bool
	// asUser is set while the calls are not the operator's.
	asUser bool

	serial     int64
	writes     int
	transcript []Change
}

// New returns an empty World.
func New(options Options) *World {
	w := &World{
		options: options, slots: map[Ref]*slot{}, claimants: map[*scheduler.Workload]*owner{}, closing: map[string]bool{},
		prebuilt: map[Ref]*prebuilt{},
		agenda:   agenda.New(cmp.Or(options.Start, time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC))),
	}
	w.scheduler = scheduler.New(*cmp.Or(options.Queues, &queues.Setup{}), queueHost{w})
	w.startOperator()
	return w
}

// Now returns the virtual time.
func (w *World) Now() time.Time { return w.agenda.Now() }

// Landing reports whether the change that is being made comes from a late request.
func (w *World) Landing() bool { return w.landing }

// Elapsed returns the virtual time since the start.
func (w *World) Elapsed() time.Duration { return w.agenda.Elapsed() }

// After runs action once delay has passed.
func (w *World) After(delay time.Duration, action func()) { w.agenda.After(delay, action) }

// Step does the next thing: one reconcile of the operator, or else whatever is due first, for which it moves
// the clock. It returns false if nothing is left to do.
func (w *World) Step() bool { return w.step(Forever) }

// RunFor lets a length of time pass.
func (w *World) RunFor(length time.Duration) { w.RunUntil(func() bool { return false }, length) }

// RunUntil steps until done returns true, or until limit has passed. It reports whether done did.
func (w *World) RunUntil(done func() bool, limit time.Duration) bool {
	end := w.Elapsed() + min(limit, Forever)
	for !done() {
		if !w.step(end) {
			w.agenda.Advance(end)
			return done()
		}
	}
	return true
}

func (w *World) step(end time.Duration) bool {
	if w.reconcileNext() || w.schedule() {
		return true
	}
	if at, found := w.agenda.Next(); !found || at > end {
		return false
	}
	w.agenda.RunNext()
	return true
}
