package lifecycle

import (
	"slices"
	"time"
)

// ConditionType names a fact about a resource.
type ConditionType string

// The conditions. Complete and Failed are final, as on a Job. Reconciling and
// Stalled repeat them for tools that follow the kstatus convention.
const (
	ConditionComplete    ConditionType = "Complete"
	ConditionFailed      ConditionType = "Failed"
	ConditionReady       ConditionType = "Ready"
	ConditionSuspended   ConditionType = "Suspended"
	ConditionAdmitted    ConditionType = "Admitted"
	ConditionUpToDate    ConditionType = "UpToDate"
	ConditionReconciling ConditionType = "Reconciling"
	ConditionStalled     ConditionType = "Stalled"
)

// Conditions whose time the rules read. Each lasts until the next state at most.
const (
	// ConditionInterrupted marks a failure that was recorded before the driver's
	// exit was known. An exit from before Since still replaces it.
	ConditionInterrupted ConditionType = "Interrupted"
	// ConditionRefused is true while the server refuses a start, and false while
	// a cluster stays out of the queue because of that.
	ConditionRefused ConditionType = "Refused"
)

// Condition is a fact with its cause.
type Condition struct {
	Type    ConditionType
	True    bool
	Reason  string
	Message string
	// Since is when True last changed, in whole seconds.
	Since time.Time
}

// Condition returns the condition of the given type.
func (s Status) Condition(kind ConditionType) (Condition, bool) {
	if at := s.indexOf(kind); at >= 0 {
		return s.Conditions[at], true
	}
	return Condition{}, false
}

func (s *Status) indexOf(kind ConditionType) int {
	for i := range s.Conditions {
		if s.Conditions[i].Type == kind {
			return i
		}
	}
	return -1
}

// SetCondition adds or replaces a condition, and fills in its time.
func (s *Status) SetCondition(next Condition, now time.Time) {
	next.Message = clip(next.Message, maxMessageBytes)
	next.Since = now.Truncate(time.Second)
	at := s.indexOf(next.Type)
	if at < 0 {
		s.Conditions = slices.Concat(s.Conditions, []Condition{next})
		return
	}
	if s.Conditions[at].True == next.True {
		next.Since = s.Conditions[at].Since
	}
	if s.Conditions[at] != next {
		s.Conditions = slices.Clone(s.Conditions)
		s.Conditions[at] = next
	}
}

// DropCondition removes a condition, if it is there.
func (s *Status) DropCondition(kind ConditionType) {
	if s.indexOf(kind) >= 0 {
		s.Conditions = slices.DeleteFunc(slices.Clone(s.Conditions), func(c Condition) bool { return c.Type == kind })
	}
}
