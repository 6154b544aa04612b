package application

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// The kubelet's words.
const (
	evicted          = "Evicted"
	deadlineExceeded = "DeadlineExceeded"
	stoppedByKubelet = "TerminationByKubelet"
	// statusUnknown stands in for the exit of a container that may never have existed.
	statusUnknown = "ContainerStatusUnknown"
	// lostByRuntime comes with the code 255, as after a node's restart.
	lostByRuntime = "Unknown"
)

// killed reports whether a container was ended from outside. A signal gives 128 plus its number. A higher
// code is the program's own, such as the 255 of exit(-1), unless the runtime has lost the container.
func killed(exit lifecycle.Exit) bool {
	const firstSignalCode, lastSignalCode = 128, 128 + 64
	return exit.Code >= firstSignalCode && (exit.Code <= lastSignalCode || exit.Reason == lostByRuntime)
}

// defaultSparkContainer is the name that Spark gives the driver's container, unless a template has another.
const defaultSparkContainer = "spark-kubernetes-driver"

// outcome returns the stopping state that a driver has reached, if any.
func (d *decision) outcome(driver lifecycle.Pod) (lifecycle.Entry, bool) {
	cause := kubeletVerdict(driver, d.Status.History.Reached(lifecycle.DriverStarted))
	if cause.Kind == "" {
		cause = removalVerdict(driver)
	}
	if cause.Kind == "" {
		cause = exitVerdict(driver)
	}
	if d.recovers(driver, cause) {
		cause = lifecycle.Cause{}
	}
	if cause.Exit.Code != 0 {
		cause = quote(cause, driver, d.log)
	}
	entry := cause.Entry()
	if entry.State != lifecycle.Succeeded || driver.Phase != lifecycle.PodSucceeded {
		entry.DriverStatus = driver.Status
	}
	return entry, cause.Kind != ""
}

// StoredCause returns the deadline or the failed container, if any, that the DriverStatus of a Failed entry shows. A status
// does not say which container is Spark's or which are sidecars, so where that matters it returns nil.
func StoredCause(driver lifecycle.Pod) *lifecycle.Cause {
	if driver.Halt.Reason == deadlineExceeded {
		return &lifecycle.Cause{Kind: lifecycle.CauseDeadline, Trouble: driver.Halt}
	}
	driver.SparkContainer = defaultSparkContainer
	kind, failed := lifecycle.CauseContainerFailed, exited(driver)
	if len(failed) == 0 {
		kind, failed = lifecycle.CauseInitContainerFailed, slices.Clone(driver.Containers)
	}
	failed = slices.DeleteFunc(failed, func(c lifecycle.Container) bool {
		return c.Exit == nil || c.Exit.Code == 0 || c.Init != (kind == lifecycle.CauseInitContainerFailed)
	})
	if len(failed) > 1 {
		// Sidecars are stopped once the pod has failed.
		failed = slices.DeleteFunc(failed, func(c lifecycle.Container) bool { return killed(*c.Exit) && c.Exit.Reason != lifecycle.OOMKilled })
	}
	if len(failed) != 1 || driver.Halt.Reason != "" {
		return nil
	}
	return new(failure(kind, failed[0]))
}

// kubeletVerdict judges a pod that the kubelet stopped or rejected. Its exit code says
// nothing, and neither does the time of the disruption, which is written afterwards.
func kubeletVerdict(driver lifecycle.Pod, seenStarted bool) lifecycle.Cause {
	var halt, disruption lifecycle.Trouble
	if driver.Phase == lifecycle.PodFailed {
		halt = driver.Halt
	}
	if driver.Disruption != nil {
		disruption = driver.Disruption.Trouble
	}
	ran := seenStarted || slices.ContainsFunc(exited(driver), func(c lifecycle.Container) bool { return c.Exit.Reason != statusUnknown })
	switch {
	case disruption.Reason == stoppedByKubelet:
		return lifecycle.Cause{Kind: lifecycle.CauseEvicted, Trouble: cmp.Or(driver.Halt, disruption)}
	case halt.Reason == "":
		return lifecycle.Cause{}
	case halt.Reason == deadlineExceeded:
		return lifecycle.Cause{Kind: lifecycle.CauseDeadline, Trouble: halt}
	case ran || disruption.Reason != "" || strings.EqualFold(halt.Reason, evicted):
		return lifecycle.Cause{Kind: lifecycle.CauseEvicted, Trouble: halt}
	}
	return lifecycle.Cause{Kind: lifecycle.CauseRejected, Trouble: halt}
}

