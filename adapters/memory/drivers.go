package memory

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// Drivers returns the port to the pods of applications.
func (w *World) Drivers() ports.Drivers { return drivers{w} }

type drivers struct{ w *World }

type driverLife struct {
	run Run
	// equipped is set once the objects exist that the pod needs in order to start.
	equipped           bool
	executors, created int
}

func (d drivers) Pods(_ context.Context, resource ports.Resource, freshness ports.Freshness) ([]lifecycle.Pod, error) {
	var pods []lifecycle.Pod
	if err := d.w.call(reading("Drivers.Pods", resource, freshness), func() error {
		pods = d.w.ownerOf(resource).objects.read(freshness).Pods
		return nil
	}); err != nil {
		return nil, err
	}
	return pods, nil
}

func (d drivers) Launch(_ context.Context, resource ports.Resource) (lifecycle.Driver, error) {
	var o *owner
	var driver *pod
	if err := d.w.callInTwo(writing("Drivers.Launch", resource), func() (err error) {
		o = d.w.ownerOf(resource)
		driver, err = d.w.createDriver(o, resource)
		return err
	}, func() error {
		d.w.equip(o, driver)
		return nil
	}); err != nil {
		return lifecycle.Driver{}, err
	}
	return lifecycle.Driver{Name: driver.Name, UID: driver.UID}, nil
}

func (d drivers) FinishLaunch(_ context.Context, resource ports.Resource, driver lifecycle.Driver) error {
	return d.w.call(writing("Drivers.FinishLaunch", resource), func() error {
		o := d.w.ownerOf(resource)
		for _, p := range o.podsWhere(func(p *pod) bool { return p.UID == driver.UID && p.life != nil }) {
			d.w.equip(o, p)
		}
		return nil
	})
}

func (d drivers) DeletePods(_ context.Context, resource ports.Resource, pods []lifecycle.Pod, force bool) error {
	return d.w.call(writing("Drivers.DeletePods", resource), func() error {
		o, named := d.w.ownerOf(resource), make(map[string]bool, len(pods))
		for _, p := range pods {
			named[p.UID] = true
		}
		if found := o.podsWhere(func(p *pod) bool { return named[p.UID] }); force {
			d.w.discard(o, found...)
		} else {
			d.w.terminate(o, found)
		}
		return nil
	})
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

func (w *World) createDriver(o *owner, resource ports.Resource) (*pod, error) {
	r, err := o.specOf(resource)
	if err != nil {
		return nil, err
	}
	launch := resource.Status.Launch
	if launch == nil {
		return nil, fmt.Errorf("%w: the status has no launch marker", plan.ErrRejected)
	}
	name := resource.Key.Name + "-" + strconv.FormatInt(launch.Attempt, 10) + "-driver"
	named := func(o *owner) []*pod { return o.podsWhere(func(p *pod) bool { return p.Name == name }) }
	if existing := named(o); len(existing) > 0 {
		return existing[0], nil
	}
	if o.predecessorHas(func(other *owner) bool { return len(named(other)) > 0 }) {
		return nil, fmt.Errorf("%w: pod %s belongs to an earlier application of this name", plan.ErrTransient, name)
	}
	p := w.newPod(o, driverRole, name, launch.Attempt)
	p.life = &driverLife{run: o.script.run(o.played), executors: int(podCount(quota.Executor, launch.Placement, r.policy.Demand))}
	if o.launches++; p.life.run.Stall != NoStall {
		o.played++
	}
	if p.life.run.Stall == DriverPending {
		p.Trouble = lifecycle.Trouble{Reason: "ImagePullBackOff", Message: "The image cannot be pulled."}
	}
	w.podsChanged(o, "created", p)
	if !o.exists() {
		w.collect(o)
	}
	return p, nil
}

func (w *World) equip(o *owner, driver *pod) {
	life := driver.life
	if life.equipped || life.run.Stall == DriverPending {
		return
	}
	life.equipped = true
	w.After(o.script.StartDelay, func() {
		if !driver.active() {
			return
		}
		driver.Phase, driver.Ready = lifecycle.PodRunning, life.run.Stall != DriverUnready
		driver.Containers = []lifecycle.Container{{Name: "spark-kubernetes-driver", Ready: driver.Ready}}
		w.podsChanged(o, "running", driver)
		w.requestExecutors(o, driver)
		if life.run.Stall == NoStall && life.run.Duration < Forever {
			w.After(life.run.Duration, func() { w.finishRun(o, driver) })
		}
	})
}

func (o *owner) executorsOf(driver *pod) []*pod {
	return o.podsWhere(func(p *pod) bool { return p.driver == driver })
}

// requestExecutors lets a running driver make up its number of executors.
func (w *World) requestExecutors(o *owner, driver *pod) {
	if !driver.active() || !driver.Ready {
		return
	}
	life, prefix := driver.life, strings.TrimSuffix(driver.Name, "driver")+"exec-"
	var created []*pod
	for range life.executors - len(o.executorsOf(driver)) {
		life.created++
		p := w.newPod(o, quota.Executor, prefix+strconv.Itoa(life.created), driver.Attempt)
		p.driver = driver
		created = append(created, p)
	}
	w.startAll(o, created, life.run.Stall == ExecutorsPending)
}

func (w *World) finishRun(o *owner, driver *pod) {
	if driver.gone || driver.lost || driver.Ended() {
		return
	}
	if driver.Deletion == nil {
		o.played++
	}
	w.exit(o, driver, driver.life.run.ExitCode)
	if !driver.life.run.LeavesExecutors {
		w.terminate(o, o.executorsOf(driver))
	}
}

func (w *World) exitOnSignal(o *owner, driver *pod) {
	if driver.life.run.CleanOnSignal {
		w.exit(o, driver, 0)
	} else {
		w.exit(o, driver, signalExit)
	}
}

func (w *World) exit(o *owner, driver *pod, code int32) {
	exit := &lifecycle.Exit{Code: code, Reason: "Completed", At: w.Now()}
	if driver.Phase = lifecycle.PodSucceeded; code != 0 {
		driver.Phase, exit.Reason = lifecycle.PodFailed, "Error"
	}
	driver.Ready, driver.Containers = false, slices.Clone(driver.Containers)
	driver.Containers[0].Ready, driver.Containers[0].Exit = false, exit
	w.podsChanged(o, "ended", driver)
}
