package application

import (
	"fmt"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// halt returns the entry that ends the application for good, if it was killed or has used up its run time.
func (d *decision) halt() (lifecycle.Entry, bool) {
	switch limit := d.policy.Deadline; {
	case d.policy.Killed:
		return lifecycle.Entry{State: lifecycle.Failed, Reason: lifecycle.Killed, Message: "It was killed."}, true
	case limit > 0 && d.Status.RanFor(d.Now) >= limit:
		return lifecycle.Entry{State: lifecycle.Failed, Reason: lifecycle.DeadlineExceeded, Message: fmt.Sprintf("It ran for its activeDeadlineSeconds, %s.", limit)}, true
	}
	return lifecycle.Entry{}, false
}

// deadline returns when a running attempt will have used up the run time, or zero.
func (d *decision) deadline() time.Time {
	if d.policy.Deadline <= 0 {
		return time.Time{}
	}
	return d.Now.Add(d.policy.Deadline - d.Status.RanFor(d.Now))
}

// halted reports whether the attempt was stopped for good, even if it then proved to have succeeded.
func (d *decision) halted() bool {
	return slices.ContainsFunc(d.Status.History.Attempt(), func(entry lifecycle.Entry) bool { return entry.Reason != "" })
}

// haltIdle ends an application that has no driver.
func (d *decision) haltIdle(entry lifecycle.Entry) reconcile.Next {
	if next, ok := d.LookAtPods(true, plan.ReconcileError); !ok {
		return next
	}
	d.Enter(entry)
	return d.Again(d.stopped())
}

// haltSuspended waits for the release, since the driver may yet prove to have ended by itself.
func (d *decision) haltSuspended(entry lifecycle.Entry) reconcile.Next {
	why := plan.Explanation{Reason: entry.Reason, Message: entry.Message, Next: "Then it ends."}
	if next, ok := d.Release(d.order(), plan.SuspendReleaseFailed, why); !ok {
		return next
	}
	return d.haltIdle(entry)
}
