// Package restart decides whether a stopped application runs again, and when.
package restart

import (
	"math"
	"time"
)

// When says after which outcomes an application restarts.
type When string

// The restart policies. An empty one means Never.
const (
	Never                   When = "Never"
	Always                  When = "Always"
	OnFailure               When = "OnFailure"
	OnInfrastructureFailure When = "OnInfrastructureFailure"
)

// Unlimited is the MaxAttempts that is never reached.
const Unlimited = math.MaxInt64

// Policy is an application's restart configuration. A nil field is unset.
type Policy struct {
	When        When
	MaxAttempts int64
	Backoff     time.Duration
	// ResetAfter is how long an attempt must run to reset the counters.
	ResetAfter *time.Duration

	MaxOnFailure                *int64
	BackoffForFailure           *time.Duration
	MaxOnSchedulingFailure      *int64
	BackoffForSchedulingFailure *time.Duration

	// Linear counts as Kubeflow's API does. A launch that created no driver counts only toward MaxOnSchedulingFailure,
	// and any other failure only toward MaxOnFailure. The wait is the backoff times the submissions so far, from the
	// last of those, and a success has none. MaxAttempts, ResetAfter and BackoffForFailure do not apply.
	Linear bool
	// Endless, with Linear, is for what should never exit: a success waits as a failure does, and no wait exceeds five minutes.
	Endless bool
}
