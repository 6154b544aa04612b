package application_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

func TestTheAgeOfABackupIsNoRunTime(t *testing.T) {
	s := launched(lifecycle.DriverRequested)
	s.status.History = append(s.status.History, lifecycle.Entry{Key: 1, State: lifecycle.RunningHealthy, At: since.Add(time.Minute)})
	s.status.Driver = lifecycle.Driver{Name: "pi-0-driver", UID: "d"}
	s.policy.CreatedAt, s.now = since.Add(24*time.Hour), since.Add(25*time.Hour)
	next := s.decide()
	assert.Equal(t, lifecycle.Submitted, next.Status.Current().State)
	assert.Equal(t, time.Minute, next.Status.RunTime)
}

func TestARefusalIsNotFinalWhileAnEarlierDriverRuns(t *testing.T) {
	s := launched(lifecycle.ScheduledToRestart, driver(lifecycle.PodRunning))
	s.status.Launch, s.status.Attempt.ID, s.policy.Invalid = nil, 1, "the edit is wrong"
	next := s.decide()
	assert.Empty(t, next.Status.Outcome)
	assert.Equal(t, plan.Stage{{Action: plan.DeletePods, Pods: s.seen.Pods}}, next.Stage)
}
