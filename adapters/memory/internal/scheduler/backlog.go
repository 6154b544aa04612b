package scheduler

import (
	"cmp"
	"container/heap"
	"strconv"
)

// A backlog holds the Workloads that wait in one queue.
//
// Workloads that ask for the same thing form a class, and only the oldest of a class is ever considered.
// The classes form a treap in queue order, in which each node knows the least that any class below it
// needs. A search for the first Workload that fits skips every subtree that needs more than can be had.
type backlog struct {
	classes map[string]*class
	root    *class
	weights uint64
	// round counts the searches that found nothing, the last of them in the epoch setAsideAt.
	// lastArrival is the round in which a class last got a new head.
	round, setAsideAt, lastArrival int64
}

type class struct {
	left, right *class
	weight      uint64
	// priority and place are those of its head, which a walk of the treap then need not visit.
	priority int32
	place    int64
	// needs is the total at the smallest counts; least is the minimum of needs over the subtree.
	needs, least []int64

	key     string
	members members
	// sets holds what one pod of each set requests, by the queue's resource index.
	sets [][]int64
	// hopeless says why the class would not fit even an idle cohort.
	hopeless string
	// refusedAt is an epoch, and arrival a round.
	refusedAt, arrival int64
}

func queueOrder(a, b *Workload) int {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.place, b.place))
}

func classKey(w *Workload) string {
	key := strconv.AppendInt(make([]byte, 0, 128), int64(w.Priority), 36)
	for _, set := range w.PodSets {
		key = strconv.AppendInt(append(key, '|'), set.Count, 36)
		key = strconv.AppendInt(append(key, ' '), set.MinCount, 36)
		for _, resource := range sortedKeys(set.Requests) {
			key = strconv.AppendInt(append(append(append(key, ' '), resource...), '='), set.Requests[resource], 36)
		}
		for _, flavor := range set.Avoid {
			key = append(append(key, '!'), flavor...)
		}
	}
	return string(key)
}

func (q *queue) enqueue(w *Workload) {
	b, key := &q.backlog, classKey(w)
	c := b.classes[key]
	if c == nil {
		c = q.newClass(key, w)
		b.classes[key] = c
	}
	w.class = c
	if len(c.members) > 0 && queueOrder(c.members[0], w) < 0 {
		heap.Push(&c.members, w)
		return
	}
	if len(c.members) > 0 {
		b.root = b.root.without(c)
	}
	heap.Push(&c.members, w)
	c.refusedAt, c.arrival, b.lastArrival = 0, b.round, b.round
	b.insert(c)
	q.tree.dirty = true
}

func (b *backlog) insert(c *class) {
	c.place = c.members[0].place
	b.root = b.root.with(c)
}

func (q *queue) dequeue(w *Workload) {
	b, c := &q.backlog, w.class
	if w.class = nil; q.preemptor == w {
		q.preemptor = nil
	}
	if c.members[0] != w {
		heap.Remove(&c.members, w.index)
		return
	}
	b.root = b.root.without(c)
	heap.Pop(&c.members)
	if len(c.members) > 0 {
		b.insert(c)
	} else {
		delete(b.classes, c.key)
	}
	q.tree.dirty = true
}

func (q *queue) newClass(key string, w *Workload) *class {
	// A fixed generator balances the treap and keeps runs repeatable.
	q.backlog.weights = q.backlog.weights*6364136223846793005 + 1442695040888963407
	n := len(q.resources)
	amounts := make([]int64, (2+len(w.PodSets))*n)
	c := &class{key: key, weight: q.backlog.weights, priority: w.Priority, needs: amounts[:n], least: amounts[n : 2*n], sets: make([][]int64, len(w.PodSets))}
	for s, set := range w.PodSets {
		requests := amounts[(2+s)*n:][:n]
		for i, resource := range q.resources {
			if requests[i] = set.Requests[resource]; resource == "pods" {
				requests[i] = 1
			}
			c.needs[i] = min(unlimited, c.needs[i]+times(requests[i], set.smallest()))
		}
		c.sets[s] = requests
	}
	if c.hopeless = q.diagnose(w, c); c.hopeless != "" {
		for i := range c.needs {
			c.needs[i] = 2 * unlimited
		}
	}
	copy(c.least, c.needs)
	return c
}

func (c *class) before(other *class) bool {
	return c.priority > other.priority || c.priority == other.priority && c.place < other.place
}

func (c *class) refresh() *class {
	copy(c.least, c.needs)
	for _, child := range [2]*class{c.left, c.right} {
		if child != nil {
			for i, amount := range child.least {
				c.least[i] = min(c.least[i], amount)
			}
		}
	}
	return c
}

func (c *class) with(added *class) *class {
	switch {
	case c == nil || added.weight > c.weight:
		added.left, added.right = c.split(added)
		return added.refresh()
	case added.before(c):
		c.left = c.left.with(added)
	default:
		c.right = c.right.with(added)
	}
	return c.refresh()
}

func (c *class) without(removed *class) *class {
	switch {
	case c == removed:
		return c.left.join(c.right)
	case removed.before(c):
		c.left = c.left.without(removed)
	default:
		c.right = c.right.without(removed)
	}
	return c.refresh()
}

func (c *class) split(at *class) (earlier, later *class) {
	if c == nil {
		return nil, nil
	}
	if c.before(at) {
		c.right, later = c.right.split(at)
		return c.refresh(), later
	}
	earlier, c.left = c.left.split(at)
	return earlier, c.refresh()
}

func (c *class) join(later *class) *class {
	switch {
	case c == nil:
		return later
	case later == nil:
		return c
	case c.weight > later.weight:
		c.right = c.right.join(later)
		return c.refresh()
	}
	later.left = c.join(later.left)
	return later.refresh()
}

func (c *class) first() *class {
	for c.left != nil {
		c = c.left
	}
	return c
}

// members is a heap in queue order.
type members []*Workload

func (m members) Len() int           { return len(m) }
func (m members) Less(i, j int) bool { return m[i].place < m[j].place }
func (m members) Swap(i, j int) {
	m[i], m[j] = m[j], m[i]
	m[i].index, m[j].index = i, j
}

func (m *members) Push(x any) {
	w := x.(*Workload)
	w.index = len(*m)
	*m = append(*m, w)
}

func (m *members) Pop() any {
	last := len(*m) - 1
	w := (*m)[last]
	(*m)[last], *m = nil, (*m)[:last]
	return w
}
