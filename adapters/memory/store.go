package memory

import (
	"context"
	"fmt"
	"slices"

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
func (s store) unchanged(c Call, resource ports.Resource, effect func(*owner)) (version string, err error) {
	err = s.w.call(c, func() error {
		r := s.w.current(c.Ref)
		if r == nil || r.resource.Version != resource.Version {
			return errChanged
		}
		effect(r.owner)
		version = r.owner.last.resource.Version
		return nil
	})
	if err != nil {
		return "", err
	}
	return version, nil
}

func (s store) Verify(_ context.Context, resource ports.Resource) error {
	_, err := s.unchanged(reading("Store.Verify", resource, ports.Live), resource, func(*owner) {})
	return err
}

func (s store) SaveStatus(_ context.Context, resource ports.Resource, status lifecycle.Status) (string, error) {
	return s.unchanged(writing("Store.SaveStatus", resource), resource, func(o *owner) { s.w.saveStatus(o, status, true) })
}

func (s store) SetFinalizer(_ context.Context, resource ports.Resource, present bool) (string, error) {
	return s.unchanged(writing("Store.SetFinalizer", resource), resource, func(o *owner) {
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

func (s applicationStore) RecordEnd(_ context.Context, resource ports.Resource, _ lifecycle.State) (string, error) {
	return s.unchanged(writing("Store.RecordEnd", resource), resource, func(o *owner) {
		policy := *o.last.policy
		policy.EndRecorded = true
		s.w.write(o, &policy, o.last.resource.Status, true)
		s.w.note(o, OfResource, "end recorded", "")
	})
}

func (s applicationStore) ForgetEnd(_ context.Context, resource ports.Resource) (string, error) {
	return s.unchanged(writing("Store.ForgetEnd", resource), resource, func(o *owner) {
		policy := *o.last.policy
		policy.EndRecorded = false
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
	o.last = &record{owner: o, policy: policy, resource: ports.Resource{
		Kind: o.slot.ref.Kind, Key: o.slot.ref.Key, UID: o.uid, Version: w.nextID(), Generation: policy.Generation, Status: status,
	}}
	o.slot.stored.send(w, o.slot, o.last, own)
	if o.slot.schedule != nil {
		w.wake(o.slot.schedule)
	}
}

func (w *World) saveStatus(o *owner, status lifecycle.Status, own bool) {
	before := o.last.resource.Status
	w.write(o, o.last.policy, status, own)
	var history lifecycle.History
	if status.Previous != nil && status.Attempt.ID != before.Attempt.ID {
		history = status.Previous.History
	}
	noted := false
	for _, entries := range [2]lifecycle.History{history, status.History} {
		for _, entry := range entries {
			if !slices.ContainsFunc(before.History, func(old lifecycle.Entry) bool {
				return old.Key == entry.Key && old.State == entry.State && old.At.Equal(entry.At)
			}) {
				noted = true
				w.note(o, OfStatus, string(entry.State), entry.Message)
			}
		}
	}
	if !noted {
		w.note(o, OfStatus, "saved", "")
	}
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
