package platform

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
)

// SparkSchedule creates a SparkApplication at each due time, and never two for one.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=sparksched
// +kubebuilder:printcolumn:name="Schedule",type=string,JSONPath=`.spec.schedule`
// +kubebuilder:printcolumn:name="Timezone",type=string,JSONPath=`.spec.timeZone`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Last Run",type=string,JSONPath=`.status.lastRun.name`
// +kubebuilder:printcolumn:name="Next",type=string,JSONPath=`.status.nextScheduleTime`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type SparkSchedule struct {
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
	// Five cron fields such as "30 2 * * *", a name such as "@daily", or "@every 10m".
	Schedule string `json:"schedule"`
	// A zone such as Europe/Berlin. The default is UTC.
	TimeZone string `json:"timeZone,omitempty"`
	// What a due time does while an earlier run has not ended: Forbid, the default, waits for it.
	// Replace deletes it, and waits for its pods. Allow starts beside it.
	// +kubebuilder:validation:Enum=Allow;Forbid;Replace
	ConcurrencyPolicy string `json:"concurrencyPolicy,omitempty"`
	// How late a run may start. Without it, a run may start until the next is due.
	StartingDeadlineSeconds *int64 `json:"startingDeadlineSeconds,omitempty"`
	// While true, no run starts. Those that exist go on.
	Suspend bool `json:"suspend,omitempty"`
	// How many runs that have succeeded are kept. The default is 3.
	SuccessfulJobsHistoryLimit *int64 `json:"successfulJobsHistoryLimit,omitempty"`
	// How many runs that have failed are kept. The default is 1.
	FailedJobsHistoryLimit *int64 `json:"failedJobsHistoryLimit,omitempty"`
	// The SparkApplication of each run.
	Template Template `json:"template"`
}

// Template describes a run.
type Template struct {
	// The run's labels and annotations.
	// +optional
	Metadata TemplateMetadata `json:"metadata,omitzero"`
	// The run's spec.
	Spec v1.ApplicationSpec `json:"spec"`
}

// TemplateMetadata is the part of a run's metadata that a template may set.
type TemplateMetadata struct {
	// The labels, such as the queue's.
	Labels map[string]string `json:"labels,omitempty"`
	// The annotations.
	Annotations map[string]string `json:"annotations,omitempty"`
}

// ScheduleStatus is the stored state of a SparkSchedule. Its times are in RFC 3339.
type ScheduleStatus struct {
	// Each due time up to this has its run, or will never get one.
	SettledThrough string `json:"settledThrough,omitempty"`
	// The schedule and zone that these times were worked out from.
	Timetable string `json:"timetable,omitempty"`
	// The latest due time that got a run.
	LastScheduleTime string `json:"lastScheduleTime,omitempty"`
	// That run.
	LastRun *RunReference `json:"lastRun,omitempty"`
	// When a run last ended in success.
	LastSuccessfulTime string `json:"lastSuccessfulTime,omitempty"`
	// The next due time. It is in the past while its run waits.
	NextScheduleTime string `json:"nextScheduleTime,omitempty"`
	// The due times that were last passed over.
	LastSkipped *Skip `json:"lastSkipped,omitempty"`
	// The names of the runs that have not ended, 100 at most.
	Active []string `json:"active,omitempty"`
	// The label selector of the operator that serves it. A run gets the labels that this names.
	Shard *string `json:"shard,omitempty"`
	// The generation of the spec that this status answers.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Ready is false while the spec is invalid or a run cannot be created.
	Conditions []v1.Condition `json:"conditions,omitempty"`
}

// RunReference identifies a run.
type RunReference struct {
	// The name of the SparkApplication.
	Name string `json:"name,omitempty"`
	// Its UID.
	UID string `json:"uid,omitempty"`
}

// Skip tells of due times that got no run.
type Skip struct {
	// The first of them.
	Time string `json:"time,omitempty"`
	// The cause, in one word.
	Reason string `json:"reason,omitempty"`
	// The times and the cause, in a sentence.
	Message string `json:"message,omitempty"`
}
