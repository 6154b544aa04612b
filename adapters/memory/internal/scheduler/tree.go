package scheduler

import (
	"cmp"
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
)

// A tree is a cohort with all below it: the queues that share quota. A queue outside any cohort has one to itself.
type tree struct {
	root   *node
	queues []*queue
	pools  []*pool
	// strategies is empty without fair sharing.
	strategies []queues.Strategy
	// epoch advances whenever quota returns, which is when Kueue tries again what it has refused.
	epoch int64
	// served is the epoch of the last scheduling.
	served int64
	dirty  bool
}

func (t *tree) fair() bool { return len(t.strategies) > 0 }

// A pool is one resource of one flavor, throughout a tree.
type pool struct {
	flavor, resource string
	cells            []*cell
}

func (t *tree) pool(flavor, resource string) *pool {
	at := slices.IndexFunc(t.pools, func(p *pool) bool { return p.flavor == flavor && p.resource == resource })
	if at < 0 {
		at, t.pools = len(t.pools), append(t.pools, &pool{flavor: flavor, resource: resource})
	}
	return t.pools[at]
}

// A node is a cohort, or a queue as a member of one.
type node struct {
	tree     *tree
	parent   *node
	children []*node
	// queue is nil for a cohort.
	queue *queue
	// height is the distance to the furthest queue below.
	height   int
	weight   float64
	accounts []*account
	spec     queues.Cohort
}

func (n *node) addChild(weight *float64) *node {
	child := &node{tree: n.tree, parent: n, weight: *cmp.Or(weight, new(1.0))}
	n.children = append(n.children, child)
	return child
}

// under reports whether n is top or lies below it.
func (n *node) under(top *node) bool {
	for n != nil && n != top {
		n = n.parent
	}
	return n != nil
}

// branchAwayFrom returns the highest node above n, or n, that does not hold other.
func (n *node) branchAwayFrom(other *node) *node {
	for !other.under(n.parent) {
		n = n.parent
	}
	return n
}

func (n *node) borrowsOf(pools []*pool) bool {
	for _, a := range n.accounts {
		if a.borrowing() && slices.Contains(pools, a.pool) {
			return true
		}
	}
	return false
}

// plant builds the trees of a set-up, with their queues.
func (s *Scheduler) plant(setup *queues.Setup) {
	named := map[string]*node{}
	var cohort func(name string) *node
	cohort = func(name string) *node {
		if named[name] != nil && name != "" {
			return named[name]
		}
		spec := setup.Cohort(name)
		if spec.Parent != "" {
			named[name] = cohort(spec.Parent).addChild(spec.Weight)
		} else {
			t := &tree{strategies: setup.FairSharing, epoch: 1}
			t.root = &node{tree: t}
			named[name], s.trees = t.root, append(s.trees, t)
		}
		named[name].spec = spec
		return named[name]
	}
	for _, spec := range setup.ClusterQueues {
		if setup.Cycle(spec.Cohort) != nil {
			spec.Cohort, spec.Held = "", true
		}
		q := newQueue(spec, cohort(spec.Cohort).addChild(spec.Weight))
		s.queues, s.byName[spec.Name] = append(s.queues, q), q
	}
	for _, spec := range setup.Cohorts {
		if setup.Cycle(spec.Name) == nil {
			s.cohortQuotas = append(s.cohortQuotas, cohort(spec.Name).addOwnQuota()...)
		}
	}
	for _, t := range s.trees {
		t.root.gather()
		t.root.measureLendable()
	}
}

// addOwnQuota opens the accounts that a cohort's spec names, and returns those with a nominal quota.
func (n *node) addOwnQuota() (nominal []*account) {
	for _, flavor := range slices.Concat(n.spec.ResourceGroups...) {
		for _, resource := range sortedKeys(flavor.Nominal) {
			if a := n.account(n.tree.pool(flavor.Flavor, resource)); flavor.Nominal[resource] > 0 {
				a.nominal = min(flavor.Nominal[resource], unlimited)
				nominal = append(nominal, a)
			}
		}
	}
	return nominal
}

func (n *node) account(p *pool) *account {
	at := slices.IndexFunc(n.accounts, func(a *account) bool { return a.pool == p })
	if at < 0 {
		at, n.accounts = len(n.accounts), append(n.accounts, &account{node: n, pool: p, ceiling: unlimited})
	}
	return n.accounts[at]
}

// gather gives a cohort, and each below it, an account in every pool, with the quota that its members lend.
func (n *node) gather() {
	for _, p := range n.tree.pools {
		n.account(p).quota = n.account(p).nominal
	}
	for _, child := range n.children {
		if child.queue == nil {
			child.gather()
		}
		if n.spec.Name != "" {
			n.height = max(n.height, child.height+1)
		}
		for _, a := range child.accounts {
			a.parent = n.account(a.pool)
			a.parent.members = append(a.parent.members, a)
			a.parent.quota = min(a.parent.quota+a.quota-a.private, unlimited)
		}
	}
	for _, flavor := range slices.Concat(n.spec.ResourceGroups...) {
		for _, a := range n.accounts {
			if a.pool.flavor == flavor.Flavor && n.parent != nil {
				a.limit(flavor)
			}
		}
	}
}
