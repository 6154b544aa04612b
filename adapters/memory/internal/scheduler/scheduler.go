// Package scheduler models how Kueue admits, preempts and evicts Workloads.
//
// The owner submits Workloads, calls Schedule after each change, and hears of decisions through Host.
// As with Kueue, an evicted Workload keeps its quota until its owner releases it. The cost of one
// decision does not grow with the number of waiting Workloads: see backlog.
package scheduler

import (
	"cmp"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
)

// Host gives the scheduler a clock and hears of its decisions. It must not call back from Changed.
type Host interface {
	Now() time.Time
	After(time.Duration, func())
	// Changed tells that the scheduler admitted, evicted, requeued or deactivated a Workload.
	Changed(*Workload)
}

// Scheduler holds the queues of one cluster.
type Scheduler struct {
	host      Host
	podsReady queues.PodsReady
	queues    []*queue
	trees     []*tree
	// cohortQuotas holds the accounts in which a cohort has quota of its own.
	cohortQuotas []*account
	routes       map[route]string
	byName       map[string]*queue
	sequence     int64
}

type route struct{ namespace, name string }

// New returns a scheduler with empty queues.
func New(setup queues.Setup, host Host) *Scheduler {
	s := &Scheduler{host: host, podsReady: setup.PodsReady, routes: map[route]string{}, byName: map[string]*queue{}}
	s.podsReady.BackoffBase = cmp.Or(s.podsReady.BackoffBase, time.Minute)
	s.podsReady.BackoffMax = cmp.Or(s.podsReady.BackoffMax, time.Hour)
	for _, local := range setup.LocalQueues {
		s.routes[route{local.Namespace, local.Name}] = local.ClusterQueue
	}
	s.plant(&setup)
	return s
}

// Usage is the state of one resource of one flavor in one ClusterQueue, or in "cohort NAME". A cohort's
// own quota counts as used once that of its members is used up.
type Usage struct {
	ClusterQueue, Flavor, Resource string
	Nominal, Used                  int64
}

// Usage yields every quota, always in the same order.
func (s *Scheduler) Usage(yield func(Usage) bool) {
	for _, q := range s.queues {
		for _, c := range q.cells {
			if !yield(Usage{q.Name, c.pool.flavor, c.pool.resource, c.nominal, c.held}) {
				return
			}
		}
	}
	for _, a := range s.cohortQuotas {
		used := min(a.nominal, max(0, a.reserved()-(a.quota-a.nominal)))
		if !yield(Usage{"cohort " + a.node.spec.Name, a.pool.flavor, a.pool.resource, a.nominal, used}) {
			return
		}
	}
}

// Schedule admits and preempts until nothing more can be done at this instant. It reports whether
// anything had changed since the last call.
func (s *Scheduler) Schedule() (looked bool) {
	for _, group := range s.trees {
		// Kueue sets aside what a best-effort queue could not admit, and takes it up a second after quota
		// returns. Until then the heads of strict queues, and preemptors, have that quota to themselves.
		for returned := group.served != group.epoch; returned; {
			returned = s.cycle(group, true)
			group.dirty = true
		}
		for group.dirty {
			group.dirty, looked = s.cycle(group, false), true
		}
		group.served = group.epoch
	}
	return looked
}

// cycle lets each queue of a tree nominate one Workload, serves them in Kueue's order, and reports
// whether another cycle could do more.
func (s *Scheduler) cycle(group *tree, headsOnly bool) (again bool) {
	offers := make([]*offer, 0, 8)
	for _, q := range group.queues {
		if o := q.nominate(headsOnly); o != nil {
			offers = append(offers, o)
		}
	}
	// What an earlier offer waits for is kept from the later ones until the cycle ends.
	var kept []share
	var leaving []*Workload
	for len(offers) > 0 {
		o := group.nextTurn(offers)
		offers = slices.DeleteFunc(offers, func(other *offer) bool { return other == o })
		switch {
		case o.verdict == blocked:
			kept = append(kept, o.keepFromBorrowers()...)
		case overlap(leaving, o.victims) || !o.fitsWithout(o.victims):
			if o.workload.preempting() {
				kept = append(kept, o.keepShortfall(leaving)...)
			}
		case o.verdict == fits:
			s.admit(o)
			again = true
		default:
			kept = append(kept, o.keepShortfall(leaving)...)
			leaving = append(leaving, o.victims...)
			again = s.preempt(o) || again
		}
	}
	take(kept, -1)
	return again
}

// nextTurn picks the offer to serve next. Under fair sharing that depends on what the earlier ones took.
func (t *tree) nextTurn(offers []*offer) *offer {
	if t.fair() {
		return t.root.fairest(offers)
	}
	return slices.MinFunc(offers, func(a, b *offer) int {
		return cmp.Or(preemptorFirst(a, b), cmp.Compare(a.borrows, b.borrows), queueOrder(a.workload, b.workload))
	})
}

// preemptorFirst lets a preemptor keep its turn. Otherwise each victim could be admitted again before the next has left.
// Once all have, it competes with the heads of strict queues, as in Kueue.
func preemptorFirst(a, b *offer) int {
	if a.verdict == fits && b.verdict == fits {
		return 0
	}
	return falseFirst(!a.workload.preempting(), !b.workload.preempting())
}

func (s *Scheduler) preempt(o *offer) (evicted bool) {
	o.workload.queue.preemptor = o.workload
	for _, victim := range o.victims {
		if victim.Eviction == "" {
			victim.PreemptedBy = o.workload.Name
			s.Evict(victim, Preempted)
			evicted = true
		}
	}
	return evicted
}

func (s *Scheduler) queueOf(w *Workload) (*queue, string) {
	name, found := s.routes[route{w.Namespace, w.LocalQueue}]
	if !found {
		if name, found = s.routes[route{"", w.LocalQueue}]; !found {
			return nil, "LocalQueue " + w.LocalQueue + " doesn't exist"
		}
	}
	if q := s.byName[name]; q != nil {
		return q, ""
	}
	return nil, "ClusterQueue " + name + " doesn't exist"
}

func overlap(a, b []*Workload) bool {
	return slices.ContainsFunc(b, func(w *Workload) bool { return slices.Contains(a, w) })
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func sortedKeys(amounts map[string]int64) []string {
	return appendSortedKeys(make([]string, 0, 4), amounts) // Once this is inlined, a pod's requests stay off the heap.
}

func appendSortedKeys(keys []string, amounts map[string]int64) []string {
	for key := range amounts {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}
