package scheduler

import "github.com/firesteel-operator/firesteel/adapters/memory/queues"

// unlimited is far above any quota, and small enough that sums of it do not overflow.
const unlimited = int64(1) << 60

// An account is what one queue or cohort has and uses of one pool.
type account struct {
	// quota is nominal and what the members lend. Of that, private is never lent, and its use is not seen above.
	// ceiling is quota plus the borrowing limit.
	nominal, quota, private, ceiling, used int64
	parent                                 *account
	members                                []*account
	node                                   *node
	pool                                   *pool
	// lendable is the most that the parent could offer of the resource, in all flavors together.
	lendable float64
	// held is the sum of a queue's reservations. Used differs from it while a cycle tries things out.
	held int64
}

func (a *account) limit(spec queues.FlavorQuota) {
	if limit, set := spec.BorrowingLimit[a.pool.resource]; set {
		a.ceiling = a.quota + min(limit, unlimited)
	}
	if limit, set := spec.LendingLimit[a.pool.resource]; set {
		a.private = max(0, a.quota-limit)
	}
}

func (a *account) add(amount int64) {
	for ; a != nil; a = a.parent {
		before := max(0, a.used-a.private)
		a.used += amount
		amount = max(0, a.used-a.private) - before
	}
}

func (a *account) borrowing() bool { return a.used > a.quota }

func (a *account) unusedPrivate() int64 { return max(0, a.private-a.used) }

func (a *account) available() int64 { return max(0, a.balance()) }

func (a *account) balance() int64 {
	if a.parent == nil {
		return a.quota - a.used
	}
	return min(a.ceiling-a.used, a.unusedPrivate()+a.parent.balance())
}

// capacity is what would be available if the whole tree were idle.
func (a *account) capacity() int64 {
	if a.parent == nil {
		return a.quota
	}
	return min(a.ceiling, a.private+a.parent.capacity())
}

// home returns the lowest node, from the account's own upwards, whose quota has room for an amount more, or else the root.
func (a *account) home(amount int64) *node {
	for ; a.parent != nil && a.used+amount > a.quota; a = a.parent {
		amount -= a.unusedPrivate()
	}
	return a.node
}

// reserved is used without what a cycle is trying out.
func (a *account) reserved() int64 {
	total := a.held
	for _, member := range a.members {
		total += max(0, member.reserved()-member.private)
	}
	return total
}
