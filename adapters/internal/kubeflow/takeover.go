package kubeflow

import (
	"cmp"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// takenOver reads a status that Kubeflow's operator wrote. Its latest attempt gets the number 0, whatever came before.
func (app *SparkApplication) takenOver() lifecycle.Status {
	stored, created := &app.Status, app.CreationTimestamp.UTC()
	word := stored.ApplicationState.State
	if word == "" {
		return lifecycle.Status{}
	}
	submitted := apache.ParseTime(stored.LastSubmissionAttemptTime, created)
	stopped := apache.ParseTime(stored.TerminationTime, submitted)
	executions := int64(max(stored.ExecutionAttempts, 0))
	submissions := max(int64(stored.SubmissionAttempts), executions)
	// A job that has failed without a driver has no time of termination, or no execution.
	unlaunched := word == v1beta2.StateSubmissionFailed || word == v1beta2.StateFailed && (executions == 0 || stored.DriverInfo.PodName == "")

	status := lifecycle.Status{
		History: lifecycle.History{{State: lifecycle.Submitted, At: created}},
		// Each try so far has failed, and the last one is counted when it stops.
		Attempt:      lifecycle.Attempt{Restarts: max(submissions-1, 0), Failures: max(executions-1, 0), SchedulingFailures: submissions - executions},
		Tally:        lifecycle.Tally{Submissions: submissions, Executions: executions, At: submitted, Executed: !unlaunched && executions > 0},
		Driver:       lifecycle.Driver{Name: stored.DriverInfo.PodName},
		SubmissionID: stored.SubmissionID, AppID: stored.SparkApplicationID,
	}
	if submissions == 0 {
		status.Tally.At = time.Time{}
	}
	enter := func(entries ...lifecycle.Entry) {
		for _, entry := range entries {
			entry.At = cmp.Or(entry.At, submitted)
			_ = status.Append(lifecycle.Application, entry) // These are all in order.
		}
	}
	requested, started := lifecycle.Entry{State: lifecycle.DriverRequested}, lifecycle.Entry{State: lifecycle.DriverStarted}
	failure := lifecycle.Entry{State: lifecycle.Failed, At: stopped, Message: stored.ApplicationState.ErrorMessage}
	switch word {
	case v1beta2.StateSubmitted:
		enter(requested)
	case v1beta2.StateRunning, v1beta2.StateUnknown:
		enter(requested, started)
		status.Roster.Driver = lifecycle.PodRunning
	case v1beta2.StateSucceeding, v1beta2.StateCompleted:
		enter(requested, started, lifecycle.Entry{State: lifecycle.Succeeded, At: stopped})
	case v1beta2.StateFailing, v1beta2.StateFailed, v1beta2.StateSubmissionFailed:
		if unlaunched {
			failure.State = lifecycle.SchedulingFailure
			status.Attempt.Failures, status.Attempt.SchedulingFailures = executions, max(submissions-executions-1, 0)
		} else {
			enter(requested, started)
		}
		enter(failure)
	case v1beta2.StatePendingRerun:
		status.History[0].State, status.Attempt.Failures = lifecycle.ScheduledToRestart, executions
	case v1beta2.StateInvalidating:
		enter(lifecycle.Entry{State: lifecycle.Suspended, SuspendReason: lifecycle.SpecUpdate})
		status.Attempt, status.Tally = lifecycle.Attempt{}, lifecycle.Tally{}
	case v1beta2.StateSuspending, v1beta2.StateSuspended:
		enter(lifecycle.Entry{State: lifecycle.Suspended, SuspendReason: lifecycle.SpecSuspend})
		if word == v1beta2.StateSuspending {
			status.Launch = &lifecycle.Launch{}
		}
	case v1beta2.StateResuming:
	default:
		// A state of a later release. What the driver does will tell, and no other is launched meanwhile.
		enter(requested)
	}
	if word == v1beta2.StateCompleted || word == v1beta2.StateFailed {
		enter(lifecycle.Entry{State: lifecycle.TerminatedWithoutReleaseResources, At: stopped})
	}
	if status.Tally.Executed && !status.Current().State.Running() {
		status.RunTime = max(stopped.Sub(submitted), 0)
	}
	// Kubeflow's operator has made these, and its users hold their addresses.
	status.Exposure.Done = status.Current().State.Running() && stored.DriverInfo.WebUIServiceName != ""
	return status
}
