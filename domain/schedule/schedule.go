// Package schedule decides when a schedule starts a run. Call Decide in rounds, as package plan describes.
//
// A name alone cannot keep a due time from running twice: a time to live may delete the run, and a
// request that was long under way may create it again. So a run is created unconfirmed, and in that
// state it never starts. The schedule saves its UID, and only then confirms it.
package schedule

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// The marks of a run.
const (
	// Label holds the schedule's name.
	Label = "spark.operator/schedule"
	// DueAnnotation holds the due time, in RFC 3339.
	DueAnnotation = "spark.operator/scheduled-time"
)

// Concurrency says what a due time does about runs that have not ended.
type Concurrency string

// The concurrency policies. An empty one means Forbid.
const (
	Forbid  Concurrency = "Forbid"
	Allow   Concurrency = "Allow"
	Replace Concurrency = "Replace"
)

// Policy is what the rules need from a schedule.
type Policy struct {
	// Name is filled in by the loop, not by the store.
	Name       string
	CreatedAt  time.Time
	Generation int64
	// Unserved is set while it is being deleted, or its namespace is draining.
	Unserved bool
	Suspend  bool
	// Invalid lists what is wrong with the spec, and Warnings what has no effect.
	Invalid  string
	Warnings []string
	// Times may be nil if the spec is invalid. Timetable is the text that it was made from.
	Times       Times
	Timetable   string
	Concurrency Concurrency
	// StartingDeadline is how late a run may start. Nil is no limit.
	StartingDeadline          *time.Duration
	KeepSucceeded, KeepFailed int

	// NameUnit names a run by its due time since 1970, in this unit. Zero names it by the date.
	NameUnit time.Duration
	// Drifts makes an [Every] count from the start of the last run, or from the edit.
	Drifts bool
	// CountsOnceScheduled leaves out the times at which it had never been valid and unsuspended.
	CountsOnceScheduled bool
	// PrunesAtStart applies the history limits only to the runs that had ended when the last one started.
	PrunesAtStart bool
	// Portable lets a controller go on at any time that reads only Status.Next, and starts every run that exists.
	Portable bool
}

// Status is all that is remembered about a schedule. One that has Next and no Through is another controller's, and is taken over.
type Status struct {
	// Through only grows. Each due time up to it has its run, or will never get one.
	Through   time.Time
	Timetable string
	// Promised is the next time that another controller had stored. It comes before all of the timetable's.
	Promised time.Time
	// Last is the run of the latest due time that got one.
	Last              Record
	Skipped           Skip
	Next, LastSuccess time.Time
	// Active names the runs that have not ended.
	Active             []string
	Ready              lifecycle.Condition
	ObservedGeneration int64

	// With PrunesAtStart, these are when Last started, and the runs before it that are kept, newest first.
	LastStart                 time.Time
	PastSucceeded, PastFailed []string
}

// Record identifies the one run that a due time has.
type Record struct {
	Due       time.Time
	Name, UID string
}

// Skip tells of the due times that were last passed over.
type Skip struct {
	// From is the first of them.
	From            time.Time
	Reason, Message string
}

// Run is an application that carries the schedule's label.
type Run struct {
	Name, UID, Version string
	CreatedAt          time.Time
	// Owned is false for the run of an earlier schedule of this name.
	Owned bool
	// Due is the time in its annotation, which another controller's run lacks.
	Due                   time.Time
	Unconfirmed, Deleting bool
	// Launched is set if another controller has started it while it was unconfirmed.
	Launched bool
	// Unguarded is set while it runs without the finalizer that would keep it until its pods are gone.
	Unguarded bool
	// EndedAt is zero until it has ended and its pods are gone, and again once an edit reruns it.
	EndedAt   time.Time
	Succeeded bool
}

// The actions of a schedule.
const (
	LookAtRuns  plan.Action = "LookAtRuns"
	ConfirmRuns plan.Action = "ConfirmRuns"
	CreateRun   plan.Action = "CreateRun"
	ReleaseRun  plan.Action = "ReleaseRun"
	DeleteRuns  plan.Action = "DeleteRuns"
)

// Observed is what this reconcile has learnt so far.
type Observed struct {
	Results plan.Results
	// Runs come from LookAtRuns or ConfirmRuns. CreateRun adds its own.
	Runs []Run
}

// Plan is one round's work. Its fields mean what those of plan.Plan do.
type Plan struct {
	Status Status
	Save   bool
	Events []plan.Event
	// Action is empty in the last round. Due is for CreateRun, and Runs for the two that follow it.
	Action plan.Action
	Due    time.Time
	Runs   []Run
	WakeAt time.Time
	Retry  error
}

// The reasons of the Ready condition, and of a skip. plan.InvalidSpec is one too.
const (
	Scheduled          = "Scheduled"
	Suspended          = "Suspended"
	AwaitingEarlierRun = "AwaitingEarlierRun"
	RequestFailed      = "RequestFailed"
	// These are only of a skip.
	OperatorLate   = "OperatorLate"
	ScheduleEdited = "ScheduleEdited"
)

// The reasons of events.
const (
	RunCreated  = "RunCreated"
	RunReplaced = "RunReplaced"
	RunSkipped  = "RunSkipped"
)
