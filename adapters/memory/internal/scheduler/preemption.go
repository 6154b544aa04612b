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
	// entitled is whether the request fits the nominal quota beside what its queue uses.
	entitled bool
}

// findVictims returns a set from which no member can be spared, or nil if no allowed set is enough.
func findVictims(w *Workload, shares []share) []*Workload {
	h := hunt{preemptor: w, shares: shares, entitled: true}
	underNominal := true
	for _, s := range shares {
		if s.amount > s.cell.reach(w.Priority) {
			return nil
		}
		h.entitled = h.entitled && s.cell.used+s.amount <= s.cell.nominal
		if s.amount > s.cell.available() {
			h.short = append(h.short, s.cell.pool)
			underNominal = underNominal && s.cell.used < s.cell.nominal
		}
	}
	policy := w.queue.Preemption
	tries := []bool{true, false}
	switch {
	case !policy.BorrowWithinCohort && !underNominal || !h.hasBorrowerToDisplace():
		tries = tries[:1]
	case !policy.BorrowWithinCohort && !h.entitled:
		slices.Reverse(tries)
	}
	for _, mayBorrow := range tries {
		if victims := h.try(mayBorrow); victims != nil {
			return victims
		}
	}
	return nil
}

func (h *hunt) hasBorrowerToDisplace() bool {
	return slices.ContainsFunc(h.preemptor.queue.cohort.queues, func(q *queue) bool {
		return q != h.preemptor.queue && len(h.skipSpared(q, q.admitted, false)) > 0
	})
}

func (h *hunt) try(mayBorrow bool) []*Workload {
	members := h.preemptor.queue.cohort.queues
	lines := make([][]*Workload, len(members))
	for i, q := range members {
		lines[i] = q.admitted
	}
	var victims []*Workload
	for !enough(h.shares, mayBorrow) {
		next := -1
		for i, q := range members {
			if lines[i] = h.skipSpared(q, lines[i], mayBorrow); len(lines[i]) > 0 && (next < 0 || h.prefers(lines[i][0], lines[next][0])) {
				next = i
			}
		}
		if next < 0 {
			for _, victim := range victims {
				take(victim.shares, +1)
			}
			return nil
		}
		victims = append(victims, lines[next][0])
		take(lines[next][0].shares, -1)
		lines[next] = lines[next][1:]
	}
	// A large victim late in the order may have made earlier ones needless.
	for i := len(victims) - 2; i >= 0; i-- {
		if take(victims[i].shares, +1); enough(h.shares, mayBorrow) {
			victims = slices.Delete(victims, i, i+1)
		} else {
			take(victims[i].shares, -1)
		}
	}
	for _, victim := range victims {
		take(victim.shares, +1)
	}
	return victims
}

// prefers merges the queues' lines: borrowers go before the preemptor's own queue.
func (h *hunt) prefers(a, b *Workload) bool {
	own := h.preemptor.queue
	return cmp.Or(falseFirst(a.Eviction == "", b.Eviction == ""), falseFirst(a.queue == own, b.queue == own), victimOrder(a, b)) < 0
}

// skipSpared returns the rest of a queue's line, from the first Workload that may be displaced.
func (h *hunt) skipSpared(q *queue, line []*Workload, mayBorrow bool) []*Workload {
	w := h.preemptor
	policy, highest := w.queue.Preemption.WithinClusterQueue, int64(w.Priority)
	if q != w.queue {
		policy = w.queue.Preemption.ReclaimWithinCohort
		if !slices.ContainsFunc(q.cells, func(c *cell) bool { return c.borrowing() && slices.Contains(h.short, c.pool) }) {
			return nil
		}
	}
	switch policy {
	case queues.Never:
		return nil
	case queues.LowerPriority:
		highest--
	case queues.Any:
		highest = unlimited
	}
	if q != w.queue && mayBorrow && !h.entitled {
		if !w.queue.Preemption.BorrowWithinCohort {
			return nil
		}
		highest = min(highest, int64(w.Priority)-1)
		if threshold := w.queue.Preemption.MaxPriorityThreshold; threshold != nil {
			highest = min(highest, int64(*threshold))
		}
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
