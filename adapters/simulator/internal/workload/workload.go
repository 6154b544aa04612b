// Package workload describes what a simulation runs: jobs, timed actions and faults.
package workload

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// Workload is the same under every queue set-up. All its times count from the start.
type Workload struct {
	// Start is the date of time zero, if the input has dates.
	Start time.Time
	// Jobs are in order of arrival.
	Jobs    []*Job
	Actions []Action
	Faults  []Fault
	// Until is when to stop, or zero for when nothing more happens.
	Until                 time.Duration
	StartDelay, StopDelay time.Duration
	// Jitter is the largest share by which the seed changes a job's delays.
	Jitter float64
	// Traced is the job whose timeline is wanted, if any.
	Traced *Job
}

// Job is an application or a cluster.
type Job struct {
	Ref memory.Ref
	// Kind is the manifest's, if it came from one.
	Kind    string
	Arrival time.Duration
	// Policy may be shared between jobs. A cluster uses only its Spec.
	Policy *application.Policy
	// Specless is set for a table's row or a record of Spark's. Its policy is the default one, with the restarts that its runs need.
	Specless bool
	// Runs gives an application's attempts. One that Serves is deleted when its first run is over.
	Runs []Run
	// MaxExecutors is set if the settings allow more executors than the policy counts.
	MaxExecutors int32
	// StartDelay is set if a stored history shows it.
	StartDelay *time.Duration
	// Priority is set if the input gives a number.
	Priority *int32
	// Pods holds the pod templates in the order of the pod sets, if the job has any.
	Pods []*corev1.PodSpec
	// Parts lists the optional objects that a cluster has.
	Parts []ports.Part
}

// Run is one attempt of a job.
type Run struct {
	memory.Run
	// Rejection, if set, is why the attempt's launch is refused. It then has no driver.
	Rejection string
	// Steps say how many executors or workers a job that grows asks for. The first is at zero.
	// With none, it asks for the count of its pod set throughout.
	Steps []Step
}

// Step is a job's need for executors from a point of its run on, had it never been short of any.
type Step struct {
	At        time.Duration
	Executors int32
}

// Serves reports whether the job runs until it is deleted: a cluster, or a Connect server.
func (j *Job) Serves() bool { return j.Ref.Kind == lifecycle.Cluster || j.Policy.Server }

// Growing returns the pod set whose quota is elastic, or the zero value if the job reserves all from the start.
func (j *Job) Growing() quota.PodSet {
	for _, set := range j.Policy.Demand.PodSets {
		if set.Base > 0 {
			return set
		}
	}
	return quota.PodSet{}
}

// Flexible returns the pod set that may get fewer pods than it asks for, by elastic quota or by partial admission,
// or else the zero value.
func (j *Job) Flexible() quota.PodSet {
	for _, set := range j.Policy.Demand.PodSets {
		if set.MinCount > 0 {
			return set
		}
	}
	return j.Growing()
}

// Verb is what an Action does.
type Verb string

// The verbs. All but RestartOperator act on a job.
const (
	Suspend         Verb = "suspend"
	Resume          Verb = "resume"
	Delete          Verb = "delete"
	Preempt         Verb = "preempt"
	Deactivate      Verb = "deactivate"
	Activate        Verb = "activate"
	EvictDriver     Verb = "evictDriver"
	LoseNode        Verb = "loseNode"
	RestartOperator Verb = "restartOperator"
)

// Action is something that a user or the cluster does at a set time.
type Action struct {
	At   time.Duration
	Verb Verb
	Job  *Job
	// Source names the action's place in the input.
	Source string
}

// Fault makes some of the operator's requests fail for a while.
type Fault struct {
	From, Until time.Duration
	// Method is the start of the names of the port calls that fail. With Part, the calls on that part do.
	Method string
	Part   ports.Part
	// Job, if set, limits the fault to one job.
	Job         *Job
	Err         error
	When        memory.Timing
	Probability float64
}
