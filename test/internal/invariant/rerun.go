package invariant

import (
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// checkRerun lets a status start over for an edit only, and reports whether this one has. What is
// promised of an outcome then holds anew, for the edited spec.
func (c *Checker) checkRerun(seen *record, now memory.Snapshot) bool {
	ref, before, after := refOf(now), seen.status, now.Resource.Status
	if before.SpecDigest == "" || before.SpecDigest == after.SpecDigest {
		return false
	}
	// A running status that is older than its resource was restored, and without its driver starts over in any case.
	lacksDriver := before.Current().State.Running() && before.Current().At.Before(now.Spec.CreatedAt) && after.Current().State == lifecycle.Submitted
	switch policy := c.policies[now.Resource.UID]; {
	case !policy.RerunsOnEdit || after.SpecDigest != now.Spec.Digest:
		c.Failf(ref, "it starts over without an edit")
	case before.Tally.Submissions == 0 && len(after.History) >= len(before.History) && before.Current().State.Waiting() && after.Current().State != lifecycle.Suspended:
		return false // It had not been tried, so it goes on.
	case after.Current().State.Running() || after.Current().State.Stopping():
		return false // A restored driver already runs the edit, or the edit is refused.
	case now.Spec.Invalid != "" && !now.Spec.AwaitsDefaults:
		c.Failf(ref, "a bad edit has replaced its status")
	case policy.LeavesQueueing && now.Spec.Demand.Queue != "" && now.Spec.Suspend && !lacksDriver:
		c.Failf(ref, "an eviction by another controller makes it start over")
	case after.Attempt != lifecycle.Attempt{ID: after.Attempt.ID} || after.Attempt.ID < before.Attempt.ID || after.Tally != lifecycle.Tally{}:
		c.Failf(ref, "it starts over with the counters %+v and %+v", after.Attempt, after.Tally)
	}
	*seen = record{everUnqueued: seen.everUnqueued, everRestored: seen.everRestored, ran: seen.ran, attempt: attempt{superseded: !after.Current().State.Waiting()}}
	return true
}

// checkLinearRestart counts each failure toward its own limit.
func (c *Checker) checkLinearRestart(seen *record, now memory.Snapshot) {
	ref, got, outcome := refOf(now), now.Resource.Status.Attempt, seen.attempt.stopped.State
	policy, want := c.policies[now.Resource.UID].Restart, seen.status.Attempt
	want.ID, want.Restarts = want.ID+1, want.Restarts+1
	var limit *int64
	var count int64
	switch {
	case outcome == lifecycle.Succeeded:
	case outcome == lifecycle.SchedulingFailure && seen.attempt.launched.State == "":
		want.SchedulingFailures++
		count, limit = want.SchedulingFailures, policy.MaxOnSchedulingFailure
	default:
		want.Failures++
		count, limit = want.Failures, policy.MaxOnFailure
	}
	if got != want {
		c.Failf(ref, "after %s the counters are %+v, not %+v", outcome, got, want)
	}
	if policy.When == restart.Never || limit != nil && count > *limit || outcome == lifecycle.Succeeded && policy.When != restart.Always {
		c.Failf(ref, "it restarted after %s past its limits, with %+v", outcome, got)
	}
	if tally := seen.status.Tally; policy.Endless {
		seen.retryAt = tally.At.Add(min(policy.Backoff*time.Duration(tally.Submissions), 5*time.Minute))
	} else if outcome != lifecycle.Succeeded {
		seen.retryAt = tally.At.Add(policy.Backoff * time.Duration(tally.Submissions))
	}
}

// checkKubeflowPolicy holds what only the policies of Kubeflow's API promise.
func (c *Checker) checkKubeflowPolicy(seen *record, now memory.Snapshot) {
	ref, before, after, policy := refOf(now), seen.status, now.Resource.Status, c.policies[now.Resource.UID]
	if before.Launch == nil && after.Launch != nil && after.Current().State.Waiting() && len(now.Pods) == 0 && c.World.Now().Before(seen.retryAt) {
		c.Failf(ref, "it retries %s before its backoff has passed", seen.retryAt.Sub(c.World.Now()))
	}
	if policy.SparingFinalizer && (before.Launch == nil && after.Launch != nil || before.Queue == "" && after.Queue != "") && !now.Spec.Finalizer {
		c.Failf(ref, "it gets pods or quota without its finalizer")
	}
	if policy.ListExecutors != nil && len(after.Roster.Executors) > *policy.ListExecutors {
		c.Failf(ref, "it lists %d executors", len(after.Roster.Executors))
	}
	live := func(pod lifecycle.ListedPod) bool {
		return pod.Phase != lifecycle.PodSucceeded && pod.Phase != lifecycle.PodFailed
	}
	if after.Current().State.Terminal() && !now.Spec.Deleting && slices.ContainsFunc(after.Roster.Executors, live) {
		c.Failf(ref, "it has ended, yet lists an executor that has not")
	}
	onlyLists := before.Current().Key == after.Current().Key && after.Current().State.Running() && before.Roster.Driver == after.Roster.Driver
	if gap := after.Roster.At.Sub(before.Roster.At); onlyLists && gap > 0 && gap < 2*time.Second {
		c.Failf(ref, "its executors were listed twice in %s", gap)
	}
}
