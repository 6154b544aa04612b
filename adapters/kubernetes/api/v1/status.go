package v1

import "k8s.io/apimachinery/pkg/runtime"

// A status has one writer, and is written whole. The atomic markers keep its fields out of managedFields,
// which the API server works through on every write.

// ApplicationStatus is the stored state of a SparkApplication.
// +structType=atomic
type ApplicationStatus struct {
	Status `json:",inline"`

	// The latest driver pod. It is still named here after the pod is gone.
	DriverInfo *DriverInfo `json:"driverInfo,omitempty"`
	// The last executor that died or could not start, in this attempt or an earlier one.
	LastExecutorFailure *ExecutorFailure `json:"lastExecutorFailure,omitempty"`
	// The state in the words that Airflow's SparkKubernetesSensor reads.
	ApplicationState *ApplicationState `json:"applicationState,omitempty"`
	// The executors of a running application. Up to 15 seconds old, as are the next two.
	Executors *Workers `json:"executors,omitempty"`
	// The executor pods that are pending or running, terminating ones included.
	ActiveExecutors *int32 `json:"activeExecutors,omitempty"`
	// The executor pods that are ready, and not terminating.
	ReadyExecutors *int32 `json:"readyExecutors,omitempty"`
	// The SparkDefaults of the latest attempt.
	Defaults *InheritedDefaults `json:"defaults,omitempty"`
	// Spark's ID of the latest attempt whose driver started.
	SparkApplicationID string `json:"sparkApplicationId,omitempty"`
	// The Spark UI while the driver runs, and the history server afterwards, if the operator has their addresses.
	UIURL string `json:"uiURL,omitempty"`
}

// InheritedDefaults says which defaults an attempt has.
type InheritedDefaults struct {
	// Their names, the strongest first. The operator's own are "(operator)".
	Names []string `json:"names,omitempty"`
	// Identifies their content.
	Digest string `json:"digest,omitempty"`
	// Whether they hold a secret.
	Confidential bool `json:"confidential,omitempty"`
	// The deadline that the defaults of the first attempt gave, since it spans all attempts.
	ActiveDeadlineSeconds int64 `json:"activeDeadlineSeconds,omitempty"`
	// Their applicationTolerations, which hold for this attempt whatever becomes of them.
	ApplicationTolerations *runtime.RawExtension `json:"applicationTolerations,omitempty"`
}

// ClusterStatus is the stored state of a SparkCluster.
// +structType=atomic
type ClusterStatus struct {
	Status `json:",inline"`

	// The workers of a running cluster.
	Workers *Workers `json:"workers,omitempty"`
	// Numbers the defaults of the first start, which decide who may reach the master. Absent for the oldest.
	FirstDefaults int32 `json:"firstDefaults,omitempty"`
}

// Status is what both kinds store.
type Status struct {
	// The newest entry of stateTransitionHistory.
	CurrentState *State `json:"currentState,omitempty"`
	// The states so far, under decimal keys that count up. Old entries are dropped.
	StateTransitionHistory map[string]State `json:"stateTransitionHistory,omitempty"`
	// The counters of the current attempt.
	CurrentAttemptSummary *AttemptSummary `json:"currentAttemptSummary,omitempty"`
	// The attempt before the current one.
	PreviousAttemptSummary *AttemptSummary `json:"previousAttemptSummary,omitempty"`

	// Succeeded or Failed, once no further attempt will follow.
	Outcome string `json:"outcome,omitempty"`
	// Why it waits or has failed, in one word.
	Reason string `json:"reason,omitempty"`
	// How long the runs that have stopped took together. Time held, queued, suspended or backing off does not count.
	RunTimeMillis int64 `json:"runTimeMillis,omitempty"`
	// The same, for people.
	Duration string `json:"duration,omitempty"`
	// When the current run was launched, in RFC 3339.
	RunningSince string `json:"runningSince,omitempty"`
	// What its pods have requested and its queue has reserved, over all runs.
	Usage *Usage `json:"usage,omitempty"`
	// The generation of the spec that this status answers.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Facts with their causes: Complete, Failed, Ready, Suspended, Admitted,
	// UpToDate, Reconciling and Stalled.
	Conditions []Condition `json:"conditions,omitempty"`
	// The Kueue LocalQueue in which the resource waits or holds quota.
	Queue string `json:"queue,omitempty"`
	// The executors or workers against their quota, while that is elastic or pods wait for it. Up to five seconds old.
	Slots *Slots `json:"slots,omitempty"`
	// Stored before an attempt's objects are created, and removed once they are
	// released, so that a restart of the operator neither repeats nor forgets them.
	Launch *Launch `json:"launch,omitempty"`
}

