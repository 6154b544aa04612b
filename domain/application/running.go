package application

import (
	"fmt"
	"time"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// running follows a launched attempt. An outcome goes before a timeout, and
// both before a suspension, so that work already done is never run again.
func (d *decision) running() reconcile.Next {
	d.followAttempt()
	if next, ok := d.adoptLaunch(); !ok {
		return next
	}
	onFailure := plan.ReconcileError
	if d.Spec.Suspend {
		onFailure = plan.SuspendCheckFailed
	}
	if next, ok := d.LookAtPods(d.Spec.Suspend, onFailure); !ok {
		return next
	}
	driver, found := d.driver()
	if found {
		d.Status.Driver = lifecycle.Driver{Name: driver.Name, UID: driver.UID}
		if driver.Metadata != nil {
			d.Status.SubmissionID = driver.Metadata.SubmissionID
		}
		if entry, ended := d.outcome(driver); ended {
			return d.stop(entry, driver)
		}
	}
	interruption, next, ok := d.Interruption()
	if !ok {
		return next
	}
	halt, halts := d.halt()
	if !found {
		return d.driverMissing(halts || interruption.State != "")
	}
	if interruption.State == "" {
		interruption = d.rollout(driver)
	}

	ready := d.ReadyPods()
	d.advance(driver, ready[quota.Executor])
	if limit := d.timeLimit(); halts || limit.passed(d.Now) || interruption.State != "" {
		// The cache may be behind a driver that has since started or ended.
		if next, ok := d.LookAtPods(true, onFailure); !ok {
			return next
		}
		if halts {
			halt.DriverStatus = driver.Status
			return d.stop(halt, driver)
		}
		if !limit.passed(d.Now) {
			d.Suspend(interruption)
			return d.suspended()
		}
		d.rememberExecutorFailure(true)
		return d.stop(lifecycle.Entry{State: limit.state, Message: limit.message(d.lastTrouble(driver)), DriverStatus: driver.Status}, driver)
	}
	return d.keepRunning(driver, ready)
}

func (d *decision) keepRunning(driver lifecycle.Pod, ready map[string]int32) reconcile.Next {
	state := d.State()
	serving := state == lifecycle.RunningHealthy || state == lifecycle.RunningWithPartialCapacity
	d.Ready = serving && driver.Ready
	d.rememberExecutorFailure(false)
	d.describeEdit()
	d.listPods(driver)
	d.tendServer(driver)
	why := d.progress(d.trouble(driver))
	if serving && !driver.Ready {
		why = unready(driver, why)
	}
	if next, ok := d.tendDrivers(driver, why); !ok {
		return next
	}
	if next, ok := d.TendClaim(why, d.readiness(ready)); !ok {
		return next
	}
	if next, ok := d.TendSlots(d.order(), why); !ok {
		return next
	}
	if next, ok := d.expose(); !ok {
		return next
	}
	d.WakeBy(plan.Earliest(d.timeLimit().at, d.deadline()))
	d.WakeIn(d.Settings.Interval)
	return d.Wait(why)
}

// driverMissing gives the cache time to show a new driver, and lets only a
// live read declare one lost.
func (d *decision) driverMissing(mustStop bool) reconcile.Next {
	young := d.State() == lifecycle.DriverRequested && d.Now.Before(d.Status.Current().At.Add(d.Settings.MissingDriverGrace))
	if young && len(d.others) == 0 && !mustStop && !d.timeLimit().passed(d.Now) && !d.Results.Tried(plan.ConfirmPods) {
		return d.awaitDriver()
	}
	if next, ok := d.LookAtPods(true, plan.ReconcileError); !ok {
		return next
	}
	if next, ok := d.settleOthers(); !ok {
		return next
	}
	if d.Stored.Driver.UID != "" && d.launchedBefore(d.Spec.CreatedAt) {
		return d.startOver()
	}
	d.Enter(lifecycle.Cause{Kind: lifecycle.CauseRemoved}.Entry())
	return d.stopping()
}

func (d *decision) awaitDriver() reconcile.Next {
	if next, ok := d.expose(); !ok {
		return next
	}
	d.WakeIn(d.Settings.MissingDriverInterval)
	d.WakeBy(d.Status.Current().At.Add(d.Settings.MissingDriverGrace))
	d.WakeBy(plan.Earliest(d.timeLimit().at, d.deadline()))
	return d.Wait(d.progress(lifecycle.Trouble{}))
}

// advance appends every state that the pods have reached.
func (d *decision) advance(driver lifecycle.Pod, executors int32) {
	if d.State() == lifecycle.DriverRequested && (driver.Ready || started(driver)) {
		d.Enter(lifecycle.Entry{State: lifecycle.DriverStarted, Message: "The driver has started."})
	}
	if d.State() == lifecycle.DriverStarted && driver.Ready {
		d.Enter(lifecycle.Entry{State: lifecycle.DriverReady, Message: "The driver is ready."})
	}
	current := d.State()
	if current == lifecycle.DriverRequested || current == lifecycle.DriverStarted {
		return
	}
	if next := d.thresholds().state(current, executors); next != current {
		d.Enter(lifecycle.Entry{State: next, Message: capacityMessages[next]})
	}
}

// thresholds lowers the thresholds to a partial admission, which could
// otherwise never meet them.
func (d *decision) thresholds() Executors {
	limits := d.policy.Executors
	granted, placed := d.Status.Launch.Placement.For(quota.Executor)
	for _, set := range d.Spec.Demand.PodSets {
		if placed && set.Name == quota.Executor && granted.Count < set.Count {
			limits.Initial, limits.Min = min(limits.Initial, granted.Count), min(limits.Min, granted.Count)
		}
	}
	return limits
}

var capacityMessages = map[lifecycle.State]string{
	lifecycle.InitializedBelowThresholdExecutors: "Fewer executors are ready than initExecutors.",
	lifecycle.RunningHealthy:                     "The application is running.",
	lifecycle.RunningWithPartialCapacity:         "Fewer executors are ready than maxExecutors.",
	lifecycle.RunningWithBelowThresholdExecutors: "Fewer executors are ready than minExecutors.",
}

// state returns the state for a count of ready executors, from DriverReady on.
func (e Executors) state(current lifecycle.State, ready int32) lifecycle.State {
	starting := current == lifecycle.DriverReady || current == lifecycle.InitializedBelowThresholdExecutors
	switch {
	case e.Initial <= 0 || !starting && e.Min <= 0:
		return lifecycle.RunningHealthy
	case starting && ready == 0:
		return current
	case starting && ready < e.Initial:
		return lifecycle.InitializedBelowThresholdExecutors
	case !starting && ready < e.Min:
		return lifecycle.RunningWithBelowThresholdExecutors
	case ready < e.Max && !e.Dynamic:
		return lifecycle.RunningWithPartialCapacity
	}
	return lifecycle.RunningHealthy
}

// timeLimit is the timeout of the current state. Its zero value is none.
type timeLimit struct {
	at     time.Time
	length time.Duration
	state  lifecycle.State
	// awaited completes "waited for".
	awaited string
}

func (d *decision) timeLimit() timeLimit {
	var limit timeLimit
	state, since := d.State(), d.Status.Current().At
	// A status that a backup brought back may be ahead of its new driver.
	if driver, found := d.driver(); found && state != lifecycle.DriverRequested && yetToStart(driver) && d.launchedBefore(driver.CreatedAt) {
		state, since = lifecycle.DriverRequested, driver.CreatedAt
	}
	switch timeouts := d.policy.Timeouts; state {
	case lifecycle.DriverRequested:
		limit = timeLimit{length: timeouts.DriverStart, state: lifecycle.DriverStartTimedOut, awaited: "the driver to start"}
	case lifecycle.DriverStarted:
		limit = timeLimit{length: timeouts.DriverReady, state: lifecycle.DriverReadyTimedOut, awaited: "the driver to be ready"}
	case lifecycle.DriverReady, lifecycle.InitializedBelowThresholdExecutors:
		limit = timeLimit{length: timeouts.ExecutorStart, state: lifecycle.ExecutorsStartTimedOut, awaited: "initExecutors executors to be ready"}
	}
	if starved := d.StarvedSince(); limit.state == "" && !starved.IsZero() {
		limit, since = timeLimit{length: d.policy.Timeouts.ExecutorStart, state: lifecycle.ExecutorsStartTimedOut, awaited: "an executor to get quota"}, starved
	}
	// A stored time that could not be read must not time out a healthy job.
	if limit.length > 0 && !since.IsZero() {
		limit.at = since.Add(limit.length)
	}
	return limit
}

func (l timeLimit) passed(now time.Time) bool { return !l.at.IsZero() && !now.Before(l.at) }

func (l timeLimit) message(trouble lifecycle.Trouble) string {
	return trouble.After(fmt.Sprintf("Waited %s for %s.", l.length, l.awaited))
}
