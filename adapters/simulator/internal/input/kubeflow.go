package input

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/application"
)

// kubeflowStatus returns the status that Kubeflow's own operator has stored, if that is all there is.
func kubeflowStatus(doc manifest.Document) (status v1beta2.SparkApplicationStatus, found bool) {
	if !bytes.Contains(doc.JSON, []byte(`"applicationState"`)) {
		return status, false
	}
	var object struct {
		Status v1beta2.SparkApplicationStatus `json:"status"`
	}
	err := json.Unmarshal(doc.JSON, &object)
	return object.Status, err == nil && object.Status.ApplicationState.State != "" && object.Status.Firesteel == nil
}

// replayKubeflow turns such a status into runs. It has the times of the last attempt, and the number of the others.
func (l *loader) replayKubeflow(j *job, doc manifest.Document, resource kinds.Resource, status v1beta2.SparkApplicationStatus) {
	start := l.storedTime(doc, "status.lastSubmissionAttemptTime", status.LastSubmissionAttemptTime)
	end := l.storedTime(doc, "status.terminationTime", status.TerminationTime)
	if !end.IsZero() && end.Before(start) {
		l.found.Refuse("%s: is before lastSubmissionAttemptTime", findings.At(doc, "status.terminationTime"))
	}
	// Kueue keeps a job suspended while it waits, which belongs to the old quota.
	j.Policy.Suspend = j.Policy.Suspend && !j.namedQueue
	// An edit runs an application again, however old it is.
	if edited := resource.GetGeneration() > 1 && !j.namedQueue && status.SubmissionAttempts <= 1; !start.IsZero() && (edited || j.arrival.Date.IsZero()) {
		j.arrival.Date = start
	}

	var last workload.Run
	switch state := status.ApplicationState.State; state {
	case v1beta2.StateSubmissionFailed, v1beta2.StateFailed, v1beta2.StateFailing, v1beta2.StateCompleted, v1beta2.StateSucceeding:
		if state != v1beta2.StateCompleted && state != v1beta2.StateSucceeding {
			last.ExitCode = 1
		}
		if state == v1beta2.StateSubmissionFailed || state == v1beta2.StateFailed && status.ExecutionAttempts == 0 && (status.SubmissionAttempts > 0 || start.IsZero()) {
			// The stored message may hold the whole output of spark-submit.
			last.Rejection = "Kubeflow's operator could not submit it."
		} else if start.IsZero() || end.IsZero() {
			return
		} else {
			last.Duration, j.ended = end.Sub(start), end
		}
	case v1beta2.StateSubmitted, v1beta2.StateRunning, v1beta2.StateUnknown:
		if start.IsZero() {
			return
		}
		l.unended = append(l.unended, unendedRun{j, start})
	case v1beta2.StatePendingRerun, v1beta2.StateInvalidating, v1beta2.StateSuspending, v1beta2.StateSuspended, v1beta2.StateResuming:
		return
	default:
		l.found.Refuse("%s: %.60q is not a state of Kubeflow's operator, such as COMPLETED or FAILED", findings.At(doc, "status.applicationState.state"), state)
		return
	}

	// The times include the driver's start.
	j.StartDelay, j.Policy.Suspend = new(time.Duration), false
	if earlier := min(int(status.ExecutionAttempts), maxReplayedRuns) - 1; earlier > 0 && last.Rejection == "" {
		each := max(0, start.Sub(j.arrival.Date)/time.Duration(status.ExecutionAttempts-1))
		if !j.ended.IsZero() {
			each = min(each, last.Duration)
		}
		for range earlier {
			j.Runs = append(j.Runs, runs(each, []bool{true})...)
		}
		l.found.Warn("Kubeflow's operator keeps only the times of the last attempt; each earlier one fails after as long, or as long as there was time for")
	}
	j.Runs = append(j.Runs, last)
	j.Policy.Restart = application.DefaultPolicy().Restart
	j.Policy = allowing(*j.Policy, len(j.Runs))
}

// storedTime reads a time that may be absent, which the export cannot be older than.
func (l *loader) storedTime(doc manifest.Document, path, text string) time.Time {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil && text != "" {
		l.found.Refuse("%s: %.60q is not a time as Kubernetes writes it, such as 2026-03-25T08:30:00Z", findings.At(doc, path), text)
	}
	if at.After(l.exported) {
		l.exported = at
	}
	return at.UTC()
}
