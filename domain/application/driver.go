package application

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// outcome returns the stopping state that a driver has reached, if any.
func outcome(driver lifecycle.Pod) (lifecycle.Entry, bool) {
	state, message := verdict(driver, critical(driver))
	entry := lifecycle.Entry{State: state, Message: message}
	if state != lifecycle.Succeeded || driver.Phase != lifecycle.PodSucceeded {
		entry.DriverStatus = driver.Status
	}
	return entry, state != ""
}

// verdict applies the exit rules; the first that matches wins.
func verdict(driver lifecycle.Pod, containers []lifecycle.Container) (lifecycle.State, string) {
	exited := slices.DeleteFunc(slices.Clone(containers), func(c lifecycle.Container) bool { return c.Exit == nil })
	// Spark may exit 0 on the signal, which is no success. An exit from before
	// the deletion still counts.
	interrupted := driver.Deletion != nil && !exitedBefore(exited, driver.Deletion)
	evicted := driver.Phase == lifecycle.PodFailed && strings.EqualFold(driver.Trouble.Reason, "Evicted")

	switch {
	case evicted || driver.Disrupted && (interrupted || driver.Phase == lifecycle.PodFailed):
		return lifecycle.DriverEvicted, withTrouble("The driver was evicted.", driver.Trouble)
	case interrupted:
		return lifecycle.Failed, "The driver pod was deleted while it ran."
	}
	for _, container := range driver.Containers {
		if container.Init && !container.Sidecar && container.Exit != nil && container.Exit.Code != 0 {
			return lifecycle.Failed, exitMessage("Init container", container)
		}
	}
	for _, container := range exited {
		if container.Exit.Code != 0 {
			return lifecycle.Failed, exitMessage("Container", container)
		}
	}
	// The containers go before the phase, which a sidecar's exit also decides.
	switch {
	case len(exited) > 0 || driver.Phase == lifecycle.PodSucceeded:
		return lifecycle.Succeeded, "The driver finished."
	case driver.Phase == lifecycle.PodFailed:
		return lifecycle.Failed, withTrouble("The driver pod failed.", driver.Trouble)
	}
	for _, container := range containers {
		if container.Restarts > 0 {
			return lifecycle.Failed, "Container " + container.Name + " of the driver restarted."
		}
	}
	return "", ""
}

func started(driver lifecycle.Pod) bool {
	return slices.ContainsFunc(critical(driver), func(c lifecycle.Container) bool { return c.Ready })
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

func exitedBefore(exited []lifecycle.Container, deletion *lifecycle.Deletion) bool {
	requested := deletion.Due.Add(-deletion.Grace)
	return slices.ContainsFunc(exited, func(c lifecycle.Container) bool {
		return !c.Exit.At.IsZero() && c.Exit.At.Before(requested)
	})
}

const outOfMemory = "OOMKilled"

func exitMessage(noun string, container lifecycle.Container) string {
	message := fmt.Sprintf("%s %s of the driver exited with code %d", noun, container.Name, container.Exit.Code)
	switch reason := container.Exit.Reason; reason {
	case "", "Error":
		return message + "."
	case outOfMemory:
		return message + " (" + reason + "): it ran out of memory."
	default:
		return message + " (" + reason + ")."
	}
}

func withTrouble(message string, trouble lifecycle.Trouble) string {
	if trouble.Reason == "" {
		return message
	}
	return message + " " + trouble.Reason + ": " + trouble.Message
}
