package lifecycle

import (
	"cmp"
	"strings"
	"time"
)

// Roster lists the pods of the latest attempt, for an API whose clients read them from the status.
type Roster struct {
	// Driver is empty until the driver has left Pending.
	Driver Phase
	// Executors are oldest first.
	Executors []ListedPod
	// Census is kept for a server.
	Census Census
	// At is when it last changed.
	At time.Time
}

// Census describes the pods that exist: where the driver is, and how many executors are in each phase.
type Census struct {
	DriverIP                                     string
	Pending, Running, Succeeded, Failed, Unknown int64
}

// Count points at the number for a phase.
func (c *Census) Count(phase Phase) *int64 {
	switch phase {
	case PodPending, "":
		return &c.Pending
	case PodRunning:
		return &c.Running
	case PodSucceeded:
		return &c.Succeeded
	case PodFailed:
		return &c.Failed
	}
	return &c.Unknown
}

// ListedPod is a pod's last known phase. One that has vanished is PodUnknown until the attempt has its outcome.
type ListedPod struct {
	Name  string
	Phase Phase
}

// Compare puts the older executor first. Their names differ only in a number that rises.
func (p ListedPod) Compare(other ListedPod) int {
	return cmp.Or(cmp.Compare(len(p.Name), len(other.Name)), strings.Compare(p.Name, other.Name))
}

// Tally counts the tries at running one spec, whatever came of them.
type Tally struct {
	// Executions are the Submissions that got a driver.
	Submissions, Executions int64
	// At is when the last one was made, and Executed whether that got a driver.
	At       time.Time
	Executed bool
}

// Add returns the tally with one more submission.
func (t Tally) Add(at time.Time, executed bool) Tally {
	if t.Submissions, t.At, t.Executed = t.Submissions+1, at, executed; executed {
		t.Executions++
	}
	return t
}
