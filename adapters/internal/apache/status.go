// Package apache holds the kinds of spark.apache.org. It turns their types into jobs and the
// domain's values, and a status back into what is stored. It talks to no cluster.
package apache

import (
	"fmt"
	"math"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// Summary returns the little that caches and metrics need of a status.
func Summary(stored *v1.Status) (summary kinds.Summary) {
	if current := stored.CurrentState; current != nil {
		summary.State, summary.Since = lifecycle.State(current.CurrentStateSummary), ParseTime(current.LastTransitionTime, time.Time{})
	}
	if stored.Launch != nil {
		summary.LaunchedSpec = stored.Launch.SpecDigest
	}
	summary.Queue, summary.Slots = stored.Queue, readSlots(stored.Slots).SlotCounts
	return summary
}

// ReadApplicationStatus returns an application's status, repaired if need be.
func ReadApplicationStatus(stored *v1.ApplicationStatus, created metav1.Time) lifecycle.Status {
	status := readStatus(&stored.Status, created.UTC())
	if driver := stored.DriverInfo; driver != nil {
		status.Driver = lifecycle.Driver{Name: driver.PodName, UID: driver.PodUID}
	}
	if f := stored.LastExecutorFailure; f != nil {
		status.ExecutorFailure = lifecycle.ExecutorFailure{
			Attempt: f.Attempt, Pod: f.PodName, Reason: f.Reason, Message: f.Message,
			At: ParseTime(f.Time, time.Time{}), RecordedAt: ParseTime(f.RecordedTime, time.Time{}),
		}
	}
	if counts := stored.Executors; counts != nil {
		status.Executors = lifecycle.Executors{Wanted: counts.Wanted, Active: orZero(stored.ActiveExecutors), Ready: counts.Ready}
	}
	status.AppID, status.UIURL, status.Inherited = stored.SparkApplicationID, stored.UIURL, readInherited(stored.Defaults)
	return status
}

// ApplicationStatus returns what to store in place of stored, whose entries keep their text.
func ApplicationStatus(status lifecycle.Status, stored *v1.ApplicationStatus) v1.ApplicationStatus {
	next := v1.ApplicationStatus{Status: writeStatus(lifecycle.Application, status, &stored.Status)}
	if status.Driver != (lifecycle.Driver{}) {
		next.DriverInfo = &v1.DriverInfo{PodName: status.Driver.Name, PodUID: status.Driver.UID}
	}
	if f := status.ExecutorFailure; f != (lifecycle.ExecutorFailure{}) {
		next.LastExecutorFailure = &v1.ExecutorFailure{
			Attempt: f.Attempt, PodName: f.Pod, Reason: f.Reason, Message: f.Message, Time: FormatTime(f.At), RecordedTime: FormatTime(f.RecordedAt),
		}
	}
	if counts := status.Executors; counts != (lifecycle.Executors{}) {
		next.Executors, next.ActiveExecutors, next.ReadyExecutors = readyOf(counts.Ready, counts.Wanted), &counts.Active, &counts.Ready
	}
	next.SparkApplicationID, next.UIURL, next.Defaults = status.AppID, status.UIURL, writeInherited(status.Inherited)
	next.ApplicationState = &v1.ApplicationState{State: coarseState(status)}
	return next
}

// ClusterStatus returns what to store in place of stored, whose entries keep their text.
func ClusterStatus(status lifecycle.Status, stored *v1.ClusterStatus) v1.ClusterStatus {
	next := v1.ClusterStatus{Status: writeStatus(lifecycle.Cluster, status, &stored.Status), FirstDefaults: int32(status.FirstDefaults)}
	if workers := status.Workers; workers != (lifecycle.Workers{}) || status.Current().State == lifecycle.RunningHealthy {
		next.Workers = readyOf(workers.Ready, workers.Wanted)
	}
	return next
}

func readyOf(ready, wanted int32) *v1.Workers {
	return &v1.Workers{Ready: ready, Wanted: wanted, Summary: fmt.Sprintf("%d/%d", ready, wanted)}
}

// coarseState never says FAILED while a retry is left: Airflow would give up.
func coarseState(status lifecycle.Status) string {
	switch state := status.Current().State; {
	case status.Outcome == lifecycle.Succeeded:
		return "COMPLETED"
	case status.Outcome == lifecycle.Failed || state.Terminal():
		return "FAILED"
	case state == lifecycle.Suspended:
		return "SUSPENDED"
	case state == lifecycle.Succeeded:
		return "SUCCEEDING"
	case state.Failure():
		return "FAILING"
	case state == lifecycle.ScheduledToRestart:
		return "PENDING_RERUN"
	case state.Running() && state != lifecycle.DriverRequested:
		return "RUNNING"
	}
	return "SUBMITTED"
}

func readStatus(stored *v1.Status, created time.Time) lifecycle.Status {
	status := lifecycle.Status{
		History:            withCurrent(readHistory(stored.StateTransitionHistory, created), stored.CurrentState, created),
		Attempt:            readAttempt(stored.CurrentAttemptSummary),
		Launch:             readLaunch(stored.Launch),
		RunTime:            orZero(duration(&stored.RunTimeMillis)),
		Usage:              readUsage(stored.Usage),
		Slots:              readSlots(stored.Slots),
		Queue:              stored.Queue,
		Outcome:            lifecycle.State(stored.Outcome),
		ObservedGeneration: stored.ObservedGeneration,
		Conditions:         ReadConditions(stored.Conditions, created),
	}
	if previous := stored.PreviousAttemptSummary; previous != nil {
		status.Previous = &lifecycle.PreviousAttempt{Attempt: readAttempt(previous), History: readHistory(previous.StateTransitionHistory, created)}
	}
	return status
}

func writeStatus(kind lifecycle.Kind, status lifecycle.Status, stored *v1.Status) v1.Status {
	next := v1.Status{
		StateTransitionHistory: writeHistory(status.History, stored),
		CurrentAttemptSummary:  writeAttempt(kind, status.Attempt),
		Launch:                 writeLaunch(status.Launch),
		Reason:                 status.Reason(),
		Usage:                  writeUsage(status.Usage),
		Slots:                  writeSlots(status.Slots),
		Queue:                  status.Queue,
		Outcome:                string(status.Outcome),
		ObservedGeneration:     status.ObservedGeneration,
		Conditions:             WriteConditions(status.Conditions),
	}
	writeRunTime(status, &next)
	if len(status.History) > 0 {
		next.CurrentState = new(writeEntry(status.Current(), stored))
	}
	if previous := status.Previous; previous != nil {
		next.PreviousAttemptSummary = writeAttempt(kind, previous.Attempt)
		next.PreviousAttemptSummary.StateTransitionHistory = writeHistory(previous.History, stored)
	}
	return next
}

// ReadConditions dates a condition without a usable time at created.
func ReadConditions(stored []v1.Condition, created time.Time) []lifecycle.Condition {
	return each(stored, func(c v1.Condition) lifecycle.Condition {
		return lifecycle.Condition{
			Type: lifecycle.ConditionType(c.Type), True: c.Status == string(metav1.ConditionTrue),
			Reason: c.Reason, Message: c.Message, Since: ParseTime(c.LastTransitionTime, created).Truncate(time.Second),
		}
	})
}

// WriteConditions returns conditions as they are stored.
func WriteConditions(conditions []lifecycle.Condition) []v1.Condition {
	return each(conditions, func(c lifecycle.Condition) v1.Condition {
		truth := metav1.ConditionFalse
		if c.True {
			truth = metav1.ConditionTrue
		}
		written := v1.Condition{Type: string(c.Type), Status: string(truth), Reason: c.Reason, Message: c.Message, LastTransitionTime: FormatTime(c.Since)}
		if c.Type == lifecycle.ConditionComplete || c.Type == lifecycle.ConditionFailed {
			// These are final. kubectl wait would otherwise distrust them after an edit, until an operator has seen that.
			written.ObservedGeneration = math.MaxInt32
		}
		return written
	})
}

func readAttempt(summary *v1.AttemptSummary) lifecycle.Attempt {
	if summary == nil || summary.AttemptInfo == nil {
		return lifecycle.Attempt{}
	}
	info := summary.AttemptInfo
	return lifecycle.Attempt{
		ID:                 counter(info.ID),
		Restarts:           counter(info.RestartCounter),
		Failures:           counter(ptr.Deref(info.FailureRestartCounter, 0)),
		SchedulingFailures: counter(ptr.Deref(info.SchedulingFailureRestartCounter, 0)),
	}
}

// counter brings a stored count into the range in which it can be raised.
func counter(stored int64) int64 { return min(max(stored, 0), lifecycle.MaxCount) }

func writeAttempt(kind lifecycle.Kind, attempt lifecycle.Attempt) *v1.AttemptSummary {
	info := &v1.AttemptInfo{ID: attempt.ID, RestartCounter: attempt.Restarts}
	if kind == lifecycle.Application {
		info.FailureRestartCounter, info.SchedulingFailureRestartCounter = &attempt.Failures, &attempt.SchedulingFailures
	}
	return &v1.AttemptSummary{AttemptInfo: info}
}

// each converts a list. An empty one becomes nil, as it would when stored.
func each[From, To any](list []From, convert func(From) To) []To {
	var converted []To
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}
