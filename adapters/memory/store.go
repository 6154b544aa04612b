package memory

import (
	"context"
	"fmt"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// ApplicationStore returns the port to the stored applications.
func (w *World) ApplicationStore() ports.ApplicationStore { return applicationStore{store{w}} }

// ClusterStore returns the port to the stored clusters.
func (w *World) ClusterStore() ports.ClusterStore { return clusterStore{store{w}} }

var errChanged = fmt.Errorf("%w: the resource has changed or gone", plan.ErrConflict)

type (
	store            struct{ w *World }
	applicationStore struct{ store }
	clusterStore     struct{ store }
)

func (s applicationStore) Get(_ context.Context, key ports.Key) (ports.Resource, application.Policy, bool, error) {
	r, err := s.get(Ref{lifecycle.Application, key})
	return r.asApplication(err)
}

func (s applicationStore) Dormant(key ports.Key) (ports.DormantApplication, bool) {
	found := s.w.slotOf(Ref{lifecycle.Application, key})
	if found == nil || found.stored.cached == nil || !found.stored.cached.resource.Status.Ended(lifecycle.Application) {
		return ports.DormantApplication{}, false
	}
	r := found.stored.cached
	dormancy, dormant := application.Dormant(*r.policy, r.resource.Status)
	return ports.DormantApplication{
		Dormancy: dormancy, CreatedAt: r.policy.CreatedAt, Resource: r.resource,
	}, dormant
}

func (r *record) asApplication(err error) (ports.Resource, application.Policy, bool, error) {
	if r == nil || err != nil {
		return ports.Resource{}, application.Policy{}, false, err
	}
	return r.resource, *r.policy, true, nil
}

func (s clusterStore) Get(_ context.Context, key ports.Key) (ports.Resource, cluster.Policy, bool, error) {
	r, err := s.get(Ref{lifecycle.Cluster, key})
	return r.asCluster(err)
}

func (r *record) asCluster(err error) (ports.Resource, cluster.Policy, bool, error) {
	if r == nil || err != nil {
		return ports.Resource{}, cluster.Policy{}, false, err
	}
	return r.resource, cluster.Policy{Spec: r.policy.Spec}, true, nil
}

func (s store) get(ref Ref) (r *record, err error) {
	err = s.w.read(Call{Method: "Store.Get", Ref: ref, Cached: true}, func() error {
		if found := s.w.slotOf(ref); found != nil {
			r = found.stored.cached
		}
		return nil
	})
	return r, err
}

// unchanged runs effect on the stored resource, if it still has the caller's version.
func (s store) unchanged(c Call, version string, effect func(*owner)) (string, error) {
	var after string
	err := s.w.call(c, func() error {
		r := s.w.current(c.Ref)
		if r == nil || r.resource.Version != version {
			return errChanged
		}
		effect(r.owner)
		after = r.owner.last.resource.Version
		return nil
	})
	if err != nil {
		return "", err
	}
	return after, nil
}

func (s store) Verify(_ context.Context, resource ports.Resource) error {
	_, err := s.unchanged(reading("Store.Verify", resource, ports.Live), resource.Version, func(*owner) {})
	return err
}

func (s store) SaveStatus(_ context.Context, resource ports.Resource, status lifecycle.Status) (string, error) {
	return s.unchanged(writing("Store.SaveStatus", resource), resource.Version, func(o *owner) { s.w.saveStatus(o, &record{}, &status, true) })
}

func (s store) SetFinalizer(_ context.Context, resource ports.Resource, present bool) (string, error) {
	return s.unchanged(writing("Store.SetFinalizer", resource), resource.Version, func(o *owner) {
		policy := *o.last.policy
		if policy.Finalizer == present {
			return
		}
		verb := "finalizer dropped"
		if policy.Finalizer = present; present {
			verb = "finalizer added"
		}
		s.w.write(o, &policy, o.last.resource.Status, true)
		s.w.note(o, OfResource, verb, "")
		if policy.Deleting && !present && !policy.Orphaning {
			s.w.remove(o)
		}
	})
}

func (s applicationStore) RecordEnd(_ context.Context, resource ports.Resource, outcome lifecycle.State) (string, error) {
	return s.unchanged(writing("Store.RecordEnd", resource), resource.Version, func(o *owner) {
		policy := *o.last.policy
		policy.EndRecorded, policy.FailureRecorded = true, outcome != lifecycle.Succeeded
		s.w.write(o, &policy, o.last.resource.Status, true)
		s.w.note(o, OfResource, "end recorded", "")
	})
}

func (s applicationStore) ForgetEnd(_ context.Context, resource ports.Resource) (string, error) {
	return s.unchanged(writing("Store.ForgetEnd", resource), resource.Version, func(o *owner) {
		policy := *o.last.policy
		policy.EndRecorded, policy.FailureRecorded = false, false
		s.w.write(o, &policy, o.last.resource.Status, false)
		s.w.note(o, OfResource, "end forgotten", "")
	})
}

func (s applicationStore) LiveUID(_ context.Context, key ports.Key) (string, error) {
	return s.liveUID(Ref{lifecycle.Application, key})
}

func (s clusterStore) LiveUID(_ context.Context, key ports.Key) (string, error) {
	return s.liveUID(Ref{lifecycle.Cluster, key})
}

func (s store) liveUID(ref Ref) (uid string, err error) {
	err = s.w.read(Call{Method: "Store.LiveUID", Ref: ref}, func() error {
		if r := s.w.current(ref); r != nil {
			uid = r.resource.UID
		}
		return nil
	})
	return uid, err
}

func (s store) Delete(_ context.Context, resource ports.Resource) error {
	c := writing("Store.Delete", resource)
	return s.w.call(c, func() error {
		if r := s.w.current(c.Ref); r != nil && r.resource.UID == resource.UID {
			s.w.Delete(c.Ref)
		}
		return nil
	})
}

func (w *World) write(o *owner, policy *application.Policy, status lifecycle.Status, own bool) {
	w.writeInto(&record{}, o, policy, &status, own)
}

func (w *World) writeInto(next *record, o *owner, policy *application.Policy, status *lifecycle.Status, own bool) {
	o.last, next.owner, next.policy, next.resource.Status = next, o, policy, *status
	r := &next.resource
	r.Kind, r.Key, r.UID, r.Version, r.Generation = o.slot.ref.Kind, o.slot.ref.Key, o.uid, w.nextID(), policy.Generation
	o.slot.stored.send(w, o.slot, o.last, own)
	if o.slot.schedule != nil {
		w.wake(o.slot.schedule)
	}
}

func (w *World) saveStatus(o *owner, into *record, status *lifecycle.Status, own bool) {
	before, attempt := o.last.resource.Status.History, o.last.resource.Status.Attempt.ID
	w.writeInto(into, o, o.last.policy, status, own)
	var history lifecycle.History
	if status.Previous != nil && status.Attempt.ID != attempt {
		history = status.Previous.History
	}
	noted := false
	for _, entries := range [2]lifecycle.History{history, status.History} {
		for i := range entries {
			if entry := &entries[i]; !holds(before, entry) {
				noted = true
				w.note(o, OfStatus, string(entry.State), entry.Message)
			}
		}
	}
	if !noted {
		w.note(o, OfStatus, "saved", "")
	}
}

func holds(history lifecycle.History, entry *lifecycle.Entry) bool {
	for i := range history {
		if old := &history[i]; old.Key == entry.Key && old.State == entry.State && old.At.Equal(entry.At) {
			return true
		}
	}
	return false
}

// remove takes a resource out of the store, and lets the garbage collector follow.
func (w *World) remove(o *owner) {
	o.slot.stored.send(w, o.slot, nil, false)
	w.note(o, OfResource, "removed", "")
	w.collect(o)
}

func (w *World) collect(o *owner) {
	w.After(w.options.CollectDelay, func() {
		if !o.partsOrphaned {
			w.deleteParts(o)
		}
		w.terminate(o.podsWhere(func(p *pod) bool {
			return p.life != nil && len(p.Metadata.Owners) > 0 || p.Metadata == nil && !o.partsOrphaned
		}))
		if !o.claimOrphaned {
			w.deleteClaim(o)
			w.deleteExtensions(o)
		}
	})
}
