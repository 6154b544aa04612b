package lifecycle

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Status is all that is remembered about a resource between reconciles. The zero
// value is a resource that was never seen. Methods never write to a slice or
// pointer that a copy of the status shares.
type Status struct {
	// History is sorted by key, and its last entry is the current state.
	History History
	Attempt Attempt
	// Previous is nil until the first restart.
	Previous *PreviousAttempt

	// Launch is saved before anything is created, and cleared once the
	// attempt's pods and quota are released.
	Launch *Launch
	// Queue is saved before quota is requested, and cleared once it is
	// released, so that no claim is ever forgotten.
	Queue string
	// Driver is the latest driver pod. It outlives the pod.
	Driver Driver
	// ExecutorFailure is the last that was seen, in this attempt or an earlier one.
	ExecutorFailure ExecutorFailure
	// Workers is set for a running cluster.
	Workers Workers
	// Slots is set while it runs, if it grows or its pods exceed its reservation.
	Slots Slots
	// Executors is set for a running application. It may be some seconds old.
	Executors Executors
	// RunTime is that of the runs that have stopped.
	RunTime time.Duration
	Usage   Usage
	// AppID is Spark's ID of the latest attempt whose driver started, and UIURL where to look at that.
	AppID, UIURL string
	// Inherited says which defaults the latest attempt of an application has.
	Inherited Inherited
	// FirstDefaults are those of a cluster's first launch.
	FirstDefaults Defaults

	// The next five are kept only under the policies of package application that need them.

	// SpecDigest identifies the spec that this status is about.
	SpecDigest string
	Tally      Tally
	Roster     Roster
	// Companions are saved before they are created, and cleared once they are deleted.
	Companions []Companion
	Exposure   Exposure
	// SubmissionID is that of the latest driver, if it has one. It is cleared when the next is launched.
	SubmissionID string

	// Outcome is empty until it is final, then Succeeded or Failed.
	Outcome            State
	ObservedGeneration int64
	Conditions         []Condition
}

// Entry is one state in a history. Once stored under its key it never
// changes, except that it may lose DriverStatus or the end of Message.
type Entry struct {
	Key           int64
	State         State
	At            time.Time
	Message       string
	SuspendReason SuspendReason
	// Reason is Killed or DeadlineExceeded for a failure that no attempt may follow.
	Reason string
	// Cause is nil unless a driver's end stopped the attempt. A store that keeps
	// only DriverStatus recovers it with application.StoredCause.
	Cause *Cause
	// DriverStatus is the driver's last observed status, in the adapter's own
	// encoding. The domain copies it from Pod.Status and never reads it.
	DriverStatus string
}

// History is a list of entries, oldest first.
type History []Entry

// Attempt numbers a run and counts the restarts before it.
type Attempt struct {
	ID                 int64
	Restarts           int64
	Failures           int64
	SchedulingFailures int64
}

// PreviousAttempt is the attempt before the current one. It has a history
// only when histories are trimmed.
type PreviousAttempt struct {
	Attempt Attempt
	History History
}

// Launch is the saved intent to start an attempt.
type Launch struct {
	Attempt int64
	// SpecDigest identifies the spec that was launched.
	SpecDigest string
	Placement  quota.Placement
	// Denied is set after one try was refused for a missing permission.
	Denied bool
	// Defaults are those that a cluster's pods were sized by.
	Defaults Defaults
}

// Inherited describes the defaults that apply to an application. The zero value is none.
type Inherited struct {
	// Sources names them, with commas, and Digest identifies their content.
	Sources, Digest string
	// Confidential is set if they hold a secret.
	Confidential bool
	// Deadline is their limit of the run time, if that is positive.
	Deadline time.Duration
	// Rules are the others that shape no pod, in the adapter's own encoding. They
	// are stored so that no later change can stop an attempt, or delete what has ended.
	Rules string
}

// Driver identifies a driver pod.
type Driver struct {
	Name, UID string
}

// Workers counts a cluster's workers.
type Workers struct {
	Ready, Wanted int32
}

// Current returns the current state's entry, or the zero entry.
func (s Status) Current() Entry { return s.History.Current() }

// Current returns the last entry, or the zero entry.
func (h History) Current() Entry {
	if len(h) == 0 {
		return Entry{}
	}
	return h[len(h)-1]
}

// Ended reports whether a resource of this kind will never run again.
func (s Status) Ended(kind Kind) bool {
	return s.Current().State.Ends(kind)
}

// Verdict returns the outcome that the resource has if it ends now: Succeeded or Failed.
func (s Status) Verdict() State {
	if stop, _ := s.History.Stop(); stop.State == Succeeded {
		return Succeeded
	}
	return Failed
}

// MaxCount bounds stored keys and counters, far enough from overflow to count on.
const MaxCount = 1 << 62
