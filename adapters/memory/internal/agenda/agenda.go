// Package agenda is a virtual clock with a list of things to do.
package agenda

import "time"

// Agenda runs functions in order of time, and those of one instant in the order in which they were added.
type Agenda struct {
	start   time.Time
	elapsed time.Duration
	added   uint64
	// items is a binary heap. It is written out because container/heap allocates for each item.
	items []item
}

type item struct {
	at    time.Duration
	order uint64
	run   func()
}

func (a item) before(b item) bool { return a.at < b.at || a.at == b.at && a.order < b.order }

// New returns an empty agenda whose clock stands at start.
func New(start time.Time) *Agenda { return &Agenda{start: start} }

// Now returns the virtual time.
func (a *Agenda) Now() time.Time { return a.start.Add(a.elapsed) }

// Elapsed returns the time since the start.
func (a *Agenda) Elapsed() time.Duration { return a.elapsed }

// After adds a function to run once delay has passed. One that lies beyond the clock's range is dropped.
func (a *Agenda) After(delay time.Duration, run func()) {
	at := a.elapsed + max(0, delay)
	if at < 0 {
		return
	}
	a.added++
	a.items = append(a.items, item{at, a.added, run})
	for i := len(a.items) - 1; i > 0 && a.items[i].before(a.items[(i-1)/2]); i = (i - 1) / 2 {
		a.items[i], a.items[(i-1)/2] = a.items[(i-1)/2], a.items[i]
	}
}

// Next returns when, since the start, the next function is due.
func (a *Agenda) Next() (at time.Duration, found bool) {
	if len(a.items) == 0 {
		return 0, false
	}
	return a.items[0].at, true
}

// RunNext moves the clock to the next function and runs it. The agenda must not be empty.
func (a *Agenda) RunNext() {
	next, last := a.items[0], len(a.items)-1
	a.items[0], a.items[last] = a.items[last], item{}
	a.items = a.items[:last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && a.items[child+1].before(a.items[child]) {
			child++
		}
		if !a.items[child].before(a.items[i]) {
			break
		}
		a.items[i], a.items[child] = a.items[child], a.items[i]
	}
	a.elapsed = next.at
	next.run()
}

// Advance moves the clock forward to a time since the start. Nothing may be due before it.
func (a *Agenda) Advance(to time.Duration) { a.elapsed = max(a.elapsed, to) }