// removalVerdict judges a pod that is deleted or disrupted. A driver may exit 0 on the
// signal, which is no success, but an exit from before the signal stands.
func removalVerdict(driver lifecycle.Pod) lifecycle.Cause {
	switch disruption, deletion := driver.Disruption, driver.Deletion; {
	case disruption != nil:
		if deletion == nil && driver.Phase != lifecycle.PodFailed || exitedBefore(driver, signalledAt(driver)) {
			return lifecycle.Cause{}
		}
		return lifecycle.Cause{Kind: lifecycle.CauseEvicted, Trouble: disruption.Trouble}
	case deletion == nil:
		return lifecycle.Cause{}
	case deletion.Grace == 0 && driver.Ended():
		// The pod shows only its last delete, so an exit stands unless it came later still.
		later := slices.ContainsFunc(exited(driver), func(c lifecycle.Container) bool { return c.Exit.At.After(deletion.Due) })
		if !later && (len(exited(driver)) > 0 || driver.Phase == lifecycle.PodSucceeded) {
			return lifecycle.Cause{}
		}
	case exitedBefore(driver, signalledAt(driver)):
		return lifecycle.Cause{}
	}
	return lifecycle.Cause{Kind: lifecycle.CauseDeleted}
}

// exitVerdict applies the exit rules; the first that matches wins.
func exitVerdict(driver lifecycle.Pod) lifecycle.Cause {
	if at := slices.IndexFunc(driver.Containers, failedToInitialize); at >= 0 {
		return failure(lifecycle.CauseInitContainerFailed, driver.Containers[at])
	}
	exits := exited(driver)
	for _, container := range exits {
		if container.Exit.Code != 0 {
			return failure(lifecycle.CauseContainerFailed, container)
		}
	}
	// The containers go before the phase, which a sidecar's exit also decides.
	switch {
	case len(exits) > 0 || driver.Phase == lifecycle.PodSucceeded:
		return lifecycle.Cause{Kind: lifecycle.CauseFinished}
	case driver.Phase == lifecycle.PodFailed:
		return lifecycle.Cause{Kind: lifecycle.CausePodFailed, Trouble: driver.Trouble}
	}
	for _, container := range critical(driver) {
		if container.Restarts > 0 {
			return lifecycle.Cause{Kind: lifecycle.CauseContainerRestarted, Container: container.Name}
		}
	}
	return lifecycle.Cause{}
}

func failure(kind lifecycle.CauseKind, container lifecycle.Container) lifecycle.Cause {
	return lifecycle.Cause{Kind: kind, Container: container.Name, Exit: *container.Exit}
}

func failedToInitialize(container lifecycle.Container) bool {
	return container.Init && !container.Sidecar && container.Exit != nil && container.Exit.Code != 0
}

func started(driver lifecycle.Pod) bool {
	return slices.ContainsFunc(critical(driver), func(c lifecycle.Container) bool { return c.Ready })
}

// yetToStart reports whether the job has not begun in this pod, and still could.
func yetToStart(driver lifecycle.Pod) bool {
	return driver.Phase == lifecycle.PodPending && !started(driver) && len(exited(driver)) == 0 &&
		!slices.ContainsFunc(driver.Containers, failedToInitialize)
}

// critical returns the containers that decide the outcome.
func critical(driver lifecycle.Pod) []lifecycle.Container {
	var regular, named []lifecycle.Container
	for _, container := range driver.Containers {
		if container.Init {
			continue
		}
		regular = append(regular, container)
		if container.Name == driver.SparkContainer {
			named = append(named, container)
		}
	}
	if len(named) > 0 {
		return named
	}
	return regular
}

func exited(driver lifecycle.Pod) []lifecycle.Container {
	return slices.DeleteFunc(critical(driver), func(c lifecycle.Container) bool { return c.Exit == nil })
}

func exitedBefore(driver lifecycle.Pod, at time.Time) bool {
	return slices.ContainsFunc(exited(driver), func(c lifecycle.Container) bool { return !c.Exit.At.IsZero() && c.Exit.At.Before(at) })
}

// signalledAt is the earliest sign on the pod that it was told to stop.
func signalledAt(driver lifecycle.Pod) (at time.Time) {
	if driver.Deletion != nil {
		at = driver.Deletion.Due.Add(-driver.Deletion.Grace)
	}
	if driver.Disruption != nil {
		at = plan.Earliest(at, driver.Disruption.At)
	}
	return at
}
