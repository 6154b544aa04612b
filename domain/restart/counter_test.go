package restart_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func stopped(outcome lifecycle.State, waited, ran time.Duration) lifecycle.Status {
	return lifecycle.Status{
		Attempt: lifecycle.Attempt{ID: 7, Restarts: 3, Failures: 2, SchedulingFailures: 1},
		History: lifecycle.History{
			{State: lifecycle.DriverRequested, At: epoch.Add(-1000 * time.Hour)},
			{State: lifecycle.ScheduledToRestart, At: epoch},
			{State: lifecycle.DriverRequested, At: epoch.Add(waited)},
			{State: outcome, At: epoch.Add(waited + ran)},
		},
	}
}

func TestEachPolicyRestartsAfterItsOwnOutcomes(t *testing.T) {
	infrastructure := []lifecycle.State{lifecycle.SchedulingFailure, lifecycle.DriverStartTimedOut, lifecycle.ExecutorsStartTimedOut}
	failures := append([]lifecycle.State{lifecycle.Failed, lifecycle.DriverEvicted, lifecycle.DriverReadyTimedOut}, infrastructure...)
	all := append([]lifecycle.State{lifecycle.Succeeded}, failures...)
	for when, want := range map[restart.When][]lifecycle.State{
		restart.Never: nil, restart.Always: all, restart.OnFailure: failures, restart.OnInfrastructureFailure: infrastructure,
	} {
		var got []lifecycle.State
		for _, outcome := range all {
			if _, restarts := (restart.Policy{When: when, MaxAttempts: math.MaxInt64}).Next(stopped(outcome, 0, 0)); restarts {
				got = append(got, outcome)
			}
		}
		assert.Equal(t, want, got, when)
	}
}

func TestCountersAndLimits(t *testing.T) {
	var ends lifecycle.Attempt
	for name, c := range map[string]struct {
		policy  restart.Policy
		outcome lifecycle.State
		want    lifecycle.Attempt
	}{
		"a scheduling failure counts thrice":        {restart.Policy{MaxAttempts: 4}, lifecycle.SchedulingFailure, lifecycle.Attempt{ID: 8, Restarts: 4, Failures: 3, SchedulingFailures: 2}},
		"another failure clears the third counter":  {restart.Policy{MaxAttempts: 4}, lifecycle.Failed, lifecycle.Attempt{ID: 8, Restarts: 4, Failures: 3}},
		"success clears both failure counters":      {restart.Policy{MaxAttempts: 4, MaxOnFailure: new(int64(0))}, lifecycle.Succeeded, lifecycle.Attempt{ID: 8, Restarts: 4}},
		"a reset wins":                              {restart.Policy{MaxAttempts: 1, ResetAfter: new(time.Minute)}, lifecycle.Failed, lifecycle.Attempt{ID: 8, Restarts: 1}},
		"the overall limit":                         {restart.Policy{MaxAttempts: 3}, lifecycle.Failed, ends},
		"the failure limit":                         {restart.Policy{MaxAttempts: 9, MaxOnFailure: new(int64(2))}, lifecycle.Failed, ends},
		"the failure limit covers scheduling":       {restart.Policy{MaxAttempts: 9, MaxOnFailure: new(int64(2))}, lifecycle.SchedulingFailure, ends},
		"the scheduling limit":                      {restart.Policy{MaxAttempts: 9, MaxOnSchedulingFailure: new(int64(1))}, lifecycle.SchedulingFailure, ends},
		"the scheduling limit replaces the failure": {restart.Policy{MaxAttempts: 9, MaxOnFailure: new(int64(0)), MaxOnSchedulingFailure: new(int64(2))}, lifecycle.SchedulingFailure, lifecycle.Attempt{ID: 8, Restarts: 4, Failures: 3, SchedulingFailures: 2}},
	} {
		c.policy.When = restart.Always
		got, restarts := c.policy.Next(stopped(c.outcome, 0, time.Minute))
		assert.Equal(t, c.want, got, name)
		assert.Equal(t, c.want != ends, restarts, name)
	}
}

func TestTheMostSpecificBackoffApplies(t *testing.T) {
	general := restart.Policy{Backoff: time.Second}
	failure, both := general, general
	failure.BackoffForFailure = new(time.Minute)
	both.BackoffForFailure, both.BackoffForSchedulingFailure = new(time.Minute), new(time.Hour)
	for _, c := range []struct {
		policy restart.Policy
		cause  lifecycle.State
		want   time.Duration
	}{
		{general, lifecycle.SchedulingFailure, time.Second},
		{failure, lifecycle.SchedulingFailure, time.Minute},
		{both, lifecycle.SchedulingFailure, time.Hour},
		{both, lifecycle.DriverEvicted, time.Minute},
		{both, lifecycle.Succeeded, time.Second},
	} {
		for _, trim := range []bool{true, false} {
			status := stopped(c.cause, 0, 0)
			require.NoError(t, status.BeginAttempt(lifecycle.Application, lifecycle.Attempt{ID: 8}, lifecycle.ScheduledToRestart, trim, epoch))
			assert.Equal(t, epoch.Add(c.want), c.policy.Due(status), "after %s, trimmed %t", c.cause, trim)
		}
	}
}

func TestTimeBeforeTheLaunchNeverMatters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hours := func(label string) time.Duration {
			return time.Duration(rapid.IntRange(0, 100).Draw(t, label)) * time.Hour
		}
		waited, ran := hours("waited"), hours("ran")
		policy := restart.Policy{When: restart.OnFailure, MaxAttempts: 3, ResetAfter: new(hours("reset"))}
		_, restarts := policy.Next(stopped(lifecycle.Failed, waited, ran))
		require.Equal(t, ran >= *policy.ResetAfter, restarts)
	})
}

func TestAnUnreadableLaunchTimeEarnsNoReset(t *testing.T) {
	status := stopped(lifecycle.Failed, 0, time.Hour)
	status.History[2].At = time.Time{}
	assert.Zero(t, restart.RunTime(status.History))
}