// State is one entry of a history.
type State struct {
	// The name of the state, such as Submitted or RunningHealthy.
	CurrentStateSummary string `json:"currentStateSummary,omitempty"`
	// When the state was entered, in RFC 3339.
	LastTransitionTime string `json:"lastTransitionTime,omitempty"`
	// Why the state was entered.
	Message string `json:"message,omitempty"`
	// For Suspended: SpecSuspend, the default, KueueEviction or SpecUpdate.
	SuspendReason string `json:"suspendReason,omitempty"`
	// For Failed: Killed or DeadlineExceeded, if the operator ended the application for that.
	Reason string `json:"reason,omitempty"`
	// For an application's ending: the driver's core/v1 PodStatus at that moment.
	LastObservedDriverStatus *runtime.RawExtension `json:"lastObservedDriverStatus,omitempty"`
}

// Summary returns the name of the state, or "" for nil.
func (s *State) Summary() string {
	if s == nil {
		return ""
	}
	return s.CurrentStateSummary
}

// AttemptSummary describes one attempt.
type AttemptSummary struct {
	// The attempt's number and the restart counters.
	AttemptInfo *AttemptInfo `json:"attemptInfo,omitempty"`
	// The states of a finished attempt, when history is trimmed.
	StateTransitionHistory map[string]State `json:"stateTransitionHistory,omitempty"`
}

// AttemptInfo numbers an attempt and counts the restarts that led to it.
type AttemptInfo struct {
	// The number of the attempt, from 0.
	// +optional
	ID int64 `json:"id"`
	// The restarts that count against maxRestartAttempts.
	// +optional
	RestartCounter int64 `json:"restartCounter"`
	// The consecutive failures of an application.
	FailureRestartCounter *int64 `json:"failureRestartCounter,omitempty"`
	// The consecutive scheduling failures of an application.
	SchedulingFailureRestartCounter *int64 `json:"schedulingFailureRestartCounter,omitempty"`
}

// Condition is a fact with its cause. It has the fields of a meta/v1 Condition.
type Condition struct {
	// The name of the fact.
	Type string `json:"type,omitempty"`
	// True or False.
	Status string `json:"status,omitempty"`
	// The cause, in one word.
	Reason string `json:"reason,omitempty"`
	// The cause, in a sentence.
	Message string `json:"message,omitempty"`
	// When status last changed, in RFC 3339.
	LastTransitionTime string `json:"lastTransitionTime,omitempty"`
	// Set only on Complete and Failed, and then to 2147483647: they are final, so they hold for every later generation.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// DriverInfo identifies a driver pod.
type DriverInfo struct {
	// The name of the pod.
	PodName string `json:"podName,omitempty"`
	// The UID of the pod.
	PodUID string `json:"podUID,omitempty"`
}

// ExecutorFailure tells of an executor whose pod may be gone.
type ExecutorFailure struct {
	// The attempt that it belonged to.
	// +optional
	Attempt int64 `json:"attempt"`
	// The name of the pod.
	PodName string `json:"podName,omitempty"`
	// The cause, in one word, such as OOMKilled, Evicted or ImagePullBackOff.
	Reason string `json:"reason,omitempty"`
	// The cause, in a sentence.
	Message string `json:"message,omitempty"`
	// When it failed, or if the pod does not say, when that was created. In RFC 3339.
	Time string `json:"time,omitempty"`
	// When this was stored, in RFC 3339.
	RecordedTime string `json:"recordedTime,omitempty"`
}

// ApplicationState is a coarse state for orchestrators.
type ApplicationState struct {
	// SUBMITTED, RUNNING, SUSPENDED, SUCCEEDING, FAILING or PENDING_RERUN; and
	// COMPLETED or FAILED once no further attempt will follow.
	State string `json:"state,omitempty"`
}

// Workers counts a cluster's workers, or an application's executors.
type Workers struct {
	// Those that are ready.
	// +optional
	Ready int32 `json:"ready"`
	// The replicas of the worker StatefulSet, or the executors that the driver asks for.
	// +optional
	Wanted int32 `json:"wanted"`
	// Both counts, as ready/wanted.
	Summary string `json:"summary,omitempty"`
}
