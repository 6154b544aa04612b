package memory

import (
	"context"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory/internal/scheduler"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// prebuilt is a claim that MultiKueue has made on a worker, whether or not a resource has adopted it.
type prebuilt struct {
	load                 *scheduler.Workload
	demand               quota.Demand
	created              time.Time
	succeeded, outOfSync bool
}

// dispatch is MultiKueue's admission check on a manager's claim.
type dispatch struct {
	// worker is set while the check is ready, and admitted from then until the reservation ends.
	worker   *Worker
	admitted bool
	// noted, offered and retry are as in quota.Dispatch.
	noted   string
	offered []string
	retry   bool
	// reserved is as last seen, and yielded is set when it ends.
	reserved, yielded             bool
	reservedAt, stoppedAt, goneAt time.Time
	deleting, succeeded           bool
}

// showDispatch adds the admission check to the claim of a managed resource.
func (w *World) showDispatch(o *owner, claim *quota.Claim) {
	if w.multiKueue == nil || !o.last.policy.Managed {
		return
	}
	state := &o.dispatch
	if !claim.Reserved {
		*state = dispatch{yielded: state.yielded || state.reserved}
	}
	if claim.Reserved && !state.reserved {
		state.reservedAt = w.stamp()
	}
	if claim.Eviction != "" && claim.Eviction != quota.Recalled {
		state.worker = nil
	}
	if claim.Eviction != "" && claim.Reserved && state.stoppedAt.IsZero() || claim.Deleting && !state.deleting {
		state.stoppedAt = w.stamp()
	}
	state.reserved, state.deleting = claim.Reserved, claim.Deleting
	claim.Admitted, claim.Dispatch = state.admitted, quota.Dispatch{Checked: true, ReservedAt: state.reservedAt, StoppedAt: state.stoppedAt, GoneAt: state.goneAt, Succeeded: state.succeeded}
	claim.Dispatch.Noted, claim.Dispatch.Offered, claim.Dispatch.Retry = state.noted, state.offered, state.retry
	if state.worker != nil {
		claim.Dispatch.Worker = state.worker.Name
	}
}

// prebuiltOf returns a blank for a claim that is not MultiKueue's.
func (w *World) prebuiltOf(o *owner) *prebuilt {
	if c := w.prebuilt[o.slot.ref]; c != nil && c.load == o.workload {
		return c
	}
	return &prebuilt{}
}

func (c claims) Adopt(_ context.Context, resource ports.Resource) error {
	w := c.w
	return w.call(writing("Quota.Adopt", resource), func() error {
		o, found := w.ownerOf(resource), w.prebuilt[refOf(resource)]
		if o.slot != nil && o.exists() && found != nil && w.claimants[found.load] == nil {
			o.workload, o.demand, o.guarded, o.deleting, w.claimants[found.load] = found.load, found.demand, true, false, o
			for _, set := range o.last.policy.Demand.PodSets {
				if set.Gates {
					o.gated = set.Name
				}
			}
			w.claimChanged(o, ClaimUpdated, "adopted")
		}
		return nil
	})
}

func (c claims) Reject(_ context.Context, resource ports.Resource) error {
	return c.change("Quota.Reject", resource, func(o *owner, claim quota.Claim) {
		if claim.Reserved && !claim.Lost() {
			c.w.prebuiltOf(o).outOfSync = true
			c.w.scheduler.Finish(o.workload)
			c.w.claimChanged(o, ClaimFinished, "out of sync")
		}
	})
}

func (c claims) NoteWorker(_ context.Context, resource ports.Resource) error {
	return c.change("Quota.NoteWorker", resource, func(o *owner, claim quota.Claim) {
		if worker := claim.Dispatch.Worker; worker != "" && worker != claim.Dispatch.Noted {
			o.dispatch.noted = worker
			c.w.claimChanged(o, ClaimUpdated, "worker noted")
		}
		if claim.Dispatch.CopyGone() && claim.Dispatch.GoneAt.IsZero() {
			o.dispatch.goneAt = c.w.stamp()
			c.w.claimChanged(o, ClaimUpdated, "copy gone")
		}
	})
}

func (c claims) Recall(_ context.Context, resource ports.Resource) error {
	return c.change("Quota.Recall", resource, func(o *owner, claim quota.Claim) {
		if claim.Reserved && !claim.Lost() {
			c.w.scheduler.Evict(o.workload, quota.Recalled)
		}
	})
}

func (c claims) Discard(_ context.Context, resource ports.Resource) error {
	return c.change("Quota.Discard", resource, func(o *owner, _ quota.Claim) { c.w.deleteClaim(o) })
}
