package memory

import (
	"fmt"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory/internal/scheduler"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

func (o *owner) readClaim(freshness ports.Freshness) (claim quota.Claim) {
	if base := o.claim.read(freshness); base != nil {
		claim = *base
	}
	claim.Extensions = o.growth.read(freshness)
	return claim
}

// recorded drops from a demand what a Workload has no field for.
func recorded(demand quota.Demand) quota.Demand {
	demand.PodSets = slices.Clone(demand.PodSets)
	for i := range demand.PodSets {
		demand.PodSets[i].Elastic, demand.PodSets[i].ReadyAt = false, 0
		demand.PodSets[i].Gates, demand.PodSets[i].Base = false, 0
	}
	return demand
}

func (w *World) workloadSpec(o *owner, demand quota.Demand) (scheduler.Spec, error) {
	spec := scheduler.Spec{LocalQueue: demand.Queue, Priority: o.script.Priority, TimeLimit: demand.MaxRunTime, Gated: len(demand.Gates) > 0}
	if w.options.Queues == nil {
		return spec, fmt.Errorf("%w: no queueing system is installed", plan.ErrTransient)
	}
	if demand.PriorityClass != "" {
		var found bool
		if spec.Priority, found = w.options.Queues.PriorityClasses[demand.PriorityClass]; !found {
			return spec, fmt.Errorf("%w: WorkloadPriorityClass %s does not exist", plan.ErrTransient, demand.PriorityClass)
		}
	}
	spec.PodSets = make([]scheduler.PodSet, len(demand.PodSets))
	for i, set := range demand.PodSets {
		if set.Gates {
			o.gated = set.Name
		}
		spec.PodSets[i] = scheduler.PodSet{
			Name: set.Name, Count: int64(set.Count), MinCount: int64(set.MinCount), Requests: set.Footprint, Avoid: o.script.AvoidFlavors[set.Name],
		}
	}
	return spec, nil
}

func (w *World) createClaim(o *owner, demand quota.Demand, spec scheduler.Spec) error {
	if o.predecessorHas(func(other *owner) bool { return other.workload != nil }) {
		return fmt.Errorf("%w: the claim of an earlier resource of this name still exists", plan.ErrTransient)
	}
	key := o.slot.ref.Key
	if err := w.admits(key); err != nil {
		return err
	}
	o.workload = &scheduler.Workload{Namespace: key.Namespace, Name: key.Name, Spec: spec}
	o.demand, o.guarded, o.deleting, o.claimOrphaned = recorded(demand), true, false, false
	w.claimants[o.workload], w.undecided = o, append(w.undecided, o)
	w.scheduler.Submit(o.workload)
	w.claimChanged(o, ClaimRequested, demand.Queue)
	if !o.exists() {
		w.collect(o)
	}
	return nil
}

func (w *World) deleteClaim(o *owner) {
	switch {
	case o.workload == nil || o.deleting:
	case o.guarded:
		o.deleting = true
		w.claimChanged(o, ClaimDeleting, "")
	default:
		w.removeClaim(o)
	}
}

func (w *World) removeClaim(o *owner) {
	w.scheduler.Finish(o.workload)
	if w.prebuiltOf(o).load != nil {
		delete(w.prebuilt, o.slot.ref)
	}
	delete(w.claimants, o.workload)
	o.workload, o.demand = nil, quota.Demand{}
	o.claim.send(w, o.slot, nil, false)
	w.note(o, OfClaim, ClaimRemoved, "")
}

func (w *World) claimChanged(o *owner, verb, detail string) {
	load, claim := o.workload, o.claim.live
	if claim == nil || !o.slot.undisturbed { // Otherwise no cache holds the version before.
		claim = new(quota.Claim)
	}
	*claim = quota.Claim{
		Exists: true, Demand: o.demand, Unguarded: !o.guarded, Reserved: load.Grants != nil, Admitted: load.Grants != nil, PodsReady: load.PodsReady,
		Interim: o.interim(), Gated: load.Gated && load.Grants == nil,
		Eviction: load.Eviction, Deactivated: load.Inactive, Finished: load.Finished, Deleting: o.deleting,
		Priority: load.Priority,
	}
	if claim.Reserved {
		claim.Granted = make(map[string]int32, len(load.Grants))
		for i, grant := range load.Grants {
			if claim.Granted[grant.PodSet] = int32(grant.Count); o.gated == grant.PodSet {
				claim.Name, claim.Slots = o.claimName(), map[string]quota.Slot{grant.PodSet: slotOf(load.PodSets[i], grant)}
			}
		}
	} else if load.RequeueAt.After(w.Now()) {
		claim.Parked, claim.RequeueAt = true, load.RequeueAt
	} else {
		claim.Parked = load.Inactive && load.Eviction != ""
	}
	w.showDispatch(o, claim)
	switch {
	case claim.OwesYield() && load.PreemptedBy != "":
		claim.Message = "Preempted to accommodate " + load.PreemptedBy
	case claim.OwesYield():
		claim.Message = load.Eviction
	case verb != ClaimRequested:
		claim.Message, claim.Obstacle = load.Why(), load.Obstacle()
	}
	o.claim.send(w, o.slot, claim, verb == ClaimRequested || verb == ClaimReady || verb == ClaimWaiting && o.slot.undisturbed)
	if detail == "" {
		detail = claim.Message
	}
	w.note(o, OfClaim, verb, detail)
}

// schedule lets the queue decide, and reports whether it had anything to look at.
func (w *World) schedule() bool {
	if !w.scheduler.Schedule() && len(w.undecided) == 0 {
		return false
	}
	for _, o := range w.undecided {
		if o.workload != nil && o.workload.Why() != o.claim.live.Message && o.workload.Grants == nil {
			w.claimChanged(o, ClaimWaiting, "")
		}
	}
	w.undecided = w.undecided[:0]
	return true
}

// queueHost connects the scheduler to the World.
type queueHost struct{ w *World }

func (h queueHost) Now() time.Time                           { return h.w.Now() }
func (h queueHost) After(delay time.Duration, action func()) { h.w.After(delay, action) }

func (h queueHost) Changed(load *scheduler.Workload) {
	o := h.w.claimants[load]
	switch {
	case o == nil: // A prebuilt claim that no resource has adopted.
	case h.w.extensionDecided(o, load):
	case load.Grants == nil:
		h.w.claimChanged(o, ClaimWaiting, "")
	case load.Eviction == "":
		h.w.claimChanged(o, ClaimAdmitted, load.ClusterQueue())
	case o.claim.live.Eviction == "":
		h.w.claimChanged(o, ClaimEvicted, "")
	default:
		h.w.claimChanged(o, ClaimUpdated, "")
	}
}
