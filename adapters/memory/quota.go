package memory

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory/internal/scheduler"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// Quota returns the port to the queue.
func (w *World) Quota() ports.Quota { return claims{w} }

type claims struct{ w *World }

func (c claims) Claim(_ context.Context, resource ports.Resource, freshness ports.Freshness) (quota.Claim, error) {
	var claim quota.Claim
	if err := c.w.read(reading("Quota.Claim", resource, freshness), func() error {
		if o := c.w.ownerOf(resource); !o.claimOrphaned {
			claim = o.readClaim(freshness)
		}
		return nil
	}); err != nil {
		// A cache that recovers announces each claim, and nothing else has an ended resource looked at again.
		if s := c.w.slotOf(refOf(resource)); s != nil && freshness == ports.Cached && resource.Status.Ended(resource.Kind) {
			c.w.After(time.Minute, func() { c.w.wake(s) })
		}
		return quota.Claim{}, err
	}
	return claim, nil
}

func (c claims) Request(_ context.Context, resource ports.Resource, demand quota.Demand) error {
	w, call, uid := c.w, writing("Quota.Request", resource), resource.UID
	return w.call(call, func() error {
		o := w.ownerWith(call.Ref, uid)
		if o.slot == nil || o.claimOrphaned && o.workload != nil {
			return errChanged
		}
		asked, demand := demand, w.resolved(o, demand)
		if o.workload != nil && o.workload.Grants != nil {
			reserved := o.demand
			reserved.Gates = demand.Gates
			// Kueue lets a reservation change its priority class, but neither gain nor lose one.
			if reserved.PriorityClass != "" && demand.PriorityClass != "" {
				reserved.PriorityClass = demand.PriorityClass
			}
			demand = reserved
		}
		spec, err := w.workloadSpec(o, demand)
		switch {
		case err != nil:
			return err
		case o.workload == nil:
			return w.createClaim(o, demand, spec)
		case !o.readClaim(ports.Live).Matches(asked) && !o.readClaim(ports.Live).Matches(demand) && !o.workload.Finished:
			o.demand, o.guarded = recorded(demand), true
			w.scheduler.Update(o.workload, spec)
			w.claimChanged(o, ClaimUpdated, "")
		}
		return nil
	})
}

func (c claims) Placement(_ context.Context, resource ports.Resource, demand quota.Demand) (quota.Placement, error) {
	var placement quota.Placement
	if err := c.w.read(reading("Quota.Placement", resource, ports.Live), func() (err error) {
		o := c.w.ownerOf(resource)
		if claim := o.readClaim(ports.Live); !claim.Usable() || claim.Outdated(demand) {
			return fmt.Errorf("%w: the claim no longer reserves these pods", plan.ErrConflict)
		}
		placement, err = c.w.place(o.workload.Grants)
		return err
	}); err != nil {
		return nil, err
	}
	return placement, nil
}

func (w *World) place(grants []scheduler.Grant) (quota.Placement, error) {
	placement := make(quota.Placement, len(grants))
	for i, grant := range grants {
		set := quota.PodSetPlacement{Name: grant.PodSet, Count: int32(grant.Count)}
		for _, flavor := range w.options.Queues.Flavors {
			if len(flavor.NodeLabels) == 0 || !slices.Contains(grant.Flavors, flavor.Name) {
				continue
			}
			merged := maps.Clone(flavor.NodeLabels)
			for key, value := range set.NodeSelector {
				if other, found := merged[key]; found && other != value {
					return nil, fmt.Errorf("%w: the flavors of pod set %s disagree on a node label", plan.ErrRejected, grant.PodSet)
				}
				merged[key] = value
			}
			set.NodeSelector = merged
		}
		placement[i] = set
	}
	return placement, nil
}

// change runs effect on the resource's claim, if it has one.
func (c claims) change(method string, resource ports.Resource, effect func(*owner, quota.Claim)) error {
	call, uid := writing(method, resource), resource.UID
	return c.w.call(call, func() error {
		if o := c.w.ownerWith(call.Ref, uid); o.workload != nil && !o.claimOrphaned {
			effect(o, o.readClaim(ports.Live))
		}
		return nil
	})
}

func (c claims) ReportPodsReady(_ context.Context, resource ports.Resource) error {
	return c.change("Quota.ReportPodsReady", resource, func(o *owner, claim quota.Claim) {
		if claim.Usable() && !claim.PodsReady {
			o.workload.PodsReady = true
			c.w.claimChanged(o, ClaimReady, "")
		}
	})
}

func (c claims) Yield(_ context.Context, resource ports.Resource) error {
	return c.change("Quota.Yield", resource, func(o *owner, claim quota.Claim) {
		if claim.OwesYield() {
			c.w.scheduler.Release(o.workload)
			c.w.claimChanged(o, ClaimYielded, "")
		}
	})
}

func (c claims) Finish(_ context.Context, resource ports.Resource, succeeded bool) error {
	return c.change("Quota.Finish", resource, func(o *owner, claim quota.Claim) {
		if o.deleting {
			c.w.removeClaim(o)
		} else if !claim.Finished {
			o.guarded, c.w.prebuiltOf(o).succeeded = false, succeeded
			c.w.scheduler.Finish(o.workload)
			c.w.claimChanged(o, ClaimFinished, "")
		}
	})
}

func (c claims) Release(_ context.Context, resource ports.Resource) error {
	return c.change("Quota.Release", resource, func(o *owner, _ quota.Claim) {
		// Its first request only drops the guard.
		if c.w.landing && !o.deleting {
			o.guarded = false
			c.w.claimChanged(o, ClaimUpdated, "unguarded")
			return
		}
		c.w.removeClaim(o)
	})
}
