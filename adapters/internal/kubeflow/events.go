package kubeflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

var _ kinds.Announcer = (*SparkApplication)(nil)

// Announce implements [kinds.Announcer], with the reasons that Kubeflow's users watch for.
func (app *SparkApplication) Announce(before kinds.Resource) (events []plan.Event) {
	was, is := &before.(*SparkApplication).Status, &app.Status
	say := func(warning bool, reason, format string, subject string) {
		events = append(events, plan.Event{Warning: warning, Reason: reason, Message: strings.TrimSpace(fmt.Sprintf(format, subject))})
	}
	driver, state, failure := is.DriverInfo.PodName, is.ApplicationState.State, is.ApplicationState.ErrorMessage
	if is.ExecutionAttempts > was.ExecutionAttempts {
		say(false, "SparkApplicationSubmitted", "Requested driver pod %s.", driver)
	} else if is.SubmissionAttempts > was.SubmissionAttempts && state != v1beta2.StateFailed {
		say(true, "SparkApplicationSubmissionFailed", "%s", failure)
	}
	if state != was.ApplicationState.State {
		switch state {
		case v1beta2.StateRunning:
			if app.DriverRuns() {
				say(false, "SparkDriverRunning", "Driver pod %s runs.", driver)
			}
		case v1beta2.StateUnknown:
			say(true, "SparkDriverUnknown", "The node of driver pod %s does not report on it.", driver)
		case v1beta2.StateSucceeding:
			say(false, "SparkDriverCompleted", "Driver pod %s has succeeded.", driver)
		case v1beta2.StateFailing:
			say(true, "SparkDriverFailed", "%s", failure)
		case v1beta2.StateCompleted:
			say(false, "SparkApplicationCompleted", "Application %s has succeeded.", app.Name)
		case v1beta2.StateFailed:
			if !app.Withdrawn() {
				say(true, "SparkApplicationFailed", "%s", failure)
			}
		case v1beta2.StatePendingRerun:
			say(true, "SparkApplicationPendingRerun", "Application %s is to run again.", app.Name)
		case v1beta2.StateSuspended:
			say(false, "SparkApplicationSuspended", "Application %s is suspended, and has no pods.", app.Name)
		}
	}
	return append(events, executorEvents(was.ExecutorState, is.ExecutorState)...)
}

// executorEvents makes one event for each state, however many executors have entered it.
func executorEvents(was, is map[string]string) (events []plan.Event) {
	const named = 5
	entered := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(is)) {
		if was[name] != is[name] {
			entered[is[name]] = append(entered[is[name]], name)
		}
	}
	for _, state := range slices.Sorted(maps.Keys(entered)) {
		names := strings.Join(entered[state][:min(len(entered[state]), named)], ", ")
		if more := len(entered[state]) - named; more > 0 {
			names += fmt.Sprintf(" and %d more", more)
		}
		events = append(events, plan.Event{
			Warning: state == v1beta2.StateFailed, Reason: "SparkExecutor" + state[:1] + strings.ToLower(state[1:]), Message: "Now " + state + ": " + names + ".",
		})
	}
	return events
}
