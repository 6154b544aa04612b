package scheduler

import (
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
)

// unlimited is far above any quota, and small enough that sums of it do not overflow.
const unlimited = int64(1) << 60

// A cohort is a group of queues that share quota. A queue outside any cohort has one to itself.
type cohort struct {
	queues []*queue
	pools  map[poolKey]*pool
	// epoch advances whenever quota returns, which is the only time that a refusal can change.
	epoch int64
	// served is the epoch of the last scheduling.
	served int64
	dirty  bool
}

type poolKey struct{ flavor, resource string }

// A pool is what a cohort's queues offer each other of one resource in one flavor.
type pool struct {
	size, used int64
	cells      []*cell
}

// A cell is one queue's quota of one resource in one flavor.
type cell struct {
	queue    *queue
	pool     *pool
	flavor   string
	resource int
	// private is the part of nominal that is never lent; ceiling is nominal plus the borrowing limit.
	nominal, private, ceiling, used int64
	// held is the sum of the reservations. Used differs from it while a cycle tries things out.
	held       int64
	byPriority []level
}

// A level is what the Workloads of one priority hold of a cell.
type level struct {
	priority int32
	amount   int64
}

func (c *cell) addAtPriority(priority int32, amount int64) {
	at := slices.IndexFunc(c.byPriority, func(l level) bool { return l.priority == priority })
	if at < 0 {
		at, c.byPriority = len(c.byPriority), append(c.byPriority, level{priority: priority})
	}
	if c.byPriority[at].amount += amount; c.byPriority[at].amount == 0 {
		c.byPriority = slices.Delete(c.byPriority, at, at+1)
	}
}

func (c *cell) add(amount int64) {
	before := max(0, c.used-c.private)
	c.used += amount
	c.pool.used += max(0, c.used-c.private) - before
}

func (c *cell) available() int64 {
	return max(0, min(c.ceiling-c.used, max(0, c.private-c.used)+c.pool.size-c.pool.used))
}

// capacity is what would be available if the whole cohort were idle.
func (c *cell) capacity() int64 { return min(c.ceiling, c.private+c.pool.size) }

// A share is an amount of one cell.
type share struct {
	cell   *cell
	amount int64
}

func take(shares []share, sign int64) {
	for _, s := range shares {
		s.cell.add(sign * s.amount)
	}
}

type queue struct {
	queues.ClusterQueue
	cohort    *cohort
	resources []string
	cells     []*cell
	// groups holds the cells by resource group, then flavor, then resource.
	groups  [][][]*cell
	backlog backlog
	// preemptor is the Workload that waits for its victims to leave, if any.
	preemptor *Workload
	// admitted is kept in the order in which preemption picks victims.
	admitted []*Workload
}

func newQueue(spec queues.ClusterQueue, group *cohort) *queue {
	q := &queue{ClusterQueue: spec, cohort: group, backlog: backlog{classes: map[string]*class{}}}
	group.queues = append(group.queues, q)
	for _, flavors := range spec.ResourceGroups {
		if len(flavors) == 0 {
			continue
		}
		var rows [][]*cell
		for _, flavor := range flavors {
			var row []*cell
			for _, resource := range sortedKeys(flavors[0].Nominal) {
				row = append(row, q.newCell(flavor, resource))
			}
			rows = append(rows, row)
		}
		q.groups = append(q.groups, rows)
	}
	return q
}

func (q *queue) newCell(quota queues.FlavorQuota, resource string) *cell {
	if !slices.Contains(q.resources, resource) {
		q.resources = append(q.resources, resource)
	}
	key := poolKey{quota.Flavor, resource}
	if q.cohort.pools[key] == nil {
		q.cohort.pools[key] = &pool{}
	}
	c := &cell{
		queue: q, pool: q.cohort.pools[key], flavor: quota.Flavor, resource: slices.Index(q.resources, resource),
		nominal: min(quota.Nominal[resource], unlimited), ceiling: unlimited,
	}
	if limit, set := quota.BorrowingLimit[resource]; set {
		c.ceiling = c.nominal + min(limit, unlimited)
	}
	if limit, set := quota.LendingLimit[resource]; set {
		c.private = max(0, c.nominal-limit)
	}
	c.pool.size = min(c.pool.size+c.nominal-c.private, unlimited)
	c.pool.cells = append(c.pool.cells, c)
	q.cells = append(q.cells, c)
	return c
}

// hold starts to count a Workload's reservation.
func (q *queue) hold(w *Workload) {
	take(w.shares, +1)
	for _, s := range w.shares {
		s.cell.held += s.amount
		s.cell.addAtPriority(w.Priority, s.amount)
	}
	at, _ := slices.BinarySearchFunc(q.admitted, w, victimOrder)
	q.admitted = slices.Insert(q.admitted, at, w)
	w.counted = true
}

// drop undoes hold. Whatever victimOrder reads may change only between a drop and the next hold.
func (q *queue) drop(w *Workload) {
	take(w.shares, -1)
	for _, s := range w.shares {
		s.cell.held -= s.amount
		s.cell.addAtPriority(w.Priority, -s.amount)
	}
	at, _ := slices.BinarySearchFunc(q.admitted, w, victimOrder)
	q.admitted = slices.Delete(q.admitted, at, at+1)
	w.counted = false
	q.cohort.epoch++
	q.cohort.dirty = true
}

// times multiplies without overflow.
func times(amount, count int64) int64 {
	if count > 0 && amount > unlimited/count {
		return unlimited
	}
	return amount * count
}
