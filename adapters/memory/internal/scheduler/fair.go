package scheduler

import (
	"cmp"
	"math"
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
)

// A dominantShare is the most that a node borrows of any resource, in thousandths of what could be lent to
// it, divided by its weight. A borrower of weight zero ranks above all others, and its value is not divided.
type dominantShare struct {
	borrows, weightless bool
	value               float64
}

func (a dominantShare) compare(b dominantShare) int {
	return cmp.Or(falseFirst(a.weightless, b.weightless), cmp.Compare(a.value, b.value))
}

func (n *node) measureLendable() {
	for _, child := range n.children {
		for _, a := range child.accounts {
			for _, offered := range n.accounts {
				if offered.pool.resource == a.pool.resource {
					a.lendable += float64(offered.capacity())
				}
			}
		}
		child.measureLendable()
	}
}

func (n *node) dominantShare() (s dominantShare) {
	for _, a := range n.accounts {
		if !a.borrowing() {
			continue
		}
		var borrowed int64
		for _, flavor := range n.accounts {
			if flavor.borrowing() && flavor.pool.resource == a.pool.resource {
				borrowed += flavor.used - flavor.quota
			}
		}
		if s.borrows = true; a.lendable > 0 {
			s.value = max(s.value, 1000*float64(borrowed)/a.lendable)
		}
	}
	if s.weightless = n.weight == 0 && s.value > 0; n.weight > 0 {
		s.value /= n.weight
	}
	return s
}

// fairAllowance bounds what an account could borrow before its node's share passed that of every sibling.
func (a *account) fairAllowance() int64 {
	if !a.node.tree.fair() {
		return 0
	}
	var top dominantShare
	for _, sibling := range a.node.parent.children {
		if s := sibling.dominantShare(); sibling != a.node && s.compare(top) > 0 {
			top = s
		}
	}
	if top.weightless {
		return unlimited
	}
	const rounding = 1 + 1e-9
	return int64(min(float64(unlimited), math.Ceil(top.value*a.node.weight*a.lendable/1000*rounding)))
}

// fairest returns the offer from below a node that goes first, or nil. Each member puts forward its own first,
// and is judged as if that were admitted.
func (n *node) fairest(offers []*offer) (first *offer) {
	if n.queue != nil {
		if at := slices.IndexFunc(offers, func(o *offer) bool { return o.workload.queue == n.queue }); at >= 0 {
			return offers[at]
		}
	}
	var lowest dominantShare
	var firstBorrows bool
	for _, child := range n.children {
		o := child.fairest(offers)
		if o == nil {
			continue
		}
		take(o.shares, +1)
		s := child.dominantShare()
		borrows := slices.ContainsFunc(o.shares, func(asked share) bool { return child.account(asked.cell.pool).borrowing() })
		take(o.shares, -1)
		if first == nil || cmp.Or(preemptorFirst(o, first), falseFirst(borrows, firstBorrows), s.compare(lowest), queueOrder(o.workload, first.workload)) < 0 {
			first, lowest, firstBorrows = o, s, borrows
		}
	}
	return first
}

// A fairHunt takes each victim from the queue with the largest share. Meanwhile the request counts as usage.
type fairHunt struct {
	*hunt
	// lines holds the candidates, by queue.
	lines   [][]*Workload
	victims []*Workload
	// entitled is whether the request keeps its queue within the nominal quota of what is short.
	entitled bool
}

func (h *hunt) fairly() []*Workload {
	own := h.preemptor.queue
	f := fairHunt{hunt: h, lines: make([][]*Workload, len(own.tree.queues))}
	for i, q := range own.tree.queues {
		if q == own || q.node.borrowsOf(h.short) {
			f.lines[i] = h.skipByPolicy(q, q.admitted, unlimited)
		}
	}
	take(h.shares, +1)
	f.entitled = !own.node.borrowsOf(h.short)
	for _, strategy := range own.tree.strategies {
		f.lines = f.apply(strategy)
	}
	take(h.shares, -1)
	return h.conclude(f.victims, true)
}

// apply takes victims until the request fits. It returns, for the next strategy, the first that it spared in each queue.
func (f *fairHunt) apply(strategy queues.Strategy) (spared [][]*Workload) {
	spared = make([][]*Workload, len(f.lines))
	for !f.fits() {
		q := f.richest(f.preemptor.queue.tree.root)
		if q == nil {
			break
		}
		for line := &f.lines[q.index]; len(*line) > 0; {
			candidate := (*line)[:1]
			if *line = f.skipByPolicy(q, (*line)[1:], unlimited); f.allows(strategy, candidate[0]) {
				f.victims = append(f.victims, candidate[0])
				take(candidate[0].shares, -1)
				break
			}
			if spared[q.index] == nil {
				spared[q.index] = candidate
			}
		}
	}
	return spared
}

func (f *fairHunt) fits() bool {
	take(f.shares, -1)
	defer take(f.shares, +1)
	return enough(f.shares, true)
}

// richest follows the largest share down from a node, to a queue that has candidates. A tie goes to a cohort.
func (f *fairHunt) richest(n *node) (found *queue) {
	if n.queue != nil && len(f.lines[n.queue.index]) > 0 {
		return n.queue
	}
	var top dominantShare
	var through *node
	for _, child := range n.children {
		s := child.dominantShare()
		if !s.borrows && !f.preemptor.queue.node.under(child) {
			continue
		}
		if q := f.richest(child); q != nil && (found == nil ||
			cmp.Or(top.compare(s), falseFirst(child.queue != nil, through.queue != nil), f.order(f.lines[q.index][0], f.lines[found.index][0])) < 0) {
			found, top, through = q, s, child
		}
	}
	return found
}

// allows compares the two members of the lowest cohort that holds both queues.
func (f *fairHunt) allows(strategy queues.Strategy, victim *Workload) bool {
	own, other := f.preemptor.queue.node, victim.queue.node
	if own == other || f.entitled {
		return true
	}
	ours, theirs := own.branchAwayFrom(other).dominantShare(), other.branchAwayFrom(own)
	if strategy == queues.LessThanInitialShare {
		return ours.compare(theirs.dominantShare()) < 0
	}
	take(victim.shares, -1)
	defer take(victim.shares, +1)
	return ours.compare(theirs.dominantShare()) <= 0
}
