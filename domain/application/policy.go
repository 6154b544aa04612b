// Package application decides what happens next to a SparkApplication. Call
// Decide in rounds, as package plan describes.
package application

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/release"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// Policy is what the rules need from an application's spec.
type Policy struct {
	plan.Spec
	// Settings are filled in by the loop, not by the store.
	Settings plan.Settings
	// InvalidState is the state that an invalid spec ends in: Failed, or by
	// default SchedulingFailure.
	InvalidState lifecycle.State
	// EndRecorded is set once the application's metadata says that it has ended.
	// Unlike the status, that survives a restore from a backup. FailureRecorded is set too unless it ended as a success.
	EndRecorded, FailureRecorded bool

	// Killed stops it for good. So does a run time of Deadline over all attempts, if that is positive.
	Killed   bool
	Deadline time.Duration
	// Scheduled is set on the run of a schedule, and Unconfirmed, which keeps it from starting, until that has recorded it.
	Scheduled, Unconfirmed bool
	// Rollout stops a running attempt for a valid edit, and starts another.
	Rollout bool
	// RerunsOnEdit starts over after a valid edit, with no failure counted, also once it has ended.
	// The digest must then cover the whole spec, and be given for an ended application too.
	RerunsOnEdit bool
	// FailsOnRefusal ends an attempt whose launch is refused, where others wait for the refusal to pass.
	FailsOnRefusal bool
	// OneDriverName says that the drivers of all attempts have the same name.
	OneDriverName bool
	// SparingFinalizer gives it the finalizer only while it has pods or quota.
	SparingFinalizer bool
	// LeavesQueueing makes no claim: if it names a queue, another controller sets and clears Suspend.
	LeavesQueueing bool
	// Server runs until it is deleted. It has a Status.Roster.Census, the condition Stalled
	// while it is broken, and what stands in front of it is put back if it goes.
	Server bool
	// Delegated leaves it to another controller altogether.
	Delegated bool
	// ListExecutors is the most executors in Status.Roster. Nil keeps no roster.
	ListExecutors *int
	// Exposes says that objects stand in front of its driver, and Companions names what is deleted once that has stopped.
	Exposes    bool
	Companions []lifecycle.Companion

	Fields    plan.Fields
	Restart   restart.Policy
	Timeouts  Timeouts
	Executors Executors
	Retention Retention
}

// EndAnnotation is where an application's end is recorded.
const EndAnnotation = "spark.operator/ended"

// KillAnnotation sets Killed, whatever its value.
const KillAnnotation = "spark.operator/kill"

// UnconfirmedAnnotation sets Unconfirmed, whatever its value.
const UnconfirmedAnnotation = "spark.operator/unconfirmed"

// Timeouts limit the starting states; zero or less is no limit.
type Timeouts struct {
	DriverStart, DriverReady, ExecutorStart time.Duration
	// ForceTermination is how long a pod may outlast its deletion timestamp,
	// and TerminationPoll the pause between looks at terminating pods.
	ForceTermination, TerminationPoll time.Duration
}

// Executors holds the thresholds for the count of ready executors.
type Executors struct {
	Initial, Min, Max int32
	Dynamic           bool
	// Requested is how many pods Spark's settings ask for at the start, and Kept how many when the job is idle.
	Requested, Kept int32
}

// Retain says after which outcomes the driver is kept.
type Retain string

// The retain policies. An empty one means RetainNever.
const (
	RetainNever     Retain = "Never"
	RetainAlways    Retain = "Always"
	RetainOnFailure Retain = "OnFailure"
	// RetainLast keeps a driver that has exited, whatever the restart policy: the last
	// one until the application goes, and under a linear backoff others until that ends.
	RetainLast Retain = "Last"
)

// Retention says what outlives the last attempt. A nil duration is for ever.
type Retention struct {
	When Retain
	// Pods is how long retained pods are kept, and Resource how long the
	// application itself is.
	Pods, Resource *time.Duration
}

// DefaultPolicy returns the policy of an application that sets nothing.
func DefaultPolicy() Policy {
	const limit = 5 * time.Minute
	return Policy{
		Settings: plan.DefaultSettings(),
		Restart:  restart.Policy{When: restart.Never, MaxAttempts: 3, Backoff: 30 * time.Second},
		Timeouts: Timeouts{
			DriverStart: limit, DriverReady: limit, ExecutorStart: limit,
			ForceTermination: release.DefaultStuckAfter, TerminationPoll: 2 * time.Second,
		},
		Retention: Retention{When: RetainNever},
	}
}

// KubeflowPolicy returns the policy of an application of Kubeflow's API that sets nothing.
func KubeflowPolicy() Policy {
	policy := DefaultPolicy()
	policy.RerunsOnEdit, policy.FailsOnRefusal, policy.OneDriverName, policy.SparingFinalizer = true, true, true, true
	policy.Restart = restart.Policy{When: restart.Never, Linear: true, Backoff: 5 * time.Second}
	policy.Timeouts.DriverStart, policy.Timeouts.DriverReady, policy.Timeouts.ExecutorStart = 0, 0, 0
	policy.Retention.When = RetainLast
	policy.Fields = plan.Fields{
		Image: "spec.image", DriverMemory: "spec.driver.memory or spec.driver.memoryOverhead",
		ExecutorMemory: "spec.executor.memory or spec.executor.memoryOverhead", ExecutorHeap: "spec.executor.memory",
		DeleteExecutors: "spec.executor.deleteOnTermination", Deadline: "activeDeadlineSeconds in its SparkDefaults",
		DriverInitContainers: "spec.driver.initContainers, or the template", ExecutorContainers: "spec.executor.sidecars, initContainers or template",
	}
	return policy
}

// Observed is what this reconcile has learnt so far. A reconcile starts with the zero
// value, and Decide asks for what it needs.
type Observed struct {
	Results plan.Results
	// Pods are the drivers and executors that carry the application's name, from
	// LookAtPods or ConfirmPods.
	Pods []lifecycle.Pod
	// HasDefaultQueue comes from LookAtDefaultQueue.
	HasDefaultQueue bool
	// Sightings come with the pods, from an adapter that watches them.
	Sightings lifecycle.Sightings
	// Log comes from ReadLog: the end of the log, free of secrets.
	Log string
	// Claim comes from LookAtClaim or ConfirmClaim.
	Claim quota.Claim
	// Placement comes from ReadPlacement.
	Placement quota.Placement
	// Launched comes from LaunchDriver.
	Launched lifecycle.Driver
	// Exposure comes from Expose.
	Exposure lifecycle.Exposure
}
