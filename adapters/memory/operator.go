package memory

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// The backoff after a failed reconcile doubles from the first delay up to the last.
const (
	firstConflictDelay = 100 * time.Millisecond
	firstRetryDelay    = time.Second
	lastRetryDelay     = 2 * time.Minute
)

type reconciler interface {
	Reconcile(context.Context, ports.Key) (time.Time, error)
}

// operator is the process that a crash ends.
type operator struct {
	reconcilers map[lifecycle.Kind]reconciler
	undisturbed reconciler
	queue       []*slot
	// busy is the slot whose reconcile is under way.
	busy *slot
	down bool
}

type workItem struct {
	queued   bool
	failures int
	// alarm is when the last reconcile asked to be woken. An earlier request no longer counts.
	alarm time.Time
}

// Crash ends the operator. After Options.RestartDelay it starts again, with fresh caches, and looks at everything.
func (w *World) Crash() {
	if w.operator.down {
		return
	}
	w.operator = operator{down: true}
	for _, s := range w.ordered {
		s.work = workItem{}
		for _, o := range s.owners {
			o.sightings = lifecycle.Sightings{}
		}
	}
	for _, s := range w.schedules {
		s.work.work = workItem{}
	}
	w.emit(Change{Subject: OfOperator, Verb: "crashed"})
	w.After(w.options.RestartDelay, func() {
		w.emit(Change{Subject: OfOperator, Verb: "restarted"})
		w.startOperator()
	})
}

func (w *World) startOperator() {
	w.operator = w.newOperator()
	for _, s := range w.schedules {
		s.stored.relist()
		w.wake(s.work)
	}
	for _, s := range w.ordered {
		s.stored.relist()
		for _, o := range s.owners {
			o.objects.relist()
			o.claim.relist()
			o.growth.relist()
		}
		if s.stored.live != nil || slices.ContainsFunc(s.owners, (*owner).leftSomething) {
			w.wake(s)
		}
	}
}

func (w *World) wake(s *slot) {
	if s.schedule != nil {
		w.wake(s.schedule)
	}
	if !s.work.queued && !w.operator.down && !w.options.Manual && (!s.undisturbed || s != w.operator.busy) {
		s.work.queued = true
		w.operator.queue = append(w.operator.queue, s)
	}
}

// reconcileNext runs one reconcile, if any is due.
func (w *World) reconcileNext() bool {
	if len(w.operator.queue) == 0 {
		return false
	}
	s := w.operator.queue[0]
	if len(w.operator.queue) > 1 {
		w.operator.queue = w.operator.queue[1:]
	} else {
		w.operator.queue = w.operator.queue[:0] // Keeps its room.
	}
	loop := w.operator.undisturbed
	if !s.undisturbed {
		loop = w.operator.reconcilers[s.ref.Kind]
	}
	s.work.queued, w.operator.busy = false, s
	wakeAt, err := loop.Reconcile(context.Background(), s.ref.Key)
	if w.operator.busy = nil; w.operator.down {
		return true
	}
	if err == nil {
		s.work.failures = 0
	} else if retryAt := w.Now().Add(s.work.backOff(err)); wakeAt.IsZero() || retryAt.Before(wakeAt) {
		wakeAt = retryAt
	}
	if wakeAt.Equal(s.work.alarm) {
		return true
	}
	if s.work.alarm = wakeAt; !wakeAt.IsZero() && wakeAt.Sub(w.Now()) < Forever {
		// Time must pass before the next look, or a rule that asks for "now" would stop the clock.
		w.After(max(wakeAt.Sub(w.Now()), time.Millisecond), func() {
			if s.work.alarm.Equal(wakeAt) {
				s.work.alarm = time.Time{}
				w.wake(s)
			}
		})
	}
	return true
}

func (item *workItem) backOff(err error) time.Duration {
	first := firstRetryDelay
	if errors.Is(err, plan.ErrConflict) {
		first = firstConflictDelay
	}
	item.failures++
	return min(first<<min(item.failures-1, 20), lastRetryDelay)
}
