package plan

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// SentinelLabel marks, with the value "true", a resource that runs nothing, and
// exists only so that the operator can prove that it still sees changes.
const SentinelLabel = "spark.operator/sentinel"

// Spec is what the rules need from a resource of either kind.
type Spec struct {
	// Namespace, Name and UID are filled in by the loop, not by the store.
	Namespace, Name, UID string
	CreatedAt            time.Time
	Generation           int64
	// Deleting is set once a user has deleted the resource.
	Deleting bool
	// Orphaning is set while a deletion is to leave behind what the resource owns.
	Orphaning bool
	// Finalizer is set while the resource carries our finalizer.
	Finalizer bool
	Suspend   bool
	// Sentinel is set while it has SentinelLabel.
	Sentinel bool
	// Managed is set if MultiKueue runs it on a worker cluster, and Copy on what it creates there.
	Managed, Copy bool
	// Digest identifies the parts of the spec that shape the pods. It leaves
	// out suspend and an application's tolerations.
	Digest string
	// Invalid lists what is wrong with the spec, or is empty.
	Invalid string
	// AwaitsDefaults is set if Invalid is the fault of an application's defaults, and Inherited describes those.
	AwaitsDefaults bool
	Inherited      lifecycle.Inherited
	// Draining is set while its namespace is served only to see out what is there.
	Draining bool
	// Warnings name settings that have no effect.
	Warnings []string
	// Demand has no queue when the resource is not queued, and may have no
	// pod sets when the spec is invalid.
	Demand quota.Demand
}

// Settings are the operator's settings that the rules read.
type Settings struct {
	// Queueing is whether there is a queue to ask.
	Queueing bool
	// ReleaseOnly has package app leave Queueing off although it has a queue.
	ReleaseOnly bool
	// ReleaseClaims is whether claims that were made before Queueing was turned off can still be released.
	ReleaseClaims bool
	// DefaultQueue is whether a resource that names no queue joins the one named quota.Default, where that exists.
	DefaultQueue bool
	// ReportInterim is whether the queue takes reports of readiness that may be revised.
	ReportInterim bool
	// Gating is whether pods that can be gated wait for slots, and Growth whether
	// a set that can grow reserves only its base. Both apply from the next start.
	Gating, Growth bool
	// Metering is whether usage is stored, and CountExecutors whether the executors' counts are too.
	Metering, CountExecutors bool
	// LiveURL and HistoryURL are the templates of an application's UIURL. Either may be empty.
	LiveURL, HistoryURL string
	// RecordEnds is whether the store can record an application's end outside its status.
	RecordEnds bool
	// DiscardClaims is whether the queue can delete a claim and keep its reservation, and notes when a copy is gone.
	DiscardClaims bool
	// AbandonLaunches is whether a failed launch leaves objects, which must go when it is given up.
	AbandonLaunches bool
	// ConfirmDefaults is whether the store has defaults, and can read them live.
	ConfirmDefaults bool
	// ReadLogs is whether a container's log can be read.
	ReadLogs bool
	// OmitOutput keeps what containers wrote out of the status.
	OmitOutput bool
	// TrimHistory starts a new history with each attempt.
	TrimHistory bool
	// Interval is the pause before a running resource is looked at again,
	// and HoldInterval the same for a suspended one.
	Interval, HoldInterval time.Duration
	// WorkerStopTimeout is how long a worker cluster may take to report that a managed resource's pods are gone.
	WorkerStopTimeout time.Duration
	// MissingDriverGrace is how long a new driver may be missing from the
	// cache before a live read, and MissingDriverInterval the pause between
	// looks.
	MissingDriverGrace, MissingDriverInterval time.Duration
}

// DefaultSettings returns the operator's defaults.
func DefaultSettings() Settings {
	return Settings{
		DefaultQueue:          true,
		Metering:              true,
		CountExecutors:        true,
		Gating:                true,
		Growth:                true,
		TrimHistory:           true,
		Interval:              2 * time.Minute,
		HoldInterval:          30 * time.Minute,
		WorkerStopTimeout:     10 * time.Minute,
		MissingDriverGrace:    time.Minute,
		MissingDriverInterval: 15 * time.Second,
	}
}
