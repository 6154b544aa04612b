package memory

import (
	"slices"
	"strconv"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory/internal/scheduler"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/explain"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// A slot is a name. Resources come and go under it, and what an earlier one owned may outlast it.
type slot struct {
	ref    Ref
	stored feed[*record]
	// owners holds the resources of this name that exist or have left something, oldest first.
	owners []*owner
	work   workItem
	// undisturbed follows the script of the latest owner.
	undisturbed bool
	// schedule is woken with the name of one of its runs, and due is that run's time.
	schedule *slot
	due      time.Time
}

// A record is one version of a resource. It is never written to once stored, unless its slot is undisturbed.
type record struct {
	owner    *owner
	resource ports.Resource
	// A cluster uses only the policy's Spec.
	policy *application.Policy
}

// An owner is one resource, from its creation until all that it owned is gone.
type owner struct {
	slot   *slot
	uid    string
	script Script
	last   *record

	pods []*pod
	// objects shows pods to the operator, and for a cluster also its StatefulSets.
	objects  feed[objects]
	launches int
	// prepared is set while a launch has made objects that no driver has taken over.
	prepared bool
	// companions are those of its drivers that exist.
	companions []lifecycle.Companion
	// runs holds what became of each of its drivers.
	runs []*DriverRun
	// played counts the runs of the script that are used up.
	played int
	sets   statefulSets
	parts  []ports.Part
	// partsOrphaned and claimOrphaned are set once those have lost their owner reference.
	partsOrphaned, claimOrphaned bool

	workload *scheduler.Workload
	demand   quota.Demand
	// gated names the pod set of the demand that has gates.
	gated      string
	guarded    bool
	deleting   bool
	claim      feed[*quota.Claim]
	extensions []*extension
	growth     feed[[]quota.Extension]

	dispatch dispatch
	warnings []explain.Event
	// sightings is in the operator's memory.
	sightings lifecycle.Sightings
}

type objects struct {
	cluster.Objects
	// shape is what the cluster's objects were last made from, or nil if any is missing.
	shape *shape
}

// A feed is a true value, and the possibly older one in the operator's cache.
type feed[T any] struct {
	live, cached T
	// sent and seen number the changes; due is when the last one arrives.
	sent, seen int64
	due        time.Duration
}

func (f *feed[T]) read(freshness ports.Freshness) T {
	if freshness == ports.Live {
		return f.live
	}
	return f.cached
}

// send makes a change, and wakes the slot once the cache has it. The operator needs no reconcile for a write of
// its own that it sees at once.
func (f *feed[T]) send(w *World, s *slot, value T, own bool) {
	f.live = value
	f.sent++
	if w.options.CacheLag != nil {
		f.due = max(f.due, w.Elapsed()+w.options.CacheLag())
	}
	if f.due <= w.Elapsed() {
		if f.relist(); !own {
			w.wake(s)
		}
		return
	}
	f.deliverLater(w, s, value, f.sent)
}

func (f *feed[T]) deliverLater(w *World, s *slot, value T, number int64) {
	w.After(f.due-w.Elapsed(), func() {
		if number > f.seen {
			f.cached, f.seen = value, number
			w.wake(s)
		}
	})
}

func (f *feed[T]) relist() { f.cached, f.seen, f.due = f.live, f.sent, 0 }

func (w *World) nextID() string {
	w.serial++
	return strconv.FormatInt(w.serial, 10)
}

// slotOf returns nil for an unknown name. A reconcile asks for the same one many times, so the last is kept at hand.
func (w *World) slotOf(ref Ref) *slot {
	if w.recent == nil || w.recent.ref != ref {
		w.recent = w.slots[ref]
	}
	return w.recent
}

// current returns the resource that has this name now, or nil.
func (w *World) current(ref Ref) *record {
	if s := w.slotOf(ref); s != nil {
		return s.stored.live
	}
	return nil
}

// ownerOf returns a blank owner for a resource that has left nothing.
func (w *World) ownerOf(resource ports.Resource) *owner {
	return w.ownerWith(Ref{resource.Kind, resource.Key}, resource.UID)
}

// ownerWith is ownerOf for a request that may land late. Were that to hold on to the whole resource, each call would copy it to the heap.
func (w *World) ownerWith(ref Ref, uid string) *owner {
	if s := w.slotOf(ref); s != nil {
		for _, o := range s.owners {
			if o.uid == uid {
				return o
			}
		}
	}
	return &owner{}
}

// ownersOf returns all who have had a name.
func (w *World) ownersOf(ref Ref) []*owner {
	if s := w.slotOf(ref); s != nil {
		return s.owners
	}
	return nil
}

func refOf(resource ports.Resource) Ref { return Ref{resource.Kind, resource.Key} }

func (o *owner) exists() bool { return o.slot.stored.live == o.last }

func (o *owner) leftSomething() bool {
	return len(o.pods) > 0 || len(o.parts) > 0 || o.holdsClaims()
}

// predecessorHas reports whether another resource of the same name still has something.
func (o *owner) predecessorHas(has func(*owner) bool) bool {
	return slices.ContainsFunc(o.slot.owners, func(other *owner) bool { return other != o && has(other) })
}

func (o *owner) holdsClaims() bool { return o.workload != nil || len(o.extensions) > 0 }
