package invariant

import (
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// checkHalts holds each new entry against the deadline, a kill and a rollout. It adds up the run time by itself.
func (c *Checker) checkHalts(seen *record, entry lifecycle.Entry, now memory.Snapshot) {
	ref, policy := refOf(now), c.policies[now.Resource.UID]
	if running := entry.State.Running(); running && seen.runningSince.IsZero() {
		seen.runningSince = entry.At
	} else if !running && !seen.runningSince.IsZero() {
		end := plan.Earliest(entry.At, driverOf(seen.status.Attempt.ID, now).EndedAt)
		seen.surelyRan += max(end.Sub(seen.runningSince), 0)
		seen.runTime, seen.runningSince = seen.runTime+entry.At.Sub(seen.runningSince), time.Time{}
	}
	switch {
	case entry.Reason == lifecycle.DeadlineExceeded && (policy.Deadline <= 0 || seen.runTime < policy.Deadline):
		c.Failf(ref, "its deadline of %s passed after a run time of %s", policy.Deadline, seen.runTime)
	case entry.Reason == lifecycle.Killed && !now.Killed:
		c.Failf(ref, "it ended as killed, but nobody had killed it")
	case entry.SuspendReason == lifecycle.SpecUpdate && (!policy.Rollout && !policy.RerunsOnEdit || now.Spec.Invalid != ""):
		c.Failf(ref, "an edit stopped a driver that it should have left running")
	case entry.State.Failure() && now.Spec.AwaitsDefaults && entry.Message == now.Spec.Invalid:
		c.Failf(ref, "it failed for a fault of its defaults")
	case entry.State.Waiting() && entry.Key > 0 && seen.attempt.stopped.Reason != "":
		c.Failf(ref, "an attempt follows %s", seen.attempt.stopped.Reason)
	}
}

// CheckHaltsInForce is for an operator that has had some quiet minutes: nothing runs
// that was killed, is past its deadline, or has a valid edit to roll out.
func (c *Checker) CheckHaltsInForce(ref memory.Ref, s memory.Snapshot) {
	status, policy, seen := s.Resource.Status, c.policies[s.Resource.UID], c.recordOf(s)
	if _, ready := status.Condition(lifecycle.ConditionReady); !s.Exists || !ready || !status.Current().State.Running() || driverOf(status.Attempt.ID, s).UID != status.Driver.UID {
		return
	}
	switch {
	case s.Killed:
		c.Failf(ref, "it runs although it was killed")
	case policy.Deadline > 0 && !seen.runningSince.IsZero() && c.drivenFor(s) > policy.Deadline+time.Minute:
		c.Failf(ref, "it runs past its deadline of %s", policy.Deadline)
	case (policy.Rollout || policy.RerunsOnEdit) && s.Spec.Invalid == "" && status.Launch.SpecDigest != s.Spec.Digest && !seen.everRestored:
		c.Failf(ref, "its edit is not rolled out")
	}
}

// drivenFor is the least that the resource's attempts have run: each from its driver's creation until that ended or was stopped.
func (c *Checker) drivenFor(s memory.Snapshot) time.Duration {
	if seen := c.recordOf(s); !seen.everRestored {
		return seen.surelyRan + c.World.Now().Sub(seen.runningSince)
	}
	return 0
}
