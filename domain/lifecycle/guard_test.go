package lifecycle_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

func in(state lifecycle.State) lifecycle.Status {
	return lifecycle.Status{History: lifecycle.History{{Key: 9, State: state}}}
}

func TestTheGuardRefusesToLeaveAnEndOrRepeatAFailure(t *testing.T) {
	for _, c := range []struct {
		kind     lifecycle.Kind
		from, to lifecycle.State
		want     error
	}{
		{lifecycle.Application, lifecycle.ResourceReleased, lifecycle.Submitted, lifecycle.ErrEnded},
		{lifecycle.Application, lifecycle.ResourceReleased, lifecycle.ResourceReleased, lifecycle.ErrEnded},
		{lifecycle.Application, lifecycle.TerminatedWithoutReleaseResources, lifecycle.Failed, lifecycle.ErrEnded},
		{lifecycle.Application, lifecycle.TerminatedWithoutReleaseResources, lifecycle.ResourceReleased, nil},
		{lifecycle.Application, lifecycle.Failed, lifecycle.Failed, lifecycle.ErrStopped},
		{lifecycle.Application, lifecycle.Failed, lifecycle.Succeeded, lifecycle.ErrStopped},
		{lifecycle.Application, lifecycle.Succeeded, lifecycle.Suspended, lifecycle.ErrStopped},
		{lifecycle.Application, lifecycle.Failed, lifecycle.ScheduledToRestart, nil},
		{lifecycle.Cluster, lifecycle.Failed, lifecycle.ResourceReleased, lifecycle.ErrEnded},
		{lifecycle.Cluster, lifecycle.SchedulingFailure, lifecycle.Failed, lifecycle.ErrStopped},
		{lifecycle.Cluster, lifecycle.SchedulingFailure, lifecycle.ResourceReleased, nil},
	} {
		status := in(c.from)
		require.ErrorIs(t, status.Append(c.kind, lifecycle.Entry{State: c.to}), c.want, "%+v", c)
		if c.want != nil {
			assert.Equal(t, in(c.from), status)
		} else {
			assert.Equal(t, lifecycle.Entry{Key: 10, State: c.to}, status.Current())
		}
	}
}

func TestANewAttemptTrimsOrContinuesTheHistory(t *testing.T) {
	next := lifecycle.Attempt{ID: 1, Restarts: 1}
	failed, restarting := lifecycle.Entry{Key: 9, State: lifecycle.Failed}, lifecycle.Entry{Key: 10, State: lifecycle.ScheduledToRestart}

	trimmed := in(lifecycle.Failed)
	require.NoError(t, trimmed.BeginAttempt(lifecycle.Application, next, lifecycle.ScheduledToRestart, true, time.Time{}))
	assert.Equal(t, lifecycle.Status{History: lifecycle.History{restarting}, Attempt: next, Previous: &lifecycle.PreviousAttempt{History: lifecycle.History{failed}}}, trimmed)

	whole := in(lifecycle.Failed)
	require.NoError(t, whole.BeginAttempt(lifecycle.Application, next, lifecycle.ScheduledToRestart, false, time.Time{}))
	assert.Equal(t, lifecycle.Status{History: lifecycle.History{failed, restarting}, Attempt: next, Previous: &lifecycle.PreviousAttempt{}}, whole)

	cluster := in(lifecycle.Suspended)
	require.NoError(t, cluster.BeginAttempt(lifecycle.Cluster, lifecycle.Attempt{}, lifecycle.Submitted, true, time.Time{}))
	assert.Equal(t, lifecycle.Status{History: lifecycle.History{{Key: 10, State: lifecycle.Submitted}}}, cluster)
}

func TestTenThousandRestartsOrEndlessChurnLeaveTheHistorySmall(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	var status lifecycle.Status
	add := func(state lifecycle.State) {
		entry := lifecycle.Entry{State: state}
		if status.Current().Key > 19_900 {
			entry.Message, entry.DriverStatus = strings.Repeat("<é\"", dice.IntN(600)), strings.Repeat("x", dice.IntN(6000))
		}
		require.NoError(t, status.Append(lifecycle.Application, entry))
	}
	weigh := func() {
		stored, err := json.Marshal(status.History)
		require.NoError(t, err)
		assert.Less(t, len(stored), 24<<10)
	}
	for range 10_000 {
		add(lifecycle.ScheduledToRestart)
		add(lifecycle.Failed)
	}
	weigh()

	add(lifecycle.ScheduledToRestart)
	add(lifecycle.DriverRequested)
	for range 500 {
		add(lifecycle.RunningHealthy)
		add(lifecycle.RunningWithPartialCapacity)
	}
	weigh()
	attempt := status.History.Attempt()
	assert.Equal(t, []int64{20_000, 20_001}, []int64{attempt[0].Key, attempt[1].Key}, "the attempt's first entry and its launch stay")
	assert.Equal(t, []int64{21_000, 21_001}, []int64{attempt[len(attempt)-2].Key, status.Current().Key})
}

func TestAnyMessageIsStoredStablyAndLeavesCopiesAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		message := strings.Repeat(string(rapid.SliceOf(rapid.Byte()).Draw(t, "text")), rapid.IntRange(1, 500).Draw(t, "repeats"))
		status := in(lifecycle.Submitted)
		status.SetCondition(lifecycle.Condition{Type: lifecycle.ConditionReady}, time.Unix(1, 0))
		before, conditions := status, slices.Clone(status.Conditions)

		status.SetCondition(lifecycle.Condition{Type: lifecycle.ConditionReady, Message: message}, time.Unix(2, 0))
		stored := status.Conditions[0]
		require.True(t, utf8.ValidString(stored.Message))
		require.LessOrEqual(t, len(stored.Message), 2<<10)
		require.Equal(t, time.Unix(1, 0), stored.Since, "only a change of truth moves the time")
		require.Equal(t, conditions, before.Conditions)

		status.SetCondition(stored, time.Unix(3, 0))
		require.Equal(t, stored, status.Conditions[0])
	})
}
