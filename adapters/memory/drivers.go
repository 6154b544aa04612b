package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// Drivers returns the port to the pods of applications.
func (w *World) Drivers() ports.Drivers { return drivers{w} }

type drivers struct{ w *World }

func (d drivers) Pods(_ context.Context, resource ports.Resource, freshness ports.Freshness) ([]lifecycle.Pod, error) {
	var pods []lifecycle.Pod
	if err := d.w.read(reading("Drivers.Pods", resource, freshness), func() error {
		for _, o := range slices.Backward(d.w.ownersOf(refOf(resource))) {
			if len(pods) == 0 {
				pods = o.objects.read(freshness).Pods
				continue
			}
			// While a cache lags, a pod that was adopted shows under both owners.
			for _, p := range o.objects.read(freshness).Pods {
				if !slices.ContainsFunc(pods, func(listed lifecycle.Pod) bool { return listed.UID == p.UID }) {
					pods = append(slices.Clip(pods), p)
				}
			}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	return pods, nil
}

func (d drivers) Launch(_ context.Context, resource ports.Resource) (lifecycle.Driver, error) {
	o := d.w.ownerOf(resource)
	r, specErr := o.specOf(resource)
	// What goes ahead of the driver is there however the request for the pod fails.
	if specErr == nil && !d.w.operator.down && o.exists() && !slices.ContainsFunc(o.pods, (*pod).active) {
		o.prepared = true
	}
	var driver *pod
	c, launch := writing("Drivers.Launch", resource), resource.Status.Launch
	err := d.w.callInTwo(c, func() (err error) {
		if err = cmp.Or(specErr, d.w.admits(c.Ref.Key)); err == nil {
			driver, err = d.w.createDriver(r, launch)
		}
		return err
	}, func() error {
		d.w.equip(driver)
		return nil
	})
	// A server can say no to a later object only once the driver is known.
	if err != nil && (driver == nil || !driver.life.equipped || !plan.Declined(err)) {
		return lifecycle.Driver{}, err
	}
	return lifecycle.Driver{Name: driver.Name, UID: driver.UID}, err
}

func (d drivers) FinishLaunch(_ context.Context, resource ports.Resource, driver lifecycle.Driver) error {
	return d.w.call(writing("Drivers.FinishLaunch", resource), func() error {
		for _, p := range d.w.podsNamed(refOf(resource), lifecycle.Pod{UID: driver.UID}) {
			d.w.equip(p)
		}
		return nil
	})
}

func (d drivers) AbandonLaunch(_ context.Context, resource ports.Resource) error {
	return d.w.call(writing("Drivers.AbandonLaunch", resource), func() error {
		if o := d.w.ownerOf(resource); o.prepared {
			o.prepared = false
			d.w.note(o, OfPart, "deleted", "what was made for the driver")
		}
		return nil
	})
}

func (d drivers) DeletePods(_ context.Context, resource ports.Resource, pods []lifecycle.Pod, force bool) error {
	c := writing("Drivers.DeletePods", resource)
	return d.w.call(c, func() error {
		if found := d.w.podsNamed(c.Ref, pods...); force {
			d.w.force(found)
		} else {
			d.w.terminate(found)
		}
		return nil
	})
}

func (d drivers) Adopt(_ context.Context, resource ports.Resource, driver lifecycle.Pod) error {
	return d.w.call(writing("Drivers.Adopt", resource), func() error {
		o, found := d.w.ownerOf(resource), d.w.podsNamed(refOf(resource), driver)
		if len(found) == 0 || o.slot == nil {
			return errChanged
		}
		// The request names the pod's version.
		if now := found[0].Metadata; now != driver.Metadata || len(now.Owners) > 0 && found[0].owner != o {
			return errChanged
		}
		d.w.adopt(o, found[0])
		return nil
	})
}

func (d drivers) DropFinalizers(_ context.Context, resource ports.Resource, pods []lifecycle.Pod) error {
	c := writing("Drivers.DropFinalizers", resource)
	return d.w.call(c, func() error {
		for _, p := range d.w.podsNamed(c.Ref, pods...) {
			if !p.Guarded() {
				continue
			}
			p.editMetadata(func(m *lifecycle.Metadata) { m.Finalizer = false })
			if p.Deletion != nil && p.Deletion.Grace == 0 {
				d.w.discard(p)
			} else {
				d.w.podsChanged("finalizer dropped", p)
			}
		}
		return nil
	})
}

// podsNamed finds pods by UID among all that carry a name.
func (w *World) podsNamed(ref Ref, pods ...lifecycle.Pod) (found []*pod) {
	named := make(map[string]bool, len(pods))
	for i := range pods {
		named[pods[i].UID] = true
	}
	for _, o := range w.ownersOf(ref) {
		found = append(found, o.podsWhere(func(p *pod) bool { return named[p.UID] })...)
	}
	return found
}

// editMetadata leaves alone the copies that were shown.
func (p *pod) editMetadata(edit func(*lifecycle.Metadata)) {
	metadata := *p.Metadata
	edit(&metadata)
	p.Metadata = &metadata
}

func (o *owner) reference() []lifecycle.Owner {
	return []lifecycle.Owner{{Kind: string(lifecycle.Application), Name: o.slot.ref.Key.Name, UID: o.uid}}
}

// specOf returns the spec from which to make a resource's objects. The real adapter takes it from its cache,
// so a launch can go ahead although the resource has just been edited or removed.
func (o *owner) specOf(resource ports.Resource) (*record, error) {
	if o.slot != nil {
		for _, r := range [2]*record{o.slot.stored.cached, o.slot.stored.live} {
			if r != nil && r.owner == o && r.resource.Generation == resource.Generation {
				return r, nil
			}
		}
	}
	return nil, errChanged
}

func (w *World) createDriver(r *record, launch *lifecycle.Launch) (*pod, error) {
	if launch == nil {
		return nil, fmt.Errorf("%w: the status has no launch marker", plan.ErrRejected)
	}
	o := r.owner
	name := o.slot.ref.Key.Name + "-" + strconv.FormatInt(launch.Attempt, 10) + "-driver"
	if o.script.OneDriverName {
		name = o.slot.ref.Key.Name + "-driver"
	}
	for _, each := range o.slot.owners {
		at := slices.IndexFunc(each.pods, func(p *pod) bool { return p.Name == name })
		if at < 0 {
			continue
		}
		switch p := each.pods[at]; {
		case each == o && len(p.Metadata.Owners) > 0 && p.Attempt == launch.Attempt:
			return p, nil
		case len(p.Metadata.Owners) == 0 && p.Deletion == nil:
			return nil, fmt.Errorf("%w: pod %s exists and does not belong to this application", plan.ErrRejected, name)
		}
		return nil, fmt.Errorf("%w: pod %s belongs to an earlier application of this name", plan.ErrTransient, name)
	}
	o.prepared = false
	p := w.newDriver(o, name, &lifecycle.Metadata{
		Owners: o.reference(), Finalizer: !o.slot.undisturbed, Attempt: new(launch.Attempt), SpecDigest: launch.SpecDigest,
	}, int(podCount(quota.Executor, launch.Placement, r.policy.Demand)))
	p.life.quota = o.podQuota(launch.Placement, r.policy.Demand)
	if !o.exists() {
		w.collect(o)
	}
	return p, nil
}
