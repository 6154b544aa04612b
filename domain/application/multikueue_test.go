package application_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// reportedStop has the status of a copy that was admitted, and whose pods are gone.
func reportedStop(claim quota.Claim) *situation {
	s := launched(lifecycle.Suspended)
	s.policy.Settings.Queueing, s.policy.Demand.Queue = true, "team"
	s.status.Launch, s.status.Conditions = nil, []lifecycle.Condition{
		{Type: lifecycle.ConditionDispatched, True: true, Since: since},
		{Type: lifecycle.ConditionAdmitted, Reason: "Released", Since: since},
	}
	claim.Demand = s.policy.Demand
	s.seen.Claim, s.seen.Results = claim, plan.Results{plan.ConfirmPods: nil, plan.ConfirmClaim: nil}
	return s
}

func TestAStopReportCountsOnlyForTheReservationThatItFollows(t *testing.T) {
	s := reportedStop(quota.Claim{Exists: true, Reserved: true, Admitted: true, Eviction: quota.Preempted})
	s.policy.Managed = true
	s.seen.Claim.Dispatch = quota.Dispatch{Checked: true, ReservedAt: since.Add(-time.Second), StoppedAt: s.now}
	assert.Equal(t, plan.Stage{{Action: plan.YieldQuota}}, s.decide().Stage)
	s.seen.Claim.Dispatch.ReservedAt = since
	assert.Empty(t, s.decide().Stage, "the stop may have come first in that second")
	s.seen.Claim.Admitted, s.now = false, s.now.Add(5*time.Second)
	assert.Equal(t, plan.Stage{{Action: plan.YieldQuota}}, s.decide().Stage, "no copy has run on this reservation")
}

func TestADeactivationDoesNotShortenTheWaitForAWorker(t *testing.T) {
	s := reportedStop(quota.Claim{Exists: true, Reserved: true, Admitted: true, Eviction: quota.Preempted, Deactivated: true})
	s.policy.Managed, s.status.Launch, s.now = true, &lifecycle.Launch{}, since.Add(9*time.Minute)
	s.policy.Settings.DiscardClaims = true
	s.seen.Claim.Dispatch = quota.Dispatch{Checked: true, StoppedAt: since, Noted: "a", Offered: []string{"b"}}
	assert.Empty(t, s.decide().Stage)

	s.now = s.now.Add(time.Minute)
	assert.Equal(t, plan.Stage{{Action: plan.YieldQuota}}, s.decide().Stage, "a new claim would be active")
	require.Len(t, s.decide().Events, 1)
	assert.Equal(t, plan.KueueWorkerUnresponsive, s.decide().Events[0].Reason)
	s.policy.Killed = true
	assert.Equal(t, plan.Stage{{Action: plan.DiscardClaim}}, s.decide().Stage)
}

func TestThePodsOfADeletedCopyGetTheirTimeFromWhenItWent(t *testing.T) {
	s := reportedStop(quota.Claim{Exists: true, Reserved: true, Admitted: true, Eviction: quota.Preempted})
	s.policy.Managed, s.status.Launch, s.now = true, &lifecycle.Launch{}, since.Add(5*time.Minute)
	s.policy.Settings.DiscardClaims = true
	s.seen.Claim.Dispatch = quota.Dispatch{Checked: true, StoppedAt: since, Retry: true}
	assert.Equal(t, plan.Stage{{Action: plan.NoteWorker}}, s.decide().Stage)
	s.seen.Claim.Dispatch.GoneAt = s.now
	assert.Empty(t, s.decide().Stage)
	s.now = s.now.Add(2 * time.Minute)
	assert.Equal(t, plan.Stage{{Action: plan.YieldQuota}}, s.decide().Stage)
}

func TestAStoppedCopyLeavesKueueTimeToDeleteIt(t *testing.T) {
	s := reportedStop(quota.Claim{Exists: true, Reserved: true, Admitted: true})
	s.policy.Copy, s.now = true, since.Add(30*time.Second)
	assert.Empty(t, s.decide().Stage)
	s.now = s.decide().WakeAt
	assert.Equal(t, plan.Stage{{Action: plan.DeleteResource}}, s.decide().Stage)
}

func TestAnOverwrittenStatusEndsAsItsRecordSays(t *testing.T) {
	for want, change := range map[string]func(*situation){
		"Succeeded":               func(s *situation) { s.policy.FailureRecorded, s.policy.Killed = false, true },
		"Failed":                  func(*situation) {},
		"Failed Killed":           func(s *situation) { s.policy.Killed = true },
		"Failed DeadlineExceeded": func(s *situation) { s.policy.Deadline, s.status.RunTime = time.Minute, time.Minute },
	} {
		s := reportedStop(quota.Claim{})
		s.policy.Managed, s.policy.EndRecorded, s.policy.FailureRecorded = true, true, true
		change(s)
		entry := s.decide().Status.Current()
		assert.Equal(t, want, strings.TrimSpace(string(entry.State)+" "+entry.Reason))
	}
}
