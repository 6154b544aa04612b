package scheduler

import (
	"cmp"
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
)

// victimOrder puts first those already leaving, then the lowest priority, then the latest admitted.
func victimOrder(a, b *Workload) int {
	return cmp.Or(falseFirst(a.Eviction == "", b.Eviction == ""), cmp.Compare(a.Priority, b.Priority), cmp.Compare(b.admission, a.admission))
}

// A hunt looks for the Workloads whose removal lets one request fit.
type hunt struct {
	preemptor *Workload
	shares    []share
	// short lists the pools in which the request does not fit now.
	short []*pool
	// home is the lowest node whose quota has room for the request. It has first claim against all outside it.
	home *node
}

// findVictims returns a set from which no member can be spared, or nil if no allowed set is enough.
func findVictims(w *Workload, shares []share) []*Workload {
	if slices.ContainsFunc(shares, func(s share) bool { return s.amount > s.cell.reach(w.Priority) }) {
		return nil
	}
	return huntVictims(w, shares)
}

func huntVictims(w *Workload, shares []share) []*Workload {
	h := hunt{preemptor: w, shares: shares}
	underNominal := true
	for _, s := range shares {
		if s.amount > s.cell.available() {
			h.short = append(h.short, s.cell.pool)
			underNominal = underNominal && s.cell.used < s.cell.nominal
		}
	}
	if w.queue.tree.fair() {
		return h.fairly()
	}
	h.home = homeOf(shares)
	policy := w.queue.Preemption
	tries := []bool{true, false}
	switch {
	case !policy.BorrowWithinCohort && !underNominal || !h.hasVictimOutside(w.queue.node):
		tries = tries[:1]
	case !policy.BorrowWithinCohort && !h.hasVictimOutside(h.home):
		slices.Reverse(tries)
	}
	for _, mayBorrow := range tries {
		if victims := h.try(mayBorrow); victims != nil {
			return victims
		}
	}
	return nil
}

// homeOf returns the lowest node that has room for all the shares at once, or else the root.
func homeOf(shares []share) *node {
	for n := shares[0].cell.node; ; n = n.parent {
		if n.parent == nil || !slices.ContainsFunc(shares, func(s share) bool { return !s.fitsIn(n) }) {
			return n
		}
	}
}

func (s share) fitsIn(n *node) bool {
	a := &s.cell.account
	for ; a.node != n; a = a.parent {
		s.amount = max(0, s.amount-a.unusedPrivate())
	}
	return a.used+s.amount <= a.quota
}

func (h *hunt) hasVictimOutside(n *node) bool {
	return slices.ContainsFunc(n.tree.queues, func(q *queue) bool {
		return !q.node.under(n) && len(h.skipSpared(q, q.admitted, false)) > 0
	})
}

func (h *hunt) try(mayBorrow bool) []*Workload {
	members := h.preemptor.queue.tree.queues
	lines := make([][]*Workload, len(members))
	for i, q := range members {
		lines[i] = q.admitted
	}
	var victims []*Workload
	for !enough(h.shares, mayBorrow) {
		next := -1
		for i, q := range members {
			if lines[i] = h.skipSpared(q, lines[i], mayBorrow); len(lines[i]) > 0 && (next < 0 || h.order(lines[i][0], lines[next][0]) < 0) {
				next = i
			}
		}
		if next < 0 {
			break
		}
		victims = append(victims, lines[next][0])
		take(lines[next][0].shares, -1)
		lines[next] = lines[next][1:]
	}
	return h.conclude(victims, mayBorrow)
}

// conclude puts the victims' usage back, and returns those that are needed, or nil if all of them are not enough.
func (h *hunt) conclude(victims []*Workload, mayBorrow bool) []*Workload {
	suffice := enough(h.shares, mayBorrow)
	// A large victim late in the order may have made earlier ones needless.
	for i := len(victims) - 2; i >= 0 && suffice; i-- {
		if take(victims[i].shares, +1); enough(h.shares, mayBorrow) {
			victims = slices.Delete(victims, i, i+1)
		} else {
			take(victims[i].shares, -1)
		}
	}
	for _, victim := range victims {
		take(victim.shares, +1)
	}
	if !suffice {
		return nil
	}
	return victims
}

// order merges the queues' lines: first those outside the home, then other borrowers, then the preemptor's own queue.
func (h *hunt) order(a, b *Workload) int {
	own := h.preemptor.queue
	return cmp.Or(falseFirst(a.Eviction == "", b.Eviction == ""), falseFirst(a.queue.node.under(h.home), b.queue.node.under(h.home)),
		falseFirst(a.queue == own, b.queue == own), victimOrder(a, b))
}

// skipSpared returns the rest of a queue's line, from the first Workload that may be displaced.
func (h *hunt) skipSpared(q *queue, line []*Workload, mayBorrow bool) []*Workload {
	w, highest := h.preemptor, unlimited
	// A borrower is safe if any cohort between it and the preemptor keeps to its quota.
	for n := q.node; !w.queue.node.under(n); n = n.parent {
		if !n.borrowsOf(h.short) {
			return nil
		}
	}
	if q != w.queue && mayBorrow && q.node.under(h.home) {
		if !w.queue.Preemption.BorrowWithinCohort {
			return nil
		}
		highest = int64(w.Priority) - 1
		if threshold := w.queue.Preemption.MaxPriorityThreshold; threshold != nil {
			highest = min(highest, int64(*threshold))
		}
	}
	return h.skipByPolicy(q, line, highest)
}

// skipByPolicy skips those that the preemptor's policy spares, and those above a priority.
func (h *hunt) skipByPolicy(q *queue, line []*Workload, highest int64) []*Workload {
	w := h.preemptor
	policy := w.queue.Preemption.ReclaimWithinCohort
	if q == w.queue {
		policy = q.Preemption.WithinClusterQueue
	}
	switch policy {
	case queues.Never:
		return nil
	case queues.LowerPriority:
		highest = min(highest, int64(w.Priority)-1)
	case queues.LowerOrNewerEqualPriority:
		highest = min(highest, int64(w.Priority))
	}
	return h.firstEligible(line, highest, policy == queues.LowerOrNewerEqualPriority)
}

func (h *hunt) firstEligible(line []*Workload, highest int64, sparesOlderEquals bool) []*Workload {
	for i, other := range line {
		switch {
		case int64(other.Priority) > highest && other.Eviction == "":
			return nil // the line is sorted, so the rest rank higher still
		case int64(other.Priority) > highest:
		case sparesOlderEquals && queueOrder(other, h.preemptor) < 0:
		case slices.ContainsFunc(other.shares, func(s share) bool { return slices.Contains(h.short, s.cell.pool) }):
			return line[i:]
		}
	}
	return nil
}
