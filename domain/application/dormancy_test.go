package application_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

func endedIn(state lifecycle.State, policy application.Policy) *situation {
	policy.EndRecorded, policy.Finalizer, policy.Digest = true, !policy.SparingFinalizer, "spec"
	policy.Settings.Queueing, policy.Settings.RecordEnds = true, true
	return &situation{policy: policy, now: since.Add(time.Minute), status: lifecycle.Status{
		History: lifecycle.History{{State: lifecycle.Succeeded, At: since}, {Key: 1, State: state, At: since}},
		Outcome: lifecycle.Succeeded, Driver: lifecycle.Driver{Name: "pi-0-driver", UID: "d"}, SpecDigest: "spec",
	}}
}

func TestAnApplicationThatOwesSomethingIsNotDormant(t *testing.T) {
	for name, owe := range map[string]func(*situation){
		"its end":             func(s *situation) { s.status.History, s.status.Outcome = s.status.History[:1], "" },
		"the record of that":  func(s *situation) { s.policy.EndRecorded = false },
		"its outcome":         func(s *situation) { s.status.Outcome = "" },
		"an answer":           func(s *situation) { s.policy.Generation++ },
		"its finalizer":       func(s *situation) { s.policy.Deleting = true },
		"a spare finalizer":   func(s *situation) { s.policy.SparingFinalizer = true },
		"its quota":           func(s *situation) { s.status.Queue = "nightly" },
		"its companions":      func(s *situation) { s.status.Companions = []lifecycle.Companion{{Name: "ui"}} },
		"a rerun":             func(s *situation) { s.policy.RerunsOnEdit, s.policy.Digest = true, "edited" },
		"a deletion, at once": func(s *situation) { s.policy.Retention.Resource = new(time.Duration(0)) },
	} {
		s := endedIn(lifecycle.ResourceReleased, application.DefaultPolicy())
		_, dormant := application.Dormant(s.policy, s.status)
		require.True(t, dormant)
		owe(s)
		_, dormant = application.Dormant(s.policy, s.status)
		assert.False(t, dormant, name)
	}
}

// The caches decide alone while a dormancy lasts, so the rules must agree with them.
func TestTheRulesHaveNothingToDoWhileADormancyLasts(t *testing.T) {
	guarded := driver(lifecycle.PodSucceeded)
	guarded.Metadata = &lifecycle.Metadata{Finalizer: true}
	pods := [][]lifecycle.Pod{nil, {guarded}}
	for _, phase := range []lifecycle.Phase{lifecycle.PodPending, lifecycle.PodRunning, lifecycle.PodSucceeded, lifecycle.PodFailed} {
		pods = append(pods, []lifecycle.Pod{driver(phase)}, []lifecycle.Pod{{UID: "other", Role: quota.Driver, Phase: phase}}, []lifecycle.Pod{{UID: "e", Role: quota.Executor, Phase: phase}})
	}
	claims := []quota.Claim{{}, {Exists: true}, {Exists: true, Finished: true}, {Exists: true, Finished: true, Unguarded: true}, {Extensions: []quota.Extension{{}}}}
	for _, s := range []*situation{
		endedIn(lifecycle.ResourceReleased, application.DefaultPolicy()),
		endedIn(lifecycle.TerminatedWithoutReleaseResources, application.DefaultPolicy()),
		endedIn(lifecycle.TerminatedWithoutReleaseResources, application.KubeflowPolicy()),
	} {
		s.policy.Retention.Resource = new(time.Hour)
		dormancy, dormant := application.Dormant(s.policy, s.status)
		require.True(t, dormant)
		assert.Equal(t, since.Add(time.Hour), dormancy.Until)
		assert.True(t, dormancy.Lasts(nil, quota.Claim{}, s.now))
		assert.False(t, dormancy.Lasts(nil, quota.Claim{}, dormancy.Until))
		assert.Equal(t, s.status.Current().State != lifecycle.ResourceReleased, dormancy.Lasts([]lifecycle.Pod{driver(lifecycle.PodSucceeded)}, quota.Claim{}, s.now))
		for _, s.seen.Pods = range pods {
			for _, s.seen.Claim = range claims {
				s.seen.Results = plan.Results{plan.LookAtPods: nil, plan.LookAtClaim: nil}
				if next := s.decide(); dormancy.Lasts(s.seen.Pods, s.seen.Claim, s.now) {
					assert.Equal(t, plan.Plan{Status: s.status, WakeAt: dormancy.Until, Why: next.Why}, next, "%+v", s.seen)
				}
			}
		}
	}
}
