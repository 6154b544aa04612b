package scheduler

import (
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
)

// A cell is one queue's quota of one resource in one flavor.
type cell struct {
	account
	queue *queue
	// resource is an index into the queue's resources.
	resource   int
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
	node *node
	tree *tree
	// index is its place among the tree's queues.
	index     int
	resources []string
	cells     []*cell
	// groups holds the cells by resource group, then flavor, then resource.
	groups  [][][]*cell
	backlog backlog
	// reach is room for a search of the backlog, with an amount for each resource.
	reach []int64
	// preemptor is the Workload that waits for its victims to leave, if any.
	preemptor *Workload
	// admitted is kept in the order in which preemption picks victims.
	admitted []*Workload
}

func newQueue(spec queues.ClusterQueue, leaf *node) *queue {
	q := &queue{ClusterQueue: spec, node: leaf, tree: leaf.tree, index: len(leaf.tree.queues), backlog: backlog{classes: map[string]*class{}}}
	leaf.queue, q.tree.queues = q, append(q.tree.queues, q)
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
	q.reach = make([]int64, len(q.resources))
	return q
}

func (q *queue) newCell(quota queues.FlavorQuota, resource string) *cell {
	if !slices.Contains(q.resources, resource) {
		q.resources = append(q.resources, resource)
	}
	nominal := min(quota.Nominal[resource], unlimited)
	c := &cell{
		account: account{node: q.node, pool: q.tree.pool(quota.Flavor, resource), nominal: nominal, quota: nominal, ceiling: unlimited},
		queue:   q, resource: slices.Index(q.resources, resource),
	}
	c.limit(quota)
	c.pool.cells, q.cells, q.node.accounts = append(c.pool.cells, c), append(q.cells, c), append(q.node.accounts, &c.account)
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
	q.tree.epoch++
	q.tree.dirty = true
}

// times multiplies without overflow.
func times(amount, count int64) int64 {
	if count > 0 && amount > unlimited/count {
		return unlimited
	}
	return amount * count
}
