// Package queues describes the Kueue set-up of a fake cluster: flavors, queues, quota and timeouts.
//
// The names follow Kueue's API, and every zero value means what Kueue's default means. Amounts are in
// millicores for "cpu" and in whole units, such as bytes, for every other resource.
package queues

import "time"

// Setup is everything that an administrator tells Kueue.
type Setup struct {
	Flavors       []Flavor
	ClusterQueues []ClusterQueue
	LocalQueues   []LocalQueue
	Cohorts       []Cohort
	// FairSharing lists the preemption strategies of fair sharing. With none, it is off.
	FairSharing []Strategy
	// PriorityClasses gives the value of each WorkloadPriorityClass.
	PriorityClasses map[string]int32
	// PodsReady is Kueue's waitForPodsReady. The zero value turns it off.
	PodsReady PodsReady
}

// Flavor is a kind of node. A flavor that a quota names needs no entry unless it has node labels.
type Flavor struct {
	Name       string
	NodeLabels map[string]string
}

// LocalQueue leads from a namespace to a ClusterQueue. With no namespace it exists in all of them.
type LocalQueue struct {
	Namespace, Name, ClusterQueue string
}

// ClusterQueue is a pool of quota with its rules of admission.
type ClusterQueue struct {
	Name string
	// Cohort names the group of queues that lend each other unused quota.
	Cohort string
	// Weight divides the queue's share under fair sharing. Nil is 1.
	Weight *float64
	// StrictFIFO lets a job that does not fit block those behind it. The default is BestEffortFIFO.
	StrictFIFO bool
	// Held stops all admission, as a stop policy does.
	Held           bool
	ResourceGroups []ResourceGroup
	Preemption     Preemption
	// AvoidBorrowing tries the next flavor before it borrows (whenCanBorrow: TryNextFlavor).
	AvoidBorrowing bool
	// PreemptEarly preempts in a flavor before it tries the next (whenCanPreempt: MayStopSearch).
	PreemptEarly bool
}

// ResourceGroup lists, in order of preference, flavors that all cover the same resources.
type ResourceGroup []FlavorQuota

// FlavorQuota is a queue's quota in one flavor, by resource name.
type FlavorQuota struct {
	Flavor  string
	Nominal map[string]int64
	// BorrowingLimit and LendingLimit leave a resource that they do not name unlimited.
	BorrowingLimit, LendingLimit map[string]int64
}

// Preemption says which admitted jobs a waiting job may displace.
type Preemption struct {
	WithinClusterQueue  Victims
	ReclaimWithinCohort Victims
	// BorrowWithinCohort lets a job that must borrow displace borrowers of lower priority.
	BorrowWithinCohort bool
	// MaxPriorityThreshold, if set, is the highest priority that BorrowWithinCohort displaces.
	MaxPriorityThreshold *int32
}

// Victims is a preemption policy.
type Victims string

// The preemption policies.
const (
	Never                     Victims = ""
	LowerPriority             Victims = "LowerPriority"
	LowerOrNewerEqualPriority Victims = "LowerOrNewerEqualPriority"
	Any                       Victims = "Any"
)

// PodsReady evicts a job whose pods are not all ready in time, and queues it again after a backoff.
type PodsReady struct {
	Timeout time.Duration
	// BackoffBase doubles with each eviction up to BackoffMax. They default to a minute and an hour.
	BackoffBase, BackoffMax time.Duration
	// BackoffLimit, if set, is how often a job is queued again before it is deactivated.
	BackoffLimit *int32
	// KeepPlace orders a job that timed out by its creation, not by its eviction.
	KeepPlace bool
}

// Single returns a set-up with one flavor, "default", and one queue that every namespace reaches by its name.
func Single(name string, nominal map[string]int64) Setup {
	return Setup{
		ClusterQueues: []ClusterQueue{{Name: name, ResourceGroups: []ResourceGroup{{{Flavor: "default", Nominal: nominal}}}}},
		LocalQueues:   []LocalQueue{{Name: name, ClusterQueue: name}},
	}
}
