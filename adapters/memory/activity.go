package memory

import (
	"slices"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// This file lets a caller play a job whose need for executors changes, and whose length depends on getting them.

// Activity is what a resource's pods are doing. The zero value says that no driver or master is at work.
type Activity struct {
	// Leader is the UID of the running driver or master, and Run the index of its run in the script.
	Leader string
	Run    int
	// Gated counts the executors or workers that wait for a slot.
	Gated int32
}

// Activity returns what a resource's pods are doing.
func (w *World) Activity(ref Ref) (now Activity) {
	w.act(ref, func(o *owner) {
		for _, p := range o.pods {
			switch {
			case !p.active():
			case p.Gated():
				now.Gated++
			case p.Role == quota.Master && p.Phase == lifecycle.PodRunning, p.life != nil && p.life.Running && p.life.run.Stall == NoStall:
				now.Leader, now.Run = p.UID, o.played
			}
		}
	})
	if now.Leader == "" {
		return Activity{}
	}
	return now
}

// Want is Scale for a driver that gives up its newest executors first, as Spark does with those that have not started.
func (w *World) Want(ref Ref, count int32) bool {
	w.act(ref, func(o *owner) {
		staying := o.podsWhere(func(p *pod) bool { return p.driver != nil && p.driver.active() && p.active() })
		w.terminate(staying[min(len(staying), int(count)):])
	})
	return w.Scale(ref, count)
}

// FinishRun ends a running driver's job now, with the exit code of its run.
func (w *World) FinishRun(ref Ref) bool {
	return w.act(ref, func(o *owner) {
		if at := slices.IndexFunc(o.pods, func(p *pod) bool { return p.life != nil && p.active() }); at >= 0 {
			w.finishRun(o.pods[at])
		}
	})
}
