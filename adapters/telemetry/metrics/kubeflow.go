package metrics

import (
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
)

// States of Kubeflow's applications and executors.
const (
	stateRunning          = "RUNNING"
	stateUnknown          = "UNKNOWN"
	stateCompleted        = "COMPLETED"
	stateFailed           = "FAILED"
	stateSubmissionFailed = "SUBMISSION_FAILED"
)

// record counts only what a change adds. What an application did before it was first seen has been counted by another process.
func (k *kubeflowMetrics) record(change kube.Change[kinds.Resource], now time.Time) {
	old, wasSeen := change.Old.(*kubeflow.SparkApplication)
	app, isSeen := change.Object.(*kubeflow.SparkApplication)
	isSeen = isSeen && !change.Gone

	k.mu.Lock()
	defer k.mu.Unlock()
	// The gauges move by the difference, so that no scrape sees a dip.
	moved := map[*kubeflowSeries]running{}
	if wasSeen {
		series := k.seriesOf(old)
		moved[series] = moved[series].plus(&old.Status, -1)
	}
	if isSeen {
		series := k.seriesOf(app)
		moved[series] = moved[series].plus(&app.Status, 1)
		if wasSeen && old.UID == app.UID {
			series.countApplication(&old.Status, &app.Status, seconds(app.CreationTimestamp.Time, now))
			series.countExecutors(old.Status.ExecutorState, app.Status.ExecutorState)
		}
	}
	for series, by := range moved {
		series.running.Add(by.applications)
		series.executorsRunning.Add(by.executors)
	}
}

type running struct{ applications, executors float64 }

func (r running) plus(status *v1beta2.SparkApplicationStatus, sign float64) running {
	r.applications += sign * oneIf(status.ApplicationState.State == stateRunning)
	for _, state := range status.ExecutorState {
		r.executors += sign * oneIf(state == stateRunning)
	}
	return r
}

func (s *kubeflowSeries) countApplication(before, after *v1beta2.SparkApplicationStatus, age float64) {
	left, state := before.ApplicationState.State, after.ApplicationState.State
	if left == "" && state != "" {
		s.created.Inc()
	}
	// The state does not tell of a launch: a job is SUBMITTED while it is queued, too.
	if after.ExecutionAttempts > before.ExecutionAttempts {
		s.submitted.Inc()
		if after.SubmissionAttempts == 1 {
			s.submitLatency.observe(age)
		}
	}
	if state == stateSubmissionFailed && (left != state || after.SubmissionAttempts > before.SubmissionAttempts) {
		s.submissionsFailed.Inc()
	}
	switch {
	case state == left:
	case state == stateRunning && left != stateUnknown && after.ExecutionAttempts == 1:
		s.startLatency.observe(age)
	case state == stateCompleted:
		s.succeeded.count(after)
	case state == stateFailed:
		s.failed.count(after)
	}
}

func (o outcome) count(status *v1beta2.SparkApplicationStatus) {
	o.total.Inc()
	began, unbegun := time.Parse(time.RFC3339, status.LastSubmissionAttemptTime)
	ended, unended := time.Parse(time.RFC3339, status.TerminationTime)
	if unbegun == nil && unended == nil {
		o.executionTime.Observe(seconds(began, ended))
	}
}

func (s *kubeflowSeries) countExecutors(before, after map[string]string) {
	for name, state := range after {
		switch left := before[name]; {
		// One that has vanished takes the job's outcome, which is not its own.
		case left == stateCompleted || left == stateFailed || left == stateUnknown:
		case state == stateCompleted:
			s.executorsSucceeded.Inc()
		case state == stateFailed:
			s.executorsFailed.Inc()
		}
	}
}
