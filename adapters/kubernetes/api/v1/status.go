package v1

import "k8s.io/apimachinery/pkg/runtime"

// ApplicationStatus is the stored state of a SparkApplication.
type ApplicationStatus struct {
	Status `json:",inline"`
}

// ClusterStatus is the stored state of a SparkCluster.
type ClusterStatus struct {
	Status `json:",inline"`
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
}

// State is one entry of a history.
type State struct {
	// The name of the state, such as Submitted or RunningHealthy.
	CurrentStateSummary string `json:"currentStateSummary,omitempty"`
	// When the state was entered, in RFC 3339.
	LastTransitionTime string `json:"lastTransitionTime,omitempty"`
	// Why the state was entered.
	Message string `json:"message,omitempty"`
	// For Suspended: SpecSuspend, the default, or KueueEviction.
	SuspendReason string `json:"suspendReason,omitempty"`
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
