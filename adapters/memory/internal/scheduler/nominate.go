package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
)

// nominate returns the offer for the Workload that the queue would serve next, or nil.
// With headsOnly, a best-effort queue does not search its backlog.
func (q *queue) nominate(headsOnly bool) *offer {
	if q.backlog.root == nil || q.Held {
		return nil
	}
	// As in Kueue, a preemptor stays at the head of a best-effort queue for as long as it can be served.
	if w := q.preemptor; w != nil && !q.StrictFIFO && w.class.members[0] == w {
		if o := q.bestOffer(w.class); o.verdict > blocked {
			return o
		}
		q.preemptor = nil
	}
	if !q.StrictFIFO && headsOnly {
		return nil
	}
	if !q.StrictFIFO {
		return q.searchBacklog()
	}
	if o := q.bestOffer(q.backlog.root.first()); o.verdict != refused {
		return o
	}
	return nil
}

// searchBacklog finds the first Workload that can be served. If there is none, all are set aside until quota
// returns, as in Kueue, even if an admission to another queue should give one of them a victim.
func (q *queue) searchBacklog() *offer {
	b := &q.backlog
	s := search{queue: q, arrivalsOnly: b.setAsideAt == q.tree.epoch}
	if s.arrivalsOnly && b.lastArrival < b.round {
		return nil
	}
	s.reach = q.reach
	s.measure(b.root.first().priority)
	o := s.firstServed(b.root)
	if o == nil {
		b.setAsideAt = q.tree.epoch
		b.round++
	}
	return o
}

// A search walks a backlog in queue order.
type search struct {
	queue        *queue
	arrivalsOnly bool
	// reach bounds what a Workload of this priority or below could get of each resource.
	priority int32
	reach    []int64
}

func (s *search) measure(priority int32) {
	s.priority = priority
	clear(s.reach)
	for _, c := range s.queue.cells {
		s.reach[c.resource] = min(unlimited, s.reach[c.resource]+c.reach(priority))
	}
}

func (s *search) covers(needs []int64) bool {
	for i, amount := range needs {
		if amount > s.reach[i] {
			return false
		}
	}
	return true
}

func (s *search) firstServed(c *class) *offer {
	if c == nil || !s.covers(c.least) {
		return nil
	}
	if o := s.firstServed(c.left); o != nil {
		return o
	}
	if c.priority != s.priority {
		s.measure(c.priority)
	}
	if epoch := s.queue.tree.epoch; c.refusedAt != epoch && (!s.arrivalsOnly || c.arrival == s.queue.backlog.round) && s.covers(c.needs) {
		if o := s.queue.bestOffer(c); o.verdict > blocked {
			return o
		}
		c.refusedAt = epoch
	}
	return s.firstServed(c.right)
}

// reach is an upper bound on what a Workload of this priority could get of the cell, by any preemption.
func (c *cell) reach(priority int32) int64 {
	policy := c.queue.Preemption
	own := c.displaceable(policy.WithinClusterQueue, priority)
	alone := c.available() + own
	if policy.ReclaimWithinCohort == queues.Never {
		return alone
	}
	all := alone + c.reclaimable(c.queue.tree.root, priority)
	if policy.BorrowWithinCohort && !c.queue.tree.fair() {
		return all
	}
	// To displace a borrower, the queue or a cohort above it must stay within its quota, or its fair share.
	entitled, private := c.nominal-c.used+own+c.fairAllowance(), c.unusedPrivate()
	for a := c.parent; a.parent != nil; a = a.parent {
		entitled = max(entitled, a.quota-a.used+private+own+c.reclaimable(a.node, priority)+a.fairAllowance())
		private += a.unusedPrivate()
	}
	return max(alone, min(all, entitled))
}

// reclaimable bounds what the other queues below a cohort could be made to give up of the cell's pool.
func (c *cell) reclaimable(cohort *node, priority int32) (total int64) {
	for _, other := range c.pool.cells {
		if other != c && other.node.under(cohort) && slices.ContainsFunc(other.node.accounts, (*account).borrowing) {
			total += other.displaceable(c.queue.Preemption.ReclaimWithinCohort, priority)
		}
	}
	return total
}

func (c *cell) displaceable(policy queues.Victims, priority int32) (total int64) {
	switch policy {
	case queues.Never:
		return 0
	case queues.Any:
		return c.used
	}
	for _, held := range c.byPriority {
		if held.priority < priority || held.priority == priority && policy == queues.LowerOrNewerEqualPriority {
			total += held.amount
		}
	}
	return total
}

// diagnose says why a Workload could not be admitted even to an idle cohort, or returns "".
func (q *queue) diagnose(w *Workload, c *class) string {
	capacity := make([]int64, len(q.resources))
	for _, cell := range q.cells {
		capacity[cell.resource] = min(unlimited-1, capacity[cell.resource]+cell.capacity())
	}
	for i, set := range w.PodSets {
		for _, resource := range sortedKeys(set.Requests) {
			if set.Requests[resource] > 0 && set.Count > 0 && !slices.Contains(q.resources, resource) {
				return fmt.Sprintf("resource %s unavailable in ClusterQueue %s", resource, q.Name)
			}
		}
		for _, flavors := range q.groups {
			if why := whyNoFlavor(flavors, set, c.sets[i]); why != "" {
				return fmt.Sprintf("pod set %s fits no flavor of ClusterQueue %s: %s", set.Name, q.Name, why)
			}
		}
	}
	for i, amount := range c.needs {
		if amount > capacity[i] {
			return fmt.Sprintf("it needs more %s than the maximum capacity of ClusterQueue %s", q.resources[i], q.Name)
		}
	}
	return ""
}

func whyNoFlavor(flavors [][]*cell, set PodSet, requests []int64) string {
	if !uses(flavors[0], requests) {
		return ""
	}
	var reasons []string
	for _, row := range flavors {
		short := slices.IndexFunc(row, func(c *cell) bool { return times(requests[c.resource], set.smallest()) > c.capacity() })
		switch {
		case slices.Contains(set.Avoid, row[0].pool.flavor):
			reasons = append(reasons, "its selector or tolerations rule out "+row[0].pool.flavor)
		case short >= 0:
			reasons = append(reasons, fmt.Sprintf("it needs more %s than the maximum capacity of %s", row[short].pool.resource, row[0].pool.flavor))
		default:
			return ""
		}
	}
	return strings.Join(reasons, "; ")
}

func uses(row []*cell, requests []int64) bool {
	return slices.ContainsFunc(row, func(c *cell) bool { return requests[c.resource] > 0 })
}
