package kubeflow

import (
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// stateOf says in Kubeflow's words where an application is. Clients act on them, so each is chosen for what they do.
func (app *SparkApplication) stateOf(status lifecycle.Status) string {
	switch state := status.Current().State; {
	case status.Outcome == lifecycle.Succeeded:
		return v1beta2.StateCompleted
	case status.Outcome == lifecycle.Failed || state.Terminal():
		return v1beta2.StateFailed
	case state == lifecycle.Succeeded:
		return v1beta2.StateSucceeding
	case state == lifecycle.SchedulingFailure && !status.Tally.Executed:
		// Kueue's integration takes SUBMISSION_FAILED for the end, and the retry would run outside the quota.
		if _, retried := app.restartPolicy().Next(status); retried && app.Labels[wellknown.LabelQueue] != "" {
			return v1beta2.StatePendingRerun
		}
		return v1beta2.StateSubmissionFailed
	case state.Failure():
		return v1beta2.StateFailing
	case state == lifecycle.Suspended:
		return suspendedState(status)
	case state.Waiting():
		return app.waitingState(status)
	case status.Roster.Driver == lifecycle.PodUnknown:
		return v1beta2.StateUnknown
	case status.Roster.Driver == "" && state == lifecycle.DriverRequested:
		return v1beta2.StateSubmitted
	}
	return v1beta2.StateRunning
}

// DriverRuns tells a RUNNING that is meant from one that only keeps the quota of a driver that is being stopped.
func (app *SparkApplication) DriverRuns() bool {
	return app.Status.ApplicationState.State == v1beta2.StateRunning && app.Summary().State != lifecycle.Suspended
}

// Withdrawn reports whether it was deleted before it had an outcome. Its last status is FAILED, but it has not failed.
func (app *SparkApplication) Withdrawn() bool {
	return app.DeletionTimestamp != nil && app.Status.TerminationTime == ""
}

func suspendedState(status lifecycle.Status) string {
	switch reason := status.Current().SuspendReason; {
	case reason == lifecycle.SpecUpdate:
		return v1beta2.StateInvalidating
	// Kueue's integration gives the quota away in any other state.
	case status.Launch != nil:
		return v1beta2.StateRunning
	case reason == lifecycle.KueueEviction:
		return v1beta2.StateSubmitted
	case len(status.Companions) > 0:
		return v1beta2.StateSuspending
	}
	return v1beta2.StateSuspended
}

func (app *SparkApplication) waitingState(status lifecycle.Status) string {
	switch before := restart.Cause(status); {
	// In any other state, Airflow would begin to follow a driver that does not exist.
	case status.Launch != nil || status.Queue != "":
	case app.Spec.Suspend:
		return v1beta2.StateSuspended
	case status.Current().State == lifecycle.ScheduledToRestart || before.SuspendReason == lifecycle.SpecUpdate:
		return v1beta2.StatePendingRerun
	case before.SuspendReason == lifecycle.SpecSuspend:
		return v1beta2.StateResuming
	}
	return v1beta2.StateSubmitted
}
