package application

import (
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// The kubelet reports an exit a while after it happens. So an attempt that is stopped without one
// may in truth have ended already, and must not run again for that.

// clockSlack is taken off the time of an interruption, since nodes' clocks are often a little behind.
const clockSlack = time.Second

// noteInterruption stores when the driver was told to stop, which its pod forgets.
func (d *decision) noteInterruption(driver lifecycle.Pod) {
	if !d.awaitsReport(driver) {
		return
	}
	at := d.Now
	if driver.Deletion != nil {
		at = signalledAt(driver)
	}
	d.Interrupt(at)
}

// interruptedAt returns the time before which an exit still counts, if any does.
func (d *decision) interruptedAt() (time.Time, bool) {
	if d.State() == lifecycle.Suspended && d.Status.Launch != nil {
		attempt := d.Status.History.Attempt()
		first := slices.IndexFunc(attempt, func(entry lifecycle.Entry) bool { return entry.State == lifecycle.Suspended })
		// Exits are in whole seconds, so one in the same second may be a response to the signal.
		return attempt[first].At.Truncate(time.Second), true
	}
	interrupted, found := d.Status.Condition(lifecycle.ConditionInterrupted)
	return interrupted.Since.Add(-clockSlack), found && d.State().Failure()
}

// awaitsReport reports whether the kubelet may still say how the driver ended.
func (d *decision) awaitsReport(driver lifecycle.Pod) bool {
	abandoned := driver.Deletion != nil && driver.Deletion.Grace == 0 || d.order().Stuck(driver, d.Now)
	return !driver.Ended() && len(exited(driver)) == 0 && !abandoned
}

// exitedUnasked reports whether an exit came before any signal. The deletion can be much later than the interruption,
// but the pod shows its time only while it has its grace period: a second delete that cuts that short leaves a second or none.
func exitedUnasked(driver lifecycle.Pod, interruptedAt time.Time) bool {
	return driver.Deletion == nil || exitedBefore(driver, interruptedAt) ||
		driver.Deletion.Grace > time.Second && exitedBefore(driver, signalledAt(driver).Add(-clockSlack))
}

// lateReport returns the outcome of a driver that turns out to have ended by itself.
func (d *decision) lateReport() (lifecycle.Entry, bool) {
	at, open := d.interruptedAt()
	driver, found := d.driver()
	if !open || !found || len(exited(driver)) == 0 || !exitedUnasked(driver, at) {
		return lifecycle.Entry{}, false
	}
	entry, _ := d.outcome(driver)
	// A slow clock must not turn a suspension into a failure, so a signal's exit code counts only for lack of memory.
	failed := entry.State == lifecycle.Failed && slices.ContainsFunc(exited(driver), func(c lifecycle.Container) bool {
		return c.Exit.Code > 0 && (!killed(*c.Exit) || c.Exit.Reason == lifecycle.OOMKilled)
	})
	return entry, entry.State == lifecycle.Succeeded || failed && d.State() == lifecycle.Suspended
}
