package scheduler

import (
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/domain/quota"
)

// The reasons for which Kueue evicts, as it spells them.
const (
	Preempted        = "Preempted"
	PodsReadyTimeout = "PodsReadyTimeout"
	Deactivated      = "Deactivated"
	RequeueLimit     = "DeactivatedDueToRequeuingLimitExceeded"
	TimeLimit        = "DeactivatedDueToMaximumExecutionTimeExceeded"
)

// maxSpins is how often a Workload is admitted at one instant before it sits out a second. Queues can preempt
// each other in a circle, and that must not stop the clock.
const maxSpins = 10

// PodSet is a group of equal pods.
type PodSet struct {
	Name string
	// MinCount, if above zero, allows admission with fewer pods than Count.
	Count, MinCount int64
	// Requests is what one pod asks for.
	Requests map[string]int64
	// Avoid names the flavors that the pods' selector or tolerations rule out.
	Avoid []string
}

func (p PodSet) smallest() int64 {
	if p.MinCount > 0 {
		return min(p.MinCount, p.Count)
	}
	return p.Count
}

// Grant is what one pod set was admitted with.
type Grant struct {
	PodSet  string
	Count   int64
	Flavors []string
}

// Spec is what a Workload asks for.
type Spec struct {
	LocalQueue string
	Priority   int32
	PodSets    []PodSet
	// TimeLimit, if above zero, deactivates the Workload after that much admitted time.
	TimeLimit time.Duration
	// Gated keeps the Workload out of its queue.
	Gated bool
}

// Workload is one request for quota. Its owner sets the names and Spec before Submit, and only reads after.
type Workload struct {
	Namespace, Name string
	Spec

	// Grants is nil unless the Workload has a reservation.
	Grants []Grant
	// Eviction is the reason of the last eviction. It stays until the next admission.
	Eviction    string
	PreemptedBy string
	Inactive    bool
	Finished    bool
	PodsReady   bool
	// ReadyForNow and Recovering are set by ReportInterim.
	ReadyForNow, Recovering bool
	// Timeouts counts evictions for PodsReadyTimeout.
	Timeouts int32
	// RequeueAt is when the backoff after the last of them ends.
	RequeueAt time.Time

	queue      *queue
	unroutable string
	class      *class
	index      int
	// place orders the queue, and admission the victims. Both come from one counter.
	place, admission int64
	shares           []share
	// spins counts the admissions at the instant of the last one.
	spins      int
	counted    bool
	admittedAt time.Time
	spent      time.Duration
}

// ClusterQueue names the queue that the Workload's LocalQueue leads to, if any.
func (w *Workload) ClusterQueue() string {
	if w.queue == nil {
		return ""
	}
	return w.queue.Name
}

// Counted reports whether the Workload's reservation counts as usage.
func (w *Workload) Counted() bool { return w.counted }

func (w *Workload) preempting() bool { return w.queue.preemptor == w }

// Why says what a Workload without a reservation waits for. It does not depend on other Workloads.
func (w *Workload) Why() string {
	switch {
	case w.Grants != nil || w.Finished:
		return ""
	case w.Inactive:
		return "the Workload is deactivated"
	case w.Gated:
		return "admission is gated"
	case w.queue == nil:
		return w.unroutable
	case w.queue.Held:
		return "ClusterQueue " + w.queue.Name + " is inactive"
	case w.class == nil:
		return "backing off after an eviction"
	case w.class.hopeless != "":
		return w.class.hopeless
	}
	return "insufficient unused quota in ClusterQueue " + w.queue.Name
}

// Obstacle classifies Why.
func (w *Workload) Obstacle() quota.Obstacle {
	switch {
	case w.Grants != nil || w.Finished || w.Inactive:
		return ""
	case w.queue == nil:
		return quota.NoQueue
	case w.queue.Held:
		return quota.QueueInactive
	case w.class == nil || w.class.hopeless == "":
		return ""
	case strings.Contains(w.class.hopeless, "maximum capacity") || strings.Contains(w.class.hopeless, "unavailable"):
		return quota.TooLarge
	}
	return quota.Excluded
}

// Submit queues a new Workload.
func (s *Scheduler) Submit(w *Workload) {
	w.place = s.next()
	w.queue, w.unroutable = s.queueOf(w)
	s.requeue(w)
}

// Update changes a Workload and keeps its place. With a reservation only the priority can change.
func (s *Scheduler) Update(w *Workload, spec Spec) {
	if w.Grants != nil {
		w.reorder(func() { w.Priority, w.Gated = spec.Priority, spec.Gated })
		return
	}
	w.leave()
	w.Spec = spec
	w.queue, w.unroutable = s.queueOf(w)
	s.requeue(w)
}

