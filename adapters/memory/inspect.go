package memory

import (
	"fmt"
	"slices"
	"strings"
	"time"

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
	Pods     []lifecycle.Pod
	Parts    []ports.Part
	Claim    quota.Claim
	// HoldsQuota is set while the queue counts the claim as usage.
	HoldsQuota bool
	// Launches counts the drivers ever created.
	Launches int
}

// Inspect returns the latest resource of a name, or the zero value if there never was one.
func (w *World) Inspect(ref Ref) Snapshot {
	if s := w.slotOf(ref); s != nil {
		return s.owners[len(s.owners)-1].snapshot()
	}
	return Snapshot{}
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
	return Snapshot{
		Resource: o.last.resource, Spec: o.last.policy.Spec, Exists: o.exists(), Pods: o.objects.live.Pods,
		Parts: slices.Clone(o.parts), Claim: o.readClaim(ports.Live), HoldsQuota: o.workload != nil && o.workload.Counted(), Launches: o.launches,
	}
}

// Forget drops every trace of a name, so that a long run need not hold all that has ended. It does nothing, and
// returns false, while anything is left that a resource of that name owned.
func (w *World) Forget(ref Ref) bool {
	s := w.slotOf(ref)
	if s == nil || slices.ContainsFunc(s.owners, (*owner).leftSomething) {
		return false
	}
	delete(w.slots, ref)
	w.recent, s.owners = nil, nil
	s.stored = feed[*record]{sent: s.stored.sent, seen: s.stored.sent}
	return true
}

// Usage is how much of one resource of one flavor a ClusterQueue uses.
type Usage struct {
	ClusterQueue, Flavor, Resource string
	Nominal, Used                  int64
}

// Usage lists every quota, always in the same order.
func (w *World) Usage() []Usage {
	all := make([]Usage, 0, w.scheduler.Quotas())
	for usage := range w.scheduler.Usage {
		all = append(all, Usage(usage))
	}
	return all
}

// Writes counts the port calls so far that ask for a change, whatever came of them. Events are not counted.
func (w *World) Writes() int { return w.writes }

// Subject is the kind of thing that a Change is about.
type Subject string

// The subjects of a change.
const (
	// OfResource has the verbs created, edited, deleting, removed, and finalizer added or dropped.
	OfResource Subject = "resource"
	// OfStatus has a newly stored state as its verb, or "saved" if there is none.
	OfStatus Subject = "status"
	// OfPods has the verbs created, running, terminating, ended, lost and gone.
	OfPods Subject = "pods"
	// OfPart has the verbs applied and deleted.
	OfPart Subject = "objects"
	// OfClaim has the verbs below.
	OfClaim Subject = "claim"
	// OfEvent has the event's reason as its verb.
	OfEvent Subject = "event"
	// OfOperator has the verbs crashed, restarted and fault.
	OfOperator Subject = "operator"
)

// The verbs of a change to a claim.
const (
	ClaimRequested = "requested"
	ClaimUpdated   = "updated"
	ClaimWaiting   = "waiting"
	ClaimAdmitted  = "admitted"
	ClaimReady     = "pods ready"
	ClaimEvicted   = "evicted"
	ClaimYielded   = "yielded"
	ClaimFinished  = "finished"
	ClaimDeleting  = "deleting"
	ClaimRemoved   = "removed"
)

// Change is one thing that happened. Verb and Detail are for people, but for the verbs that have constants.
type Change struct {
	// At is the time since the start.
	At time.Duration
	// Ref and UID are empty for a change that concerns no one resource.
	Ref          Ref
	UID          string
	Subject      Subject
	Verb, Detail string
}

// String gives the change as a line of a transcript.
func (c Change) String() string {
	line := fmt.Sprintf("%9s %-12s %s %s", c.At, c.Ref.Key.Name, c.Subject, c.Verb)
	if c.Detail != "" {
		line += ": " + strings.ReplaceAll(c.Detail, "\n", " ")
	}
	return line
}

// Transcript returns all changes so far, if Options.Transcript is set.
func (w *World) Transcript() []Change { return slices.Clip(w.transcript) }

// Publish records an event as a change.
func (w *World) Publish(resource ports.Resource, event plan.Event) {
	if !w.operator.down {
		w.emit(Change{Ref: Ref{resource.Kind, resource.Key}, UID: resource.UID, Subject: OfEvent, Verb: event.Reason, Detail: event.Message})
	}
}

func (w *World) note(o *owner, subject Subject, verb, detail string) {
	w.emit(Change{Ref: o.slot.ref, UID: o.uid, Subject: subject, Verb: verb, Detail: detail})
}

func (w *World) emit(change Change) {
	change.At = w.Elapsed()
	if w.options.Transcript {
		w.transcript = append(w.transcript, change)
	}
	if w.options.Observer != nil {
		w.options.Observer(change)
	}
}
