package memory

import (
	"slices"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// Snapshot is the true state of one resource and of what it owns. Do not write to its slices and maps.
type Snapshot struct {
	// Resource and Spec are the last stored ones, also when Exists is false.
	Resource ports.Resource
	Spec     plan.Spec
	Exists   bool
	// Orphaned is set if it has pods, parts or a claim that have no owner.
	Orphaned bool
	Pods     []lifecycle.Pod
	Parts    []ports.Part
	Claim    quota.Claim
	// HoldsQuota is set while the queue counts the claim as usage.
	HoldsQuota bool
	// Slots has, by the name of each claim and extension, how many gated pods the queue counts as usage.
	Slots map[string]int32
	// Prepared is set while a launch has left objects that no driver has taken over.
	Prepared bool
	// Companions are those of an application's drivers that exist.
	Companions []lifecycle.Companion
	// Launches counts the drivers ever created.
	Launches int
	// Runs says what each driver really did.
	Runs []*DriverRun
	// These are as in an application's policy.
	EndRecorded, FailureRecorded, Killed bool
}

// Inspect returns the latest resource of a name, or the zero value if there never was one.
func (w *World) Inspect(ref Ref) Snapshot {
	if s := w.slotOf(ref); s != nil {
		return s.owners[len(s.owners)-1].snapshot()
	}
	return Snapshot{}
}

// Namesakes returns every resource that has had a name, oldest first.
func (w *World) Namesakes(ref Ref) []Snapshot {
	var all []Snapshot
	for _, o := range w.ownersOf(ref) {
		all = append(all, o.snapshot())
	}
	return all
}

// Snapshots returns every resource that exists or has left something behind, in order of first creation.
func (w *World) Snapshots() []Snapshot {
	var all []Snapshot
	for _, s := range w.ordered {
		for _, o := range s.owners {
			if o.exists() || o.leftSomething() {
				all = append(all, o.snapshot())
			}
		}
	}
	return all
}

func (o *owner) snapshot() Snapshot {
	pods := o.objects.live.Pods
	if o.slot.undisturbed {
		pods = o.copyPods()
	}
	return Snapshot{
		Resource: o.last.resource, Spec: o.last.policy.Spec, Exists: o.exists(), Pods: pods,
		Parts: slices.Clone(o.parts), Claim: o.readClaim(ports.Live), HoldsQuota: o.workload != nil && o.workload.Counted(), Launches: o.launches,
		Slots: o.countedSlots(), Prepared: o.prepared && o.exists(), Runs: o.runs, Orphaned: o.orphaned(),
		Companions: o.companions, EndRecorded: o.last.policy.EndRecorded, FailureRecorded: o.last.policy.FailureRecorded, Killed: o.last.policy.Killed,
	}
}

func (o *owner) countedSlots() map[string]int32 {
	if o.gated == "" {
		return nil
	}
	counted := map[string]int32{}
	if o.workload != nil && o.workload.Counted() {
		counted[o.claimName()] = o.claim.live.Granted[o.gated]
	}
	for _, e := range o.extensions {
		if e.workload.Counted() {
			counted[o.extensionName(e.number)] = int32(e.workload.Grants[0].Count)
		}
	}
	return counted
}

// Usage is how much of one resource of one flavor a ClusterQueue uses.
type Usage struct {
	ClusterQueue, Flavor, Resource string
	Nominal, Used                  int64
}

// Usage lists every quota, always in the same order.
func (w *World) Usage() []Usage { return w.AppendUsage(nil) }

// AppendUsage is Usage for a caller that asks often.
func (w *World) AppendUsage(all []Usage) []Usage {
	for usage := range w.scheduler.Usage {
		all = append(all, Usage(usage))
	}
	return all
}

// Writes counts the port calls so far that ask for a change, whatever came of them. Events are not counted.
func (w *World) Writes() int { return w.writes }
