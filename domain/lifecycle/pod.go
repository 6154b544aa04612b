package lifecycle

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/sizing"
)

// Pod is what the rules need to know about a pod.
type Pod struct {
	Name, UID string
	// Role is the name of its pod set: quota.Driver, Executor, Master or Worker.
	Role string
	// Attempt is the application attempt that it belongs to, or -1 for an
	// earlier one whose number is unknown. Cluster pods leave it zero.
	Attempt int64
	Phase   Phase
	// Ready is set for a running pod that passes its readiness checks.
	Ready bool
	// Deletion is nil unless the pod is terminating.
	Deletion *Deletion
	// Trouble says why the pod is not running, if something is wrong.
	// Ordinary start-up, such as ContainerCreating, is no trouble.
	Trouble Trouble
	// OutOfMemory is set if a regular container was killed for that, also if it has restarted since.
	OutOfMemory bool
	CreatedAt   time.Time
	// Quota is nil if the adapter does not gate this pod, and so need not measure it.
	Quota *PodQuota
	// Metadata lets the rules work out whose pod this is, and of which attempt.
	// An adapter that leaves it nil vouches for both, and puts no finalizer on pods.
	Metadata *Metadata

	// The next four may be left out for a pod that is ready, unless it is a driver.

	// Halt is the reason in the pod's own status. The kubelet gives one when it
	// stops or rejects a pod.
	Halt Trouble
	// Disruption is nil unless the cluster is taking the pod away.
	Disruption *Disruption
	Containers []Container
	// SparkContainer names the container that decides the outcome. If no
	// regular container has that name, they all do.
	SparkContainer string

	// The rest is read for drivers only.

	// IP is empty until the pod has an address.
	IP string
	// Exception is the stack trace that Spark left on the pod, bounded and free of secrets.
	Exception string
	// Status is copied into Entry.DriverStatus. Keep it under 4 KiB, and free
	// of secrets.
	Status string
	// StatusWithoutOutput is Status without termination messages, if that has any.
	StatusWithoutOutput string
}

// Metadata is what a pod that carries an application's name says about its origin.
type Metadata struct {
	Owners []Owner
	// Finalizer is set while the pod carries our finalizer.
	Finalizer bool
	// Attempt and SpecDigest say what a driver was launched from, where that was recorded.
	Attempt    *int64
	SpecDigest string
	// AppID is Spark's application ID.
	AppID string
	// SubmissionID tells attempts apart under an operator that numbers none.
	SubmissionID string
}

// PodQuota is what a pod says about the slot that it needs.
type PodQuota struct {
	// Gated is set while our gate keeps the pod from being scheduled.
	Gated bool
	// Claim names the claim whose slot it holds, unless it is gated.
	Claim    string
	Requests sizing.Footprint
	// Outdated is set for a worker that a rolling update has yet to replace.
	Outdated bool
	// Version changes with every write to the pod.
	Version string
}

// Gated reports whether the pod waits behind our gate.
func (p Pod) Gated() bool { return p.Quota != nil && p.Quota.Gated && p.Deletion == nil && !p.Ended() }

// Owner is an owner reference.
type Owner struct {
	Kind, Name, UID string
}

// Disruption is a pod's DisruptionTarget condition: an eviction, a preemption,
// a drain or a lost node.
type Disruption struct {
	Trouble
	At time.Time
}

// Phase is a pod's phase.
type Phase string

// The phases that the rules tell apart.
const (
	PodPending   Phase = "Pending"
	PodRunning   Phase = "Running"
	PodSucceeded Phase = "Succeeded"
	PodFailed    Phase = "Failed"
	PodUnknown   Phase = "Unknown"
)

// Ended reports whether the pod's containers have stopped for good.
func (p Pod) Ended() bool { return p.Phase == PodSucceeded || p.Phase == PodFailed }

// Serving reports whether the pod counts as ready capacity.
func (p Pod) Serving() bool { return p.Ready && p.Deletion == nil && !p.Ended() }

// Guarded reports whether our finalizer keeps the pod.
func (p Pod) Guarded() bool { return p.Metadata != nil && p.Metadata.Finalizer }

// Deletion describes a terminating pod.
type Deletion struct {
	// Due is the pod's deletion timestamp: when its grace period ends.
	Due time.Time
	// Grace is zero once the deletion was forced, or the pod has ended. The
	// kubelet's last delete also moves Due to that moment.
	Grace time.Duration
}

// Trouble is a cause in the cluster's own words, such as Unschedulable or
// ImagePullBackOff.
type Trouble struct {
	Reason, Message string
}

// After returns a message followed by the trouble, if there is any.
func (t Trouble) After(message string) string {
	if t.Reason == "" {
		return message
	}
	return message + " " + t.Reason + ": " + t.Message
}

// Container is the status of one of a pod's containers.
type Container struct {
	Name string
	// Init is set for an init container, and Sidecar too if it is one that
	// keeps running beside the others.
	Init, Sidecar bool
	Ready         bool
	// Initializing is set for an init container that runs, while those after it wait.
	Initializing bool
	Restarts     int32
	// Exit is nil unless the container has terminated.
	Exit *Exit
}

// Exit is how a container ended.
type Exit struct {
	Code int32
	// Reason is the kubelet's word, such as OOMKilled.
	Reason string
	// Message is the termination message, bounded and free of secrets.
	Message string
	// Partial is set if Message is the end of a longer log.
	Partial bool
	// At is by the node's clock, in whole seconds.
	At time.Time
}
