package application

import (
	"cmp"
	"fmt"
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
	outOfMemory      = "OOMKilled"
	// statusUnknown stands in for the exit of a container that may never have existed.
	statusUnknown = "ContainerStatusUnknown"
)

const (
	firstSignalCode = 128
	// A container runtime reports this code, with the reason Unknown, for a container that it lost.
	lostContainerCode = 255
	outOfMemoryNote   = " (" + outOfMemory + "): it ran out of memory."
)

// outcome returns the stopping state that a driver has reached, if any.
func (d *decision) outcome(driver lifecycle.Pod) (lifecycle.Entry, bool) {
	state, message := kubeletVerdict(driver, d.Status.History.Reached(lifecycle.DriverStarted))
	if state == "" {
		state, message = removalVerdict(driver)
	}
	if state == "" {
		state, message = exitVerdict(driver)
	}
	entry := lifecycle.Entry{State: state, Message: message}
	if state != lifecycle.Succeeded || driver.Phase != lifecycle.PodSucceeded {
		entry.DriverStatus = driver.Status
	}
	return entry, state != ""
}

// kubeletVerdict judges a pod that the kubelet stopped or rejected. Its exit code says
// nothing, and neither does the time of the disruption, which is written afterwards.
func kubeletVerdict(driver lifecycle.Pod, seenStarted bool) (lifecycle.State, string) {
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
		return lifecycle.DriverEvicted, withTrouble("The driver was evicted.", cmp.Or(driver.Halt, disruption))
	case halt.Reason == "":
		return "", ""
	case halt.Reason == deadlineExceeded:
		return lifecycle.Failed, withTrouble("The kubelet stopped the driver.", halt)
	case ran || disruption.Reason != "" || strings.EqualFold(halt.Reason, evicted):
		return lifecycle.DriverEvicted, withTrouble("The driver was evicted.", halt)
	}
	return lifecycle.SchedulingFailure, withTrouble("The kubelet rejected the driver.", halt)
}

// removalVerdict judges a pod that is deleted or disrupted. A driver may exit 0 on the
// signal, which is no success, but an exit from before the signal stands.
func removalVerdict(driver lifecycle.Pod) (lifecycle.State, string) {
	switch disruption, deletion := driver.Disruption, driver.Deletion; {
	case disruption != nil:
		if deletion == nil && driver.Phase != lifecycle.PodFailed || exitedBefore(driver, signalledAt(driver)) {
			return "", ""
		}
		return lifecycle.DriverEvicted, withTrouble("The driver was evicted.", disruption.Trouble)
	case deletion == nil:
		return "", ""
	case deletion.Grace == 0 && driver.Ended():
		// The pod shows only its last delete, so an exit stands unless it came later still.
		later := slices.ContainsFunc(exited(driver), func(c lifecycle.Container) bool { return c.Exit.At.After(deletion.Due) })
		if !later && (len(exited(driver)) > 0 || driver.Phase == lifecycle.PodSucceeded) {
			return "", ""
		}
	case exitedBefore(driver, signalledAt(driver)):
		return "", ""
	}
	return lifecycle.Failed, "The driver pod was deleted while it ran."
}

// exitVerdict applies the exit rules; the first that matches wins.
func exitVerdict(driver lifecycle.Pod) (lifecycle.State, string) {
	if at := slices.IndexFunc(driver.Containers, failedToInitialize); at >= 0 {
		return lifecycle.Failed, exitMessage("Init container", driver.Containers[at])
	}
	exits := exited(driver)
	for _, container := range exits {
		if container.Exit.Code != 0 {
			return lifecycle.Failed, exitMessage("Container", container)
		}
	}
	// The containers go before the phase, which a sidecar's exit also decides.
	switch {
	case len(exits) > 0 || driver.Phase == lifecycle.PodSucceeded:
		return lifecycle.Succeeded, "The driver finished."
	case driver.Phase == lifecycle.PodFailed:
		return lifecycle.Failed, withTrouble("The driver pod failed.", driver.Trouble)
	}
	for _, container := range critical(driver) {
		if container.Restarts > 0 {
			return lifecycle.Failed, "Container " + container.Name + " of the driver restarted."
		}
	}
	return "", ""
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

func exitMessage(noun string, container lifecycle.Container) string {
	exit := container.Exit
	message := fmt.Sprintf("%s %s of the driver exited with code %d", noun, container.Name, exit.Code)
	switch {
	case exit.Reason == "" || exit.Reason == "Error":
		message += "."
	case exit.Reason == outOfMemory:
		message += outOfMemoryNote
	case exit.Reason == "Unknown" && exit.Code == lostContainerCode:
		message += " (Unknown): its node probably rebooted."
	default:
		message += " (" + exit.Reason + ")."
	}
	if words := strings.TrimSpace(exit.Message); words != "" {
		message += " Its termination message: " + words
	}
	return message
}

func withTrouble(message string, trouble lifecycle.Trouble) string {
	if trouble.Reason == "" {
		return message
	}
	return message + " " + trouble.Reason + ": " + trouble.Message
}
