package application_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

func failedLaunch(cause error) *situation {
	s := launched(lifecycle.Submitted)
	s.policy.Settings.AbandonLaunches = true
	s.seen.Results[plan.LaunchDriver] = cause
	return s
}

func TestALaunchThatIsRetriedKeepsItsObjects(t *testing.T) {
	for _, cause := range []error{plan.ErrTransient, plan.ErrRefused, plan.ErrDenied, plan.ErrUnreachable} {
		assert.Empty(t, failedLaunch(cause).decide().Stage, cause)
	}
}

func TestALaunchIsGivenUpOnlyOnceItsObjectsAreDeleted(t *testing.T) {
	s := failedLaunch(plan.ErrRejected)
	assert.Equal(t, plan.Stage{{Action: plan.AbandonLaunch}}, s.decide().Stage)
	assert.Empty(t, s.entered())

	s.seen.Results[plan.AbandonLaunch] = plan.ErrTransient
	assert.Empty(t, s.entered())
	assert.ErrorIs(t, s.decide().Retry, plan.ErrTransient)

	for _, result := range []error{nil, plan.ErrDenied} {
		s.seen.Results[plan.AbandonLaunch] = result
		assert.Equal(t, []lifecycle.State{lifecycle.SchedulingFailure}, s.entered())
	}
}

func TestADriverThatExistsKeepsItsObjects(t *testing.T) {
	s := failedLaunch(plan.ErrRejected)
	s.seen.Launched = lifecycle.Driver{Name: "pi-0-driver", UID: "d"}
	assert.Equal(t, []lifecycle.State{lifecycle.SchedulingFailure}, s.entered())
}
