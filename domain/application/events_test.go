package application_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

func (s *situation) reasons() (reasons []string) {
	for _, event := range s.decide().Events {
		reasons = append(reasons, event.Reason)
	}
	return reasons
}

func TestAStartUpIsAnnouncedWhereItPauses(t *testing.T) {
	pod := driver(lifecycle.PodRunning)
	pod.Ready = true
	s := launched(lifecycle.DriverRequested, pod)
	assert.Equal(t, []lifecycle.State{lifecycle.DriverStarted, lifecycle.DriverReady, lifecycle.RunningHealthy}, s.entered())
	assert.Equal(t, []string{"RunningHealthy"}, s.reasons())
	s.policy.Executors.Initial = 2
	assert.Equal(t, []string{"DriverReady"}, s.reasons())
}

func TestOnlyTheReleaseAfterASuccessHasNoEvent(t *testing.T) {
	s := launched(lifecycle.Succeeded)
	assert.Equal(t, []lifecycle.State{lifecycle.ResourceReleased}, s.entered())
	assert.Empty(t, s.reasons())
	assert.Equal(t, []string{"ResourceReleased"}, launched(lifecycle.Failed).reasons())
}
