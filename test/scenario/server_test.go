package scenario_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/test/internal/story"
)

func TestAServerThatKeepsExitingIsRestartedEveryFiveMinutesAndStalled(t *testing.T) {
	for _, code := range []int32{0, 1} {
		s := story.NewStage(memory.Options{}, 0)
		server := s.Submit("server", memory.Script{Runs: []memory.Run{{Duration: time.Second, ExitCode: code}}, OneDriverName: true}, story.AsServer)
		s.RunFor(10 * time.Minute)
		// The waits are 5 s, 10 s, 15 s and so on.
		assert.EqualValues(t, 16, s.Inspect(server).Resource.Status.Tally.Submissions, code)
		s.RunFor(4 * time.Hour)
		before := s.Inspect(server).Resource.Status.Tally.Submissions
		s.RunFor(time.Hour)

		status := s.Inspect(server).Resource.Status
		assert.EqualValues(t, 12, status.Tally.Submissions-before, code)
		stalled, _ := status.Condition(lifecycle.ConditionStalled)
		assert.True(t, stalled.True, code)
		assert.Nil(t, s.First)
	}
}

func TestOnlyAnEarlyExitOfItsOwnStallsAServer(t *testing.T) {
	for name, c := range map[string]struct {
		run     memory.Run
		act     func(*memory.World, memory.Ref, string) bool
		stalled bool
	}{
		"an early crash": {run: memory.Run{Duration: 9 * time.Minute, ExitCode: 1}, stalled: true},
		"a late crash":   {run: memory.Run{Duration: 11 * time.Minute, ExitCode: 1}},
		"a deletion":     {run: memory.Run{Duration: memory.Forever}, act: (*memory.World).DeletePod},
		"a drain":        {run: memory.Run{Duration: memory.Forever}, act: (*memory.World).DrainPod},
	} {
		s := story.NewStage(memory.Options{}, 0)
		server := s.Submit("server", memory.Script{Runs: []memory.Run{c.run, {Stall: memory.DriverUnready}}, OneDriverName: true}, story.AsServer)
		s.RunFor(time.Minute)
		status := s.Inspect(server).Resource.Status
		assert.EqualValues(t, 2, status.Roster.Census.Running, name)
		if c.act != nil {
			c.act(s.World, server, status.Driver.Name)
		}
		s.RunFor(time.Hour)

		status = s.Inspect(server).Resource.Status
		stalled, _ := status.Condition(lifecycle.ConditionStalled)
		assert.EqualValues(t, 1, status.Attempt.ID, name)
		assert.Equal(t, c.stalled, stalled.True, name)
	}
}
