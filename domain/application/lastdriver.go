package application

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/release"
)

// Under RetainLast a driver that has exited stays, for its log, until the next attempt is due. All else is released at once.

// sidecarPatience is how long a queued job's driver may outlast its Spark container. The kubelet
// needs a moment to end the pod, but a sidecar that never exits must not keep the quota.
const sidecarPatience = 30 * time.Second

// keepsDriver returns until when a stopped attempt keeps its driver, which is zero for good.
func (d *decision) keepsDriver() (until time.Time, keeps bool) {
	if d.policy.Retention.When != RetainLast {
		return time.Time{}, false
	}
	if _, restarts := d.nextAttempt(); !restarts {
		return time.Time{}, true
	}
	_, halts := d.halt()
	due := d.policy.Restart.Due(d.Status)
	return due, d.policy.Restart.Linear && d.Now.Before(due) && !d.Spec.Suspend && !halts
}

// sparingDriver changes an order so that it leaves a driver that has exited.
func (d *decision) sparingDriver(order release.Order) release.Order {
	order.KeepEnded = true
	driver, found := d.driver()
	if !found || len(exited(driver)) == 0 || driver.Deletion != nil {
		return order
	}
	if d.Status.Queue == "" && !d.queuedElsewhere {
		order.Keep = driver.UID
	} else if limit := d.Status.Current().At.Add(sidecarPatience); d.Now.Before(limit) {
		order.Spare = driver.UID
	}
	return order
}

// keptDriver looks after an application that has ended and holds nothing but that driver.
func (d *decision) keptDriver() reconcile.Next {
	why, order := d.stopped(), d.order()
	driver, found := d.driver()
	if order.KeepEnded = true; len(exited(driver)) > 0 {
		order.Keep = driver.UID
	}
	// Another operator's driver is no late request of ours, even if that operator was wrong about its end.
	foreign := found && driver.Metadata != nil && driver.Metadata.Attempt == nil
	if d.Stored.Current().State.Terminal() && !foreign {
		if next, ok := d.ClearLateArrivals(order, why); !ok {
			return next
		}
	}
	stop, stopped := d.Status.History.Stop()
	if !stopped {
		stop = d.Status.Current()
	}
	return d.expire(stop.At, why)
}

// lastEntry ends an application whose pods are released.
func (d *decision) lastEntry(keepsDriver bool) lifecycle.Entry {
	entry := lifecycle.Entry{State: lifecycle.ResourceReleased, Message: d.policy.Restart.Limit(d.Status)}
	if keepsDriver {
		entry.State = lifecycle.TerminatedWithoutReleaseResources
	}
	return entry
}