// Reclaim gives back all but so many pods of a Workload with one pod set.
func (s *Scheduler) Reclaim(w *Workload, keep int64) {
	w.reorder(func() {
		for i := range w.shares {
			w.shares[i].amount = w.shares[i].amount / w.Grants[0].Count * keep
		}
		w.Grants[0].Count = keep
	})
}

// Finish frees a Workload's quota for good. Deleting a Workload does the same.
func (s *Scheduler) Finish(w *Workload) {
	w.leave()
	w.Finished = true
}

// Release gives a reservation back, and queues the Workload again when it may be.
func (s *Scheduler) Release(w *Workload) {
	if w.Grants == nil {
		return
	}
	w.leave()
	w.spent += s.host.Now().Sub(w.admittedAt)
	w.Grants, w.shares, w.PodsReady, w.ReadyForNow, w.Recovering = nil, nil, false, false, false
	if w.spins >= maxSpins && w.admittedAt.Equal(s.host.Now()) {
		w.RequeueAt = s.host.Now().Add(time.Second)
	}
	if wait := w.RequeueAt.Sub(s.host.Now()); wait > 0 {
		s.host.After(wait, func() {
			if s.requeue(w) {
				s.host.Changed(w)
			}
		})
	}
	s.requeue(w)
}

// Evict asks the owner of an admitted Workload to stop its pods and release it.
func (s *Scheduler) Evict(w *Workload, reason string) {
	if w.counted && w.Eviction == "" {
		w.reorder(func() { w.Eviction = reason })
		s.host.Changed(w)
	}
}

// Deactivate takes a Workload out of its queue. As in Kueue, its quota is free at once, while pods may still run.
func (s *Scheduler) Deactivate(w *Workload, reason string) {
	if w.Inactive || w.Finished {
		return
	}
	w.leave()
	w.Inactive, w.Timeouts, w.RequeueAt = true, 0, time.Time{}
	if w.Grants == nil || w.Eviction == "" { // Kueue does not evict twice.
		w.Eviction = reason
	}
	if reason == TimeLimit {
		w.spent, w.admittedAt = 0, s.host.Now()
	}
	s.host.Changed(w)
}

// Activate undoes Deactivate. A reservation that was not released yet counts again.
func (s *Scheduler) Activate(w *Workload) {
	if !w.Inactive || w.Finished {
		return
	}
	w.Inactive = false
	if w.Grants != nil {
		w.queue.hold(w)
	}
	s.requeue(w)
	s.host.Changed(w)
}

func (s *Scheduler) requeue(w *Workload) bool {
	if w.queue == nil || w.class != nil || w.Grants != nil || w.Gated || w.Inactive || w.Finished || w.RequeueAt.After(s.host.Now()) {
		return false
	}
	w.queue.enqueue(w)
	return true
}

func (s *Scheduler) admit(o *offer) {
	w := o.workload
	w.leave()
	admission := s.next()
	if w.spins++; !w.admittedAt.Equal(s.host.Now()) {
		w.spins = 1
	}
	w.Grants, w.shares, w.admission, w.admittedAt = o.grants, o.shares, admission, s.host.Now()
	w.Eviction, w.PreemptedBy = "", ""
	w.queue.hold(w)
	running := func() bool { return w.admission == admission && w.counted && w.Eviction == "" }
	if s.podsReady.Timeout > 0 {
		s.host.After(s.podsReady.Timeout, func() {
			if running() && !w.PodsReady && !w.ReadyForNow && !w.Recovering {
				s.timeOut(w)
			}
		})
	}
	if w.TimeLimit > 0 {
		s.host.After(max(0, w.TimeLimit-w.spent), func() {
			if running() {
				s.Deactivate(w, TimeLimit)
			}
		})
	}
	s.host.Changed(w)
}

func (s *Scheduler) timeOut(w *Workload) {
	if limit := s.podsReady.BackoffLimit; limit != nil && w.Timeouts >= *limit {
		s.Deactivate(w, RequeueLimit)
		return
	}
	backoff := time.Duration(times(int64(s.podsReady.BackoffBase), 1<<min(w.Timeouts, 40)))
	w.RequeueAt = s.host.Now().Add(min(backoff, s.podsReady.BackoffMax))
	w.Timeouts++
	if !s.podsReady.KeepPlace {
		w.place = s.next()
	}
	s.Evict(w, PodsReadyTimeout)
}

func (s *Scheduler) next() int64 {
	s.sequence++
	return s.sequence
}

// leave takes the Workload out of the backlog or out of the usage, whichever it is in.
func (w *Workload) leave() {
	if w.class != nil {
		w.queue.dequeue(w)
	}
	if w.counted {
		w.queue.drop(w)
	}
}

// reorder makes a change that moves the Workload among the victims.
func (w *Workload) reorder(change func()) {
	if w.counted {
		w.queue.drop(w)
		defer w.queue.hold(w)
	}
	change()
}
