package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/platform"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
)

const (
	// ScheduleKind is the kind of a [ScheduledSparkApplication].
	ScheduleKind = "ScheduledSparkApplication"
	// LabelSchedule holds the name of a run's schedule.
	LabelSchedule = "sparkoperator.k8s.io/scheduled-app-name"
)

// ScheduledSparkApplication creates a SparkApplication at each due time, and never two for one.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations="api-approved.kubernetes.io=unapproved superset of the definition by Kubeflow"
// +kubebuilder:resource:shortName=scheduledsparkapp
// +kubebuilder:printcolumn:name="Schedule",type=string,JSONPath=`.spec.schedule`
// +kubebuilder:printcolumn:name="TimeZone",type=string,JSONPath=`.spec.timeZone`
// +kubebuilder:printcolumn:name="Suspend",type=string,JSONPath=`.spec.suspend`
// +kubebuilder:printcolumn:name="Last Run",type=date,JSONPath=`.status.lastRun`
// +kubebuilder:printcolumn:name="Last Run Name",type=string,JSONPath=`.status.lastRunName`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
type ScheduledSparkApplication struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// What to run, and when. An edit leaves the runs that exist alone.
	Spec ScheduleSpec `json:"spec"`
	// What the operator has done and seen.
	// +optional
	Status ScheduleStatus `json:"status,omitzero"`
}

// ScheduleSpec describes a schedule.
type ScheduleSpec struct {
	// Five cron fields such as "30 2 * * *", a name such as "@daily", or "@every 10m". It may begin with CRON_TZ=ZONE.
	Schedule string `json:"schedule"`
	// A zone such as Europe/Berlin. The default is Local, the operator's.
	TimeZone string `json:"timeZone,omitempty"`
	// What a due time does while an earlier run has not ended: Allow, the default, starts beside it.
	// Forbid waits for it. Replace deletes it, and waits for its pods.
	ConcurrencyPolicy string `json:"concurrencyPolicy,omitempty"`
	// While true, no run starts. Those that exist go on.
	Suspend bool `json:"suspend,omitempty"`
	// How many runs that have succeeded are kept when the next starts. The default is 1.
	SuccessfulRunHistoryLimit *int32 `json:"successfulRunHistoryLimit,omitempty"`
	// The same for runs that have failed.
	FailedRunHistoryLimit *int32 `json:"failedRunHistoryLimit,omitempty"`
	// The spec of each run.
	Template SparkApplicationSpec `json:"template"`
}

// ScheduleStatus is the stored state of a ScheduledSparkApplication. Its times are in RFC 3339.
type ScheduleStatus struct {
	// Scheduled, or FailedValidation if the schedule or its zone cannot be read.
	ScheduleState string `json:"scheduleState,omitempty"`
	// Why it can start no run.
	Reason string `json:"reason,omitempty"`
	// The next due time. It is in the past while its run waits.
	// +nullable
	NextRun string `json:"nextRun,omitempty"`
	// When the last run was started.
	// +nullable
	LastRun string `json:"lastRun,omitempty"`
	// That run.
	LastRunName string `json:"lastRunName,omitempty"`
	// The runs that had succeeded by then and are kept, newest first, 100 at most.
	PastSuccessfulRunNames []string `json:"pastSuccessfulRunNames,omitempty"`
	// The same for runs that had failed.
	PastFailedRunNames []string `json:"pastFailedRunNames,omitempty"`

	// Ready is false while the spec is invalid or a run cannot be created.
	Conditions []v1.Condition `json:"conditions,omitempty"`
	// The generation of the spec that this status answers.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// The operator's own record. Its form may change.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Firesteel *ScheduleRecord `json:"firesteel,omitempty"`
}

// ScheduleRecord is what a SparkSchedule stores, as far as the other fields lack it.
type ScheduleRecord struct {
	platform.ScheduleStatus `json:",inline"`
	// The next time that Kubeflow's operator had stored, until that has passed.
	Promised string `json:"promised,omitempty"`
}
