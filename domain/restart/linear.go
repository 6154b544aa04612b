package restart

import (
	"fmt"
	"math"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// longestEndlessWait is the longest that a kubelet waits to restart a container.
const longestEndlessWait = 5 * time.Minute

// Resumed is the package's Resumed under this policy.
func (p Policy) Resumed(attempt lifecycle.Attempt) lifecycle.Attempt {
	next := Resumed(attempt)
	if p.Linear {
		next.SchedulingFailures = attempt.SchedulingFailures
	}
	return next
}

// nextLinear counts a failure toward one limit only, and nothing resets either count.
func (p Policy) nextLinear(status lifecycle.Status, outcome lifecycle.State) (_ lifecycle.Attempt, restarts bool, limit string) {
	next := status.Attempt
	next.ID, next.Restarts = next.ID+1, next.Restarts+1
	if outcome == lifecycle.Succeeded {
		return next, true, ""
	}
	name, count, most := "onFailureRetries", &next.Failures, p.MaxOnFailure
	if unsubmitted(status, outcome) {
		name, count, most = "onSubmissionFailureRetries", &next.SchedulingFailures, p.MaxOnSchedulingFailure
	}
	if *count++; most != nil && *count > *most {
		return lifecycle.Attempt{}, false, fmt.Sprintf("No retry is left: %s is %d.", name, *most)
	}
	return next, true, ""
}

// dueLinear holds from the outcome on, so that the wait can be spent before the next attempt begins.
func (p Policy) dueLinear(status lifecycle.Status) time.Time {
	outcome := status.Current().State
	if !outcome.Stopping() {
		outcome = Cause(status).State
	}
	interval, tally := p.Backoff, status.Tally
	if unsubmitted(status, outcome) && p.BackoffForSchedulingFailure != nil {
		interval = *p.BackoffForSchedulingFailure
	}
	if p.Endless && interval > 0 {
		return tally.At.Add(min(interval*time.Duration(min(tally.Submissions, int64(longestEndlessWait/interval)+1)), longestEndlessWait))
	}
	if !outcome.Failure() || interval <= 0 {
		return tally.At
	}
	return tally.At.Add(interval * time.Duration(min(tally.Submissions, int64(math.MaxInt64/interval))))
}

// unsubmitted leaves out a driver that was created and then turned away by its node.
func unsubmitted(status lifecycle.Status, outcome lifecycle.State) bool {
	return outcome == lifecycle.SchedulingFailure && !status.Tally.Executed
}
