package scheduler

import (
	"slices"
	"sort"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
)

// A verdict says how a request could be met. Later ones are better.
type verdict int

const (
	refused  verdict = iota
	blocked          // it is entitled to the quota, but may displace nobody who holds it
	preempts         // it fits once the victims are gone
	reclaims         // the same, and none of them is of its own queue
	fits
)

type rating struct {
	verdict verdict
	// borrows is the height of the lowest cohort that has room for it, or 0 within the queue's own quota.
	borrows int
}

func (r rating) beats(other rating) bool {
	if r.verdict != other.verdict {
		return r.verdict > other.verdict
	}
	return r.verdict != refused && r.borrows < other.borrows
}

// worst combines the ratings of two things that are both needed.
func worst(a, b rating) rating { return rating{min(a.verdict, b.verdict), max(a.borrows, b.borrows)} }

// An offer is a choice of counts and flavors for one Workload.
type offer struct {
	rating
	workload *Workload
	grants   []Grant
	shares   []share
	victims  []*Workload
}

// bestOffer tries the full size first, and then the largest partial size that can be served.
func (q *queue) bestOffer(c *class) *offer {
	w := c.members[0]
	if c.hopeless != "" {
		return &offer{workload: w}
	}
	full := q.offer(c, 0)
	var slack int64
	for _, set := range w.PodSets {
		slack = max(slack, set.Count-set.smallest())
	}
	if full.verdict > blocked || slack == 0 {
		return full
	}
	best := full
	sort.Search(int(slack)+1, func(cut int) bool {
		o := q.offer(c, int64(cut))
		if o.verdict > blocked {
			best = o
		}
		return o.verdict > blocked
	})
	return best
}

// offer assigns flavors with cut pods fewer in the pod set that may shrink.
func (q *queue) offer(c *class, cut int64) *offer {
	w := c.members[0]
	o := &offer{rating: rating{verdict: fits}, workload: w, grants: make([]Grant, 0, len(w.PodSets)), shares: make([]share, 0, len(q.resources))}
	for i, set := range w.PodSets {
		grant := Grant{PodSet: set.Name, Count: max(set.smallest(), set.Count-cut)}
		for _, flavors := range q.groups {
			if !uses(flavors[0], c.sets[i]) {
				continue
			}
			row, r := o.pickFlavor(flavors, set.Avoid, c.sets[i], grant.Count)
			if o.rating = worst(o.rating, r); o.verdict == refused {
				return o
			}
			grant.Flavors = append(grant.Flavors, row[0].pool.flavor)
			for _, cell := range row {
				o.add(cell, times(c.sets[i][cell.resource], grant.Count))
			}
		}
		o.grants = append(o.grants, grant)
	}
	if o.verdict != fits {
		o.verdict = blocked
		if o.victims = findVictims(w, o.shares); len(o.victims) > 0 {
			o.verdict = preempts
		}
	}
	return o
}

func (o *offer) pickFlavor(flavors [][]*cell, avoid []string, requests []int64, count int64) (best []*cell, top rating) {
	q := o.workload.queue
	for _, row := range flavors {
		if slices.Contains(avoid, row[0].pool.flavor) {
			continue
		}
		r := rating{verdict: fits}
		for _, c := range row {
			if amount := times(requests[c.resource], count); amount > 0 && r.verdict != refused {
				r = worst(r, c.rate(o.workload, o.amountOf(c)+amount))
			}
		}
		if (r.verdict == fits || r.verdict > blocked && q.PreemptEarly) && (r.borrows == 0 || !q.AvoidBorrowing) {
			return row, r
		}
		if r.beats(top) {
			best, top = row, r
		}
	}
	return best, top
}

func (c *cell) rate(w *Workload, amount int64) rating {
	home := c.home(amount)
	switch {
	case amount > c.capacity():
		return rating{}
	case amount <= c.available():
		return rating{fits, home.height}
	case amount > c.nominal && home.parent == nil && !c.queue.preemptsToBorrow():
		return rating{}
	}
	victims := findVictims(w, []share{{c, amount}})
	if len(victims) == 0 {
		return rating{blocked, home.height}
	}
	defer lift(victims)()
	if slices.ContainsFunc(victims, func(victim *Workload) bool { return victim.queue == c.queue }) {
		return rating{preempts, c.home(amount).height}
	}
	return rating{reclaims, c.home(amount).height}
}

func (q *queue) preemptsToBorrow() bool {
	return q.Preemption.BorrowWithinCohort || q.tree.fair() && q.Preemption.ReclaimWithinCohort != queues.Never
}

func (o *offer) amountOf(c *cell) int64 {
	for _, s := range o.shares {
		if s.cell == c {
			return s.amount
		}
	}
	return 0
}

func (o *offer) add(c *cell, amount int64) {
	if at := slices.IndexFunc(o.shares, func(s share) bool { return s.cell == c }); at >= 0 {
		o.shares[at].amount += amount
	} else if amount > 0 {
		o.shares = append(o.shares, share{c, amount})
	}
}

func (o *offer) fitsWithout(leaving []*Workload) bool {
	defer lift(leaving)()
	return enough(o.shares, true)
}

// keepShortfall takes what a preemptor needs beyond the quota of its victims, but for those that another
// counts on. What the victims free in excess is offered to nobody before they are gone: a Workload that
// took it would be the next victim.
func (o *offer) keepShortfall(spokenFor []*Workload) []share {
	kept := slices.Clone(o.shares)
	for _, victim := range o.victims {
		if slices.Contains(spokenFor, victim) {
			continue
		}
		for _, freed := range victim.shares {
			if at := slices.IndexFunc(kept, func(s share) bool { return s.cell.pool == freed.cell.pool }); at >= 0 {
				kept[at].amount = max(0, kept[at].amount-freed.amount)
			}
		}
	}
	take(kept, +1)
	return kept
}

// keepFromBorrowers takes what a blocked head is entitled to, unless it could always take it back later.
func (o *offer) keepFromBorrowers() []share {
	if o.workload.queue.Preemption.ReclaimWithinCohort == queues.Any {
		return nil
	}
	kept := slices.Clone(o.shares)
	for i, s := range kept {
		limit := s.cell.nominal
		if o.borrows > 0 {
			limit = s.cell.ceiling
		}
		kept[i].amount = max(0, min(s.amount, limit-s.cell.used))
	}
	take(kept, +1)
	return kept
}

// lift takes the Workloads' usage away for a trial, and returns the function that puts it back.
func lift(workloads []*Workload) (restore func()) {
	for _, w := range workloads {
		take(w.shares, -1)
	}
	return func() {
		for _, w := range workloads {
			take(w.shares, +1)
		}
	}
}

func enough(shares []share, mayBorrow bool) bool {
	for _, s := range shares {
		if s.amount > s.cell.available() || !mayBorrow && s.cell.used+s.amount > s.cell.nominal {
			return false
		}
	}
	return true
}
