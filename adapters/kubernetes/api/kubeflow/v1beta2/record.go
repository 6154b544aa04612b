package v1beta2

import v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"

// Record is what the operator needs beyond Kubeflow's own fields. Its conditions stand beside those, where clients look.
type Record struct {
	v1.ApplicationStatus `json:",inline"`

	// Identifies the spec that this status is about.
	SpecDigest string `json:"specDigest,omitempty"`
	// The tries at running that spec.
	Tally Tally `json:"tally,omitzero"`
	// The submission ID of the latest driver that was seen.
	SubmissionID string `json:"submissionID,omitempty"`
	// Tells one takeover from the next, since each numbers the attempts anew.
	Takeover string `json:"takeover,omitempty"`
	// The driver's phase, once it has left Pending.
	DriverPhase string `json:"driverPhase,omitempty"`
	// When that or the executors' states last changed.
	ListedTime string `json:"listedTime,omitempty"`
	// What is deleted once the driver has stopped.
	Companions []Companion `json:"companions,omitempty"`
	// Whether those of the attempt exist.
	Exposed bool `json:"exposed,omitempty"`
}

// Tally counts submissions, and those of them that created a driver.
type Tally struct {
	Submissions  int64  `json:"submissions,omitempty"`
	Executions   int64  `json:"executions,omitempty"`
	LastTime     string `json:"lastTime,omitempty"`
	LastExecuted bool   `json:"lastExecuted,omitempty"`
}

// Companion names an object that serves the driver.
type Companion struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
}

// The values of ApplicationState.State. An executor is PENDING, RUNNING, COMPLETED, FAILED or UNKNOWN.
const (
	StatePending          = "PENDING"
	StateSubmitted        = "SUBMITTED"
	StateRunning          = "RUNNING"
	StateUnknown          = "UNKNOWN"
	StateSucceeding       = "SUCCEEDING"
	StateCompleted        = "COMPLETED"
	StateFailing          = "FAILING"
	StateFailed           = "FAILED"
	StateSubmissionFailed = "SUBMISSION_FAILED"
	StatePendingRerun     = "PENDING_RERUN"
	StateInvalidating     = "INVALIDATING"
	StateSuspending       = "SUSPENDING"
	StateSuspended        = "SUSPENDED"
	StateResuming         = "RESUMING"
)
