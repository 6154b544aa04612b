package memory

import (
	"github.com/firesteel-operator/firesteel/adapters/memory/internal/scheduler"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/ports"
)

// This file holds what users and the queue do. Each action reports whether it found its target.

// CreateApplication stores a new application, unless the name is taken. The World keeps the policy's
// Generation, Deleting and Finalizer itself. Its Demand gives the pods, also when it names no queue.
func (w *World) CreateApplication(key ports.Key, policy application.Policy, script Script) bool {
	return w.create(Ref{lifecycle.Application, key}, &policy, script)
}

// CreateCluster stores a new cluster, unless the name is taken.
func (w *World) CreateCluster(key ports.Key, policy cluster.Policy, script Script) bool {
	return w.create(Ref{lifecycle.Cluster, key}, &application.Policy{Spec: policy.Spec}, script)
}

func (w *World) create(ref Ref, policy *application.Policy, script Script) bool {
	if w.current(ref) != nil || w.closing[ref.Key.Namespace] {
		return false
	}
	o := w.newOwner(ref, script)
	policy.Generation, policy.Deleting, policy.Orphaning, policy.Finalizer = 1, false, false, o.slot.undisturbed
	policy.CreatedAt = w.stamp()
	w.write(o, policy, lifecycle.Status{}, false)
	w.note(o, OfResource, "created", "")
	return true
}

func (w *World) newOwner(ref Ref, script Script) *owner {
	s := w.slotOf(ref)
	if s == nil {
		s = &slot{ref: ref}
		w.slots[ref], w.ordered = s, append(w.ordered, s)
	}
	o := &owner{slot: s, uid: "uid-" + w.nextID(), script: script}
	s.owners, s.undisturbed = append(s.owners, o), script.Undisturbed && ref.Kind == lifecycle.Application
	return o
}

// EditApplication changes an application's spec. Edit must replace slices and maps, not write to them,
// and should change the Digest if it changes the pods.
func (w *World) EditApplication(key ports.Key, edit func(*application.Policy)) bool {
	return w.edit(Ref{lifecycle.Application, key}, "", edit)
}

// EditCluster changes a cluster's spec, as EditApplication does.
func (w *World) EditCluster(key ports.Key, edit func(*cluster.Policy)) bool {
	return w.edit(Ref{lifecycle.Cluster, key}, "", func(stored *application.Policy) {
		policy := cluster.Policy{Spec: stored.Spec}
		edit(&policy)
		stored.Spec = policy.Spec
	})
}

// Suspend sets spec.suspend.
func (w *World) Suspend(ref Ref) bool {
	return w.edit(ref, "suspend", func(p *application.Policy) { p.Suspend = true })
}

// Resume clears spec.suspend.
func (w *World) Resume(ref Ref) bool {
	return w.edit(ref, "resume", func(p *application.Policy) { p.Suspend = false })
}

// Kill stops an application for good.
func (w *World) Kill(ref Ref) bool {
	return w.act(ref, func(o *owner) {
		policy := *o.last.policy
		policy.Killed = true
		w.write(o, &policy, o.last.resource.Status, false)
		w.note(o, OfResource, "edited", "kill")
	})
}

func (w *World) edit(ref Ref, detail string, edit func(*application.Policy)) bool {
	return w.act(ref, func(o *owner) {
		old, policy := o.last.policy, *o.last.policy
		edit(&policy)
		policy.Generation, policy.Deleting, policy.Finalizer = old.Generation+1, old.Deleting, old.Finalizer
		w.write(o, &policy, o.last.resource.Status, false)
		w.note(o, OfResource, "edited", detail)
	})
}

// Touch gives a resource a new version and leaves its spec alone, as a new label does.
func (w *World) Touch(ref Ref) bool {
	return w.act(ref, func(o *owner) {
		w.write(o, o.last.policy, o.last.resource.Status, false)
		w.note(o, OfResource, "edited", "metadata")
	})
}

// SetStatus stores a status, as another operator might have left it.
func (w *World) SetStatus(ref Ref, status lifecycle.Status) bool {
	return w.act(ref, func(o *owner) { w.saveStatus(o, &record{}, &status, false) })
}

// Delete deletes a resource. It stays until its finalizer is dropped.
func (w *World) Delete(ref Ref) bool {
	return w.act(ref, func(o *owner) {
		switch policy := *o.last.policy; {
		case !policy.Finalizer && !policy.Orphaning:
			w.remove(o)
		case !policy.Deleting:
			policy.Deleting = true
			policy.Generation++
			w.write(o, &policy, o.last.resource.Status, false)
			w.note(o, OfResource, "deleting", "")
		}
	})
}

// DeletePart deletes a part of a cluster behind the operator's back.
func (w *World) DeletePart(ref Ref, part ports.Part) bool {
	r := w.current(ref)
	return r != nil && w.deletePart(r.owner, part)
}

// Evict makes the queue evict an admitted claim, for a reason such as "Preempted".
func (w *World) Evict(ref Ref, reason string) bool {
	return w.actOnClaim(ref, func(o *owner) { w.scheduler.Evict(o.workload, reason) })
}

// Deactivate switches a claim off. As in Kueue, its quota is free at once, while its pods may still run.
func (w *World) Deactivate(ref Ref) bool {
	return w.actOnClaim(ref, func(o *owner) { w.scheduler.Deactivate(o.workload, scheduler.Deactivated) })
}

// Activate switches a claim on again.
func (w *World) Activate(ref Ref) bool {
	return w.actOnClaim(ref, func(o *owner) { w.scheduler.Activate(o.workload) })
}

// DeleteClaim deletes a claim. A guarded one stays, and keeps its quota, until the operator releases it.
func (w *World) DeleteClaim(ref Ref) bool { return w.actOnClaim(ref, w.deleteClaim) }

func (w *World) act(ref Ref, action func(*owner)) bool {
	r := w.current(ref)
	if r != nil {
		action(r.owner)
	}
	return r != nil
}

func (w *World) actOnClaim(ref Ref, action func(*owner)) bool {
	r := w.current(ref)
	return r != nil && r.owner.workload != nil && w.act(ref, action)
}
