package kube

import (
	"math"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Urgency says whose pass goes first.
type Urgency int

// From the most urgent. Serving what runs before what waits frees quota and
// records endings during a burst. What has ended comes last, so that a restart
// with a long backlog of finished jobs delays no new one.
const (
	Running Urgency = iota
	Waiting
	Ended
	urgencies
)

// promoteEvery gives every so many turns to the less urgent, in rotation, so
// that a steady load delays them but cannot starve them.
const promoteEvery = 16

// fairOrder is the order of a work queue: by urgency, then namespaces in turn,
// then by arrival. The work queue drops duplicates.
type fairOrder struct {
	urgency func(client.ObjectKey) Urgency

	mu    sync.Mutex
	lanes [urgencies]lane
	// queued holds the lane of each key. An entry in any other lane is outdated.
	queued  map[client.ObjectKey]Urgency
	running int // of the queued
	// turns counts from the last promotion.
	turns, promotions int
	// Passes over what does not run each take a seat, and wait while none is free.
	seats  int
	seated map[client.ObjectKey]bool
}

func newFairOrder(urgency func(client.ObjectKey) Urgency) *fairOrder {
	return &fairOrder{urgency: urgency, queued: map[client.ObjectKey]Urgency{}, seats: math.MaxInt, seated: map[client.ObjectKey]bool{}}
}

// Len counts the keys that may be popped now.
func (o *fairOrder) Len() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.full() {
		return o.running
	}
	return len(o.queued)
}

func (o *fairOrder) Push(key client.ObjectKey) {
	urgency := o.urgency(key)
	o.mu.Lock()
	defer o.mu.Unlock()
	if current, queued := o.queued[key]; queued && current <= urgency {
		return
	}
	o.queued[key] = urgency
	o.lanes[urgency].push(key)
	if urgency == Running {
		o.running++
	}
}

// Touch is called for a key that is queued again while it waits. It can only move up.
// That wakes no worker, so with every seat taken it may wait until one of those passes ends.
func (o *fairOrder) Touch(key client.ObjectKey) { o.Push(key) }

// Pop is called only when Len is positive.
func (o *fairOrder) Pop() client.ObjectKey {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.turns++
	urgency := Running
	if o.turns >= promoteEvery && !o.full() {
		o.turns, o.promotions = 0, o.promotions+1
		urgency = Waiting + Urgency(o.promotions)%(urgencies-Waiting)
	}
	for ; ; urgency = (urgency + 1) % urgencies {
		for lane := &o.lanes[urgency]; len(lane.namespaces) > 0; {
			key := lane.pop()
			if current, queued := o.queued[key]; !queued || current != urgency {
				continue
			}
			delete(o.queued, key)
			if urgency == Running {
				o.running--
			} else {
				o.seated[key] = true
			}
			return key
		}
	}
}

func (o *fairOrder) full() bool { return len(o.seated) >= o.seats }

func (o *fairOrder) setSeats(seats int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.seats = seats
}

// leave frees a key's seat. No idle worker need be woken: the caller asks for the next key itself.
func (o *fairOrder) leave(key client.ObjectKey) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.seated, key)
}

func (o *fairOrder) depth() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.queued)
}

// lane serves the namespaces that have work, one key each in turn.
type lane struct {
	namespaces []string
	names      map[string][]string
}

func (l *lane) push(key client.ObjectKey) {
	if l.names == nil {
		l.names = map[string][]string{}
	}
	if len(l.names[key.Namespace]) == 0 {
		l.namespaces = append(l.namespaces, key.Namespace)
	}
	l.names[key.Namespace] = append(l.names[key.Namespace], key.Name)
}

func (l *lane) pop() client.ObjectKey {
	namespace := l.namespaces[0]
	names := l.names[namespace]
	l.namespaces = l.namespaces[1:]
	if len(names) == 1 {
		delete(l.names, namespace)
	} else {
		l.names[namespace] = names[1:]
		l.namespaces = append(l.namespaces, namespace)
	}
	return client.ObjectKey{Namespace: namespace, Name: names[0]}
}
