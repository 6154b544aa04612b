package memory

import (
	"slices"
	"strconv"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const (
	driverRole  = quota.Driver
	gracePeriod = 30 * time.Second
)

type pod struct {
	lifecycle.Pod
	// owner changes when the pod is adopted.
	owner *owner
	// driver is the owner of an executor, and life is set for a driver.
	driver     *pod
	life       *driverLife
	lost, gone bool
	// stalled is set for a gated pod that no node will have room for.
	stalled bool
}

// active reports whether the pod still follows its script.
func (p *pod) active() bool {
	return !p.gone && !p.lost && p.Deletion == nil && !p.Ended() && (p.life == nil || p.life.exit == nil)
}

func (o *owner) podsWhere(matches func(*pod) bool) []*pod {
	var found []*pod
	for _, p := range o.pods {
		if matches(p) {
			found = append(found, p)
		}
	}
	return found
}

// stamp is the time as the API server stores it.
func (w *World) stamp() time.Time { return w.Now().Truncate(time.Second) }

func (w *World) newPod(o *owner, role, name string, attempt int64) *pod {
	p := &pod{owner: o, Pod: lifecycle.Pod{Name: name, UID: "pod-" + w.nextID(), Role: role, Attempt: attempt, Phase: lifecycle.PodPending, CreatedAt: w.stamp()}}
	o.pods = append(o.pods, p)
	return p
}

// podsChanged shows the operator a change to some pods. Pods that change together cost one copy.
func (w *World) podsChanged(verb string, changed ...*pod) {
	if len(changed) == 0 {
		return
	}
	o := changed[0].owner
	if other := slices.IndexFunc(changed, func(p *pod) bool { return p.owner != o }); other >= 0 {
		defer w.podsChanged(verb, changed[other:]...)
		changed = changed[:other]
	}
	if !o.slot.undisturbed {
		w.sight(o, changed)
		w.showObjects(o, verb == "created" && changed[0].life != nil)
	} else if !o.overlooks(verb) {
		w.wake(o.slot)
	}
	detail := changed[0].Name
	if len(changed) > 1 {
		detail += " and " + strconv.Itoa(len(changed)-1) + " more"
	}
	w.note(o, OfPods, verb, detail)
}

func (w *World) showObjects(o *owner, own bool) {
	var shown objects
	shown.Master, shown.Worker, shown.WantedWorkers, shown.shape = o.sets.master, o.sets.worker, o.sets.workers, o.sets.shape
	shown.Pods = o.copyPods()
	o.objects.send(w, o.slot, shown, own)
}

func (o *owner) copyPods() (pods []lifecycle.Pod) {
	if len(o.pods) > 0 {
		pods = make([]lifecycle.Pod, len(o.pods))
	}
	for i, p := range o.pods {
		pods[i] = p.Pod
	}
	return pods
}

// startAll announces new pods other than drivers, and starts those that no gate holds.
func (w *World) startAll(o *owner, created []*pod, stalled bool) {
	free := slices.DeleteFunc(slices.Clone(created), (*pod).Gated)
	for _, p := range created {
		if p.stalled = stalled; stalled && !p.Gated() {
			p.Trouble = unschedulable
		}
	}
	if w.podsChanged("created", created...); !stalled {
		w.start(o, free, false)
	}
}

var unschedulable = lifecycle.Trouble{Reason: "Unschedulable", Message: "No node has room for the pod."}

// start starts pods in time, unless they are stalled.
func (w *World) start(o *owner, created []*pod, stalled bool) {
	if stalled {
		for _, p := range created {
			p.Trouble = unschedulable
		}
		w.podsChanged("unschedulable", created...)
	}
	if stalled || len(created) == 0 {
		return
	}
	w.After(o.script.StartDelay, func() {
		started := slices.DeleteFunc(created, func(p *pod) bool { return !p.active() })
		for _, p := range started {
			p.Phase, p.Ready = lifecycle.PodRunning, p.Role != quota.Master || o.script.run(0).Stall != DriverUnready
		}
		w.podsChanged("running", started...)
	})
}

func (w *World) markDeleted(p *pod) {
	if p.Deletion == nil {
		p.Deletion = &lifecycle.Deletion{Due: w.stamp().Add(gracePeriod), Grace: gracePeriod}
	}
	if p.life != nil && p.life.DeletedAt.IsZero() {
		p.life.DeletedAt = w.Now()
	}
}

// terminate deletes pods with their grace period. As on a real server, one that has ended has none.
func (w *World) terminate(pods []*pod) {
	var stopping, ended []*pod
	for _, p := range pods {
		switch {
		case p.gone || p.Deletion != nil:
		case p.Ended() || p.Gated():
			ended = append(ended, p)
		default:
			w.markDeleted(p)
			stopping = append(stopping, p)
		}
	}
	w.podsChanged("terminating", stopping...)
	w.deleteAtOnce(ended...)
	if len(stopping) == 0 {
		return
	}
	w.After(stopping[0].owner.script.StopDelay, func() {
		var stopped []*pod
		for _, p := range stopping {
			switch {
			case p.lost || p.gone:
			case p.life != nil:
				w.stopDriver(p)
			default:
				stopped = append(stopped, p)
			}
		}
		w.deleteAtOnce(stopped...)
	})
}

// deleteAtOnce is a delete with no grace period, which is also the kubelet's last. A finalizer
// keeps the pod, and its deletion timestamp moves to now.
func (w *World) deleteAtOnce(pods ...*pod) {
	var kept, free []*pod
	for _, p := range pods {
		switch {
		case p.gone:
		case !p.Guarded():
			free = append(free, p)
		case p.Deletion == nil || p.Deletion.Grace > 0:
			w.markDeleted(p)
			p.Deletion, kept = &lifecycle.Deletion{Due: w.stamp()}, append(kept, p)
		}
	}
	w.podsChanged("kept", kept...)
	w.discard(free...)
}

// discard removes pods, and lets whatever watches them react.
func (w *World) discard(pods ...*pod) {
	if len(pods) == 0 {
		return
	}
	for _, p := range pods {
		if p.gone = true; p.life != nil {
			p.life.Running = false
		}
	}
	slot := pods[0].owner.slot
	for _, o := range slot.owners {
		if o.pods = slices.DeleteFunc(o.pods, func(p *pod) bool { return p.gone }); len(o.pods) == 0 {
			o.pods = nil
		}
	}
	w.podsChanged("gone", pods...)
	for _, p := range pods {
		switch {
		case p.life != nil && len(p.owner.pods) > 0:
			w.After(w.options.CollectDelay, func() { w.terminate(p.executors()) })
		case p.driver != nil && p.driver.active():
			w.After(0, func() { w.requestExecutors(p.driver) })
		}
	}
	if slot.ref.Kind == lifecycle.Cluster {
		w.After(0, func() {
			for _, each := range slot.owners {
				w.syncStatefulSets(each)
			}
		})
	}
}

// podCount returns how many pods of a set to run: those granted, or else those demanded.
func podCount(name string, placement quota.Placement, demand quota.Demand) int32 {
	if set, found := placement.For(name); found {
		return set.Count
	}
	if at := slices.IndexFunc(demand.PodSets, func(set quota.PodSet) bool { return set.Name == name }); at >= 0 {
		return demand.PodSets[at].Count
	}
	return 0
}
