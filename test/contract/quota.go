package contract

import (
	"errors"

	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// whole describes a job that takes all of the queue.
func whole(name string) Spec { return Spec{Name: name, Workers: QueueCPUs - 1, Queue: Queue} }

var quotaChecks = []check{
	{"a claim that fits is admitted with its flavor", func(x *trial) {
		r := x.admitted(whole("job"))
		x.write(func() error { return x.Quota.Request(x.t.Context(), r.Resource, r.spec.Demand) })
		claim := x.claim(r, ports.Live)
		x.True(claim.Usable() && claim.Matches(r.spec.Demand))
		x.Equal(map[string]int32{quota.Driver: 1, quota.Executor: QueueCPUs - 1}, claim.Granted)
		placement, err := x.Quota.Placement(x.t.Context(), r.Resource, r.spec.Demand)
		x.NoError(err)
		executors, _ := placement.For(quota.Executor)
		x.EqualValues(QueueCPUs-1, executors.Count)
		x.Equal(Pool, executors.NodeSelector[PoolLabel])
	}},
	{"without a claim every call but Placement succeeds", func(x *trial) {
		r, ctx := x.create(whole("job")), x.t.Context()
		x.NoError(errors.Join(x.Quota.ReportPodsReady(ctx, r.Resource), x.Quota.Yield(ctx, r.Resource),
			x.Quota.Finish(ctx, r.Resource, true), x.Quota.Release(ctx, r.Resource)))
		x.Zero(x.claim(r, ports.Live))
		x.cannotPlace(r)
	}},
	{"a claim waits, says why, and is admitted on a release", func(x *trial) {
		first, second := x.admitted(whole("first")), x.waiting(whole("second"))
		x.cannotPlace(second)
		x.write(func() error { return x.Quota.Release(x.t.Context(), first.Resource) })
		x.False(x.claim(first, ports.Live).Exists)
		x.awaitClaim(second, "is admitted", quota.Claim.Usable)
	}},
	{"finishing frees the quota and keeps the record", func(x *trial) {
		first, second := x.admitted(whole("first")), x.waiting(whole("second"))
		x.write(func() error { return x.Quota.Finish(x.t.Context(), first.Resource, true) })
		x.True(x.claim(first, ports.Live).Spent())
		x.awaitClaim(second, "is admitted", quota.Claim.Usable)
	}},
	{"a preempted claim keeps its quota until it yields, and then its place", func(x *trial) {
		victim := x.admitted(whole("victim"))
		x.write(func() error { return x.Quota.ReportPodsReady(x.t.Context(), victim.Resource) })
		x.write(func() error { return x.Quota.Yield(x.t.Context(), victim.Resource) })
		x.awaitClaim(victim, "is usable with ready pods", func(c quota.Claim) bool { return c.Usable() && c.PodsReady })
		spec := whole("urgent")
		spec.PriorityClass = Urgent
		urgent := x.waiting(spec)
		x.Equal("Preempted", x.awaitClaim(victim, "is evicted", quota.Claim.OwesYield).Eviction)
		x.cannotPlace(victim)
		x.False(x.claim(urgent, ports.Live).Reserved)

		x.write(func() error { return x.Quota.Yield(x.t.Context(), victim.Resource) })
		x.awaitClaim(urgent, "is admitted", quota.Claim.Usable)
		yielded := x.claim(victim, ports.Live)
		x.True(yielded.Exists)
		x.False(yielded.Reserved || yielded.PodsReady || yielded.Parked)
		x.write(func() error { return x.Quota.Release(x.t.Context(), urgent.Resource) })
		x.awaitClaim(victim, "is admitted again", quota.Claim.Usable)
	}},
	{"deactivation frees the quota at once, and lasts until it is undone", func(x *trial) {
		first, second := x.admitted(whole("first")), x.waiting(whole("second"))
		x.SetActive(first.Resource, false)
		x.awaitClaim(first, "is evicted", func(c quota.Claim) bool { return c.Deactivated && c.OwesYield() })
		x.awaitClaim(second, "is admitted", quota.Claim.Usable)
		x.write(func() error { return x.Quota.Yield(x.t.Context(), first.Resource) })
		x.write(func() error { return x.Quota.Release(x.t.Context(), second.Resource) })
		x.write(func() error { return x.Quota.Request(x.t.Context(), first.Resource, first.spec.Demand) })
		parked := x.claim(first, ports.Live)
		x.True(parked.Deactivated && parked.Parked && !parked.Reserved)
		x.SetActive(first.Resource, true)
		x.awaitClaim(first, "is admitted again", quota.Claim.Usable)
	}},
	{"a deleted claim keeps its quota until it is released", func(x *trial) {
		first := x.admitted(whole("first"))
		x.DeleteClaim(first.Resource)
		x.awaitClaim(first, "is being deleted", func(c quota.Claim) bool { return c.Deleting && c.Reserved })
		x.cannotPlace(first)
		second := x.waiting(whole("second"))
		x.write(func() error { return x.Quota.Release(x.t.Context(), first.Resource) })
		x.False(x.claim(first, ports.Live).Exists)
		x.awaitClaim(second, "is admitted", quota.Claim.Usable)
	}},
	{"a partial admission grants what fits", func(x *trial) {
		r := x.admitted(Spec{Name: "job", Workers: 10, Partial: true, Queue: Queue})
		x.EqualValues(QueueCPUs-1, x.claim(r, ports.Live).Granted[quota.Executor])
	}},
	{"a queue that does not exist is named in the wait", func(x *trial) {
		r := x.waiting(Spec{Name: "job", Workers: 1, Queue: "nowhere"})
		x.Contains(x.claim(r, ports.Live).Message, "nowhere")
	}},
	{"a priority class that does not exist may still come", func(x *trial) {
		r := x.create(Spec{Name: "job", Workers: 1, Queue: Queue, PriorityClass: "unheard-of"})
		err := x.Quota.Request(x.t.Context(), r.Resource, r.spec.Demand)
		x.ErrorContains(err, "unheard-of")
		x.NotErrorIs(err, plan.ErrRejected)
	}},
}

// write repeats a call while it conflicts with the queue's own writes, as the loop does.
func (x *trial) write(call func() error) {
	var err error
	x.Await("a write meets no conflict", func() bool {
		err = call()
		return !errors.Is(err, plan.ErrConflict)
	})
	x.NoError(err)
}

func (x *trial) requested(spec Spec) stored {
	r := x.create(spec)
	x.write(func() error { return x.Quota.Request(x.t.Context(), r.Resource, r.spec.Demand) })
	return r
}

func (x *trial) admitted(spec Spec) stored {
	r := x.requested(spec)
	x.awaitClaim(r, "is admitted", quota.Claim.Usable)
	return r
}

func (x *trial) waiting(spec Spec) stored {
	r := x.requested(spec)
	x.awaitClaim(r, "waits with a reason", func(c quota.Claim) bool { return c.Exists && !c.Reserved && c.Message != "" })
	return r
}

func (x *trial) claim(r stored, freshness ports.Freshness) quota.Claim {
	claim, err := x.Quota.Claim(x.t.Context(), r.Resource, freshness)
	x.NoError(err)
	return claim
}

func (x *trial) awaitClaim(r stored, what string, done func(quota.Claim) bool) (claim quota.Claim) {
	x.Await("the claim of "+r.Key.Name+" "+what, func() bool {
		claim = x.claim(r, ports.Cached)
		return done(claim)
	})
	return claim
}

func (x *trial) cannotPlace(r stored) {
	_, err := x.Quota.Placement(x.t.Context(), r.Resource, r.spec.Demand)
	x.ErrorIs(err, plan.ErrConflict)
}
