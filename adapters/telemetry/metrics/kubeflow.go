package metrics

import (
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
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
			series.countApplication(&old.Status, app, seconds(app.CreationTimestamp.Time, now))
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
	// The cache may keep nothing of such a one to subtract later.
	if state := status.ApplicationState.State; state == v1beta2.StateCompleted || state == v1beta2.StateFailed {
		return r
	}
	r.applications += sign * oneIf(status.ApplicationState.State == v1beta2.StateRunning)
	for _, state := range status.ExecutorState {
		r.executors += sign * oneIf(state == v1beta2.StateRunning)
	}
	return r
}

func (s *kubeflowSeries) countApplication(before *v1beta2.SparkApplicationStatus, app *kubeflow.SparkApplication, age float64) {
	after := &app.Status
	left, state := before.ApplicationState.State, after.ApplicationState.State
	if left == "" && state != "" {
		s.created.Inc()
	}
	// The state tells of neither: a queued job is SUBMITTED before its launch, and SUBMISSION_FAILED may be skipped.
	if after.ExecutionAttempts > before.ExecutionAttempts {
		s.submitted.Inc()
		if after.SubmissionAttempts == 1 {
			s.submitLatency.observe(age)
		}
	} else if after.SubmissionAttempts > before.SubmissionAttempts {
		s.submissionsFailed.Inc()
	}
	switch {
	case state == left:
	case app.DriverRuns() && left != v1beta2.StateUnknown && after.ExecutionAttempts == 1:
		s.startLatency.observe(age)
	case state == v1beta2.StateCompleted:
		s.succeeded.count(after)
	case state == v1beta2.StateFailed && !app.Withdrawn():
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
		case left == v1beta2.StateCompleted || left == v1beta2.StateFailed || left == v1beta2.StateUnknown:
		case state == v1beta2.StateCompleted:
			s.executorsSucceeded.Inc()
		case state == v1beta2.StateFailed:
			s.executorsFailed.Inc()
		}
	}
}
