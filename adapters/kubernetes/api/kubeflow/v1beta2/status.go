package v1beta2

import v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"

// SparkApplicationStatus is the stored state of a SparkApplication.
// +structType=atomic
type SparkApplicationStatus struct {
	// The state, in Kubeflow's words.
	ApplicationState ApplicationState `json:"applicationState,omitzero,omitempty"`
	// The latest driver, and its UI.
	// +optional
	DriverInfo DriverInfo `json:"driverInfo"`
	// The state of each executor, by its pod's name.
	ExecutorState map[string]string `json:"executorState,omitempty"`
	// Spark's ID of the latest attempt.
	SparkApplicationID string `json:"sparkApplicationId,omitempty"`
	// Identifies the latest submission. Its pods have it as a label.
	SubmissionID string `json:"submissionID,omitempty"`
	// The submissions since the last edit.
	SubmissionAttempts int32 `json:"submissionAttempts,omitempty"`
	// Those of them that created a driver.
	ExecutionAttempts int32 `json:"executionAttempts,omitempty"`
	// When the latest submission began.
	// +nullable
	LastSubmissionAttemptTime string `json:"lastSubmissionAttemptTime,omitempty"`
	// When the driver was seen to end.
	// +nullable
	TerminationTime string `json:"terminationTime,omitempty"`

	// The standard conditions.
	Conditions []v1.Condition `json:"conditions,omitempty"`
	// The generation of the spec that this status follows from.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// The operator's own record. Its form may change.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Firesteel *Record `json:"firesteel,omitempty"`
}

// ApplicationState is a state and its cause.
type ApplicationState struct {
	// Such as SUBMITTED, RUNNING, COMPLETED or FAILED.
	State string `json:"state"`
	// Why it has failed.
	ErrorMessage string `json:"errorMessage,omitempty"`
}

// DriverInfo names a driver and the ways to its UI.
type DriverInfo struct {
	// The driver pod.
	PodName string `json:"podName,omitempty"`
	// The UI's Service.
	WebUIServiceName string `json:"webUIServiceName,omitempty"`
	// That Service's port.
	WebUIPort int32 `json:"webUIPort,omitempty"`
	// That Service's address, as IP:PORT.
	WebUIAddress string `json:"webUIAddress,omitempty"`
	// The UI's Ingress.
	WebUIIngressName string `json:"webUIIngressName,omitempty"`
	// That Ingress's URL.
	WebUIIngressAddress string `json:"webUIIngressAddress,omitempty"`
}
