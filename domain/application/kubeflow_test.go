package application_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

func underKubeflow(state lifecycle.State, pods ...lifecycle.Pod) *situation {
	s := launched(state, pods...)
	s.policy = application.KubeflowPolicy()
	s.policy.Finalizer = true
	return s
}

func TestTheRosterKeepsLiveExecutorsAndDropsTheOldestThatEnded(t *testing.T) {
	pods := readyDriver(0)
	for id, phase := range map[int]lifecycle.Phase{2: lifecycle.PodRunning, 9: lifecycle.PodFailed, 10: lifecycle.PodFailed, 11: lifecycle.PodPending} {
		pods = append(pods, lifecycle.Pod{Name: fmt.Sprint("exec-", id), Role: quota.Executor, Phase: phase})
	}
	for most, want := range map[int]string{
		0: "[]",
		1: "[{exec-2 Running}]",
		3: "[{exec-2 Running} {exec-10 Failed} {exec-11 Pending}]",
		9: "[{exec-1 Unknown} {exec-2 Running} {exec-9 Failed} {exec-10 Failed} {exec-11 Pending}]",
	} {
		s := underKubeflow(lifecycle.RunningHealthy, pods...)
		s.policy.ListExecutors, s.status.Roster.Executors = &most, []lifecycle.ListedPod{{Name: "exec-1", Phase: lifecycle.PodRunning}}
		assert.Equal(t, want, fmt.Sprint(s.decide().Status.Roster.Executors))
	}
}

func TestASidecarThatNeverExitsKeepsItsDriverButNoQuota(t *testing.T) {
	stopped := func(queue string, after time.Duration) plan.Plan {
		s := underKubeflow(lifecycle.Succeeded, driver(lifecycle.PodRunning, exited("spark", 0), up("proxy")))
		s.policy.LeavesQueueing, s.policy.Demand.Queue, s.now = true, queue, since.Add(after)
		return s.decide()
	}
	unqueued := stopped("", time.Hour)
	assert.Empty(t, unqueued.Stage)
	assert.Equal(t, lifecycle.Succeeded, unqueued.Status.Outcome)

	patient := stopped("team", time.Second)
	assert.Empty(t, patient.Stage)
	assert.Empty(t, patient.Status.Outcome, "Kueue would give the quota away")
	assert.Equal(t, plan.DeletePods, stopped("team", time.Minute).Stage[0].Action)
}

func TestAnEndedDriverWithoutAnOwnerGivesUpTheOneNameWhateverItsAttempt(t *testing.T) {
	orphan := endedWith(lifecycle.PodSucceeded, lifecycle.Exit{})
	orphan.Metadata = &lifecycle.Metadata{Attempt: new(int64(2))}
	s := underKubeflow(lifecycle.Submitted, orphan)
	s.status.Launch, s.policy.UID, s.policy.CreatedAt = nil, "app", since.Add(time.Second)
	assert.Equal(t, plan.DeletePods, s.decide().Stage[0].Action)
	s.policy.OneDriverName = false
	assert.Equal(t, plan.LaunchDriver, s.decide().Stage[0].Action)
}

func TestARerunGivesExtensionsBackBeforeItForgetsThem(t *testing.T) {
	for _, on := range []bool{true, false} {
		s := underKubeflow(lifecycle.Failed)
		s.policy.Settings.Queueing, s.policy.Settings.ReleaseClaims, s.policy.Settings.Gating = on, true, on
		s.policy.Digest, s.status.SpecDigest, s.status.Queue = "edited", "launched", "team"
		s.seen.Results[plan.LookAtClaim] = nil
		s.status.Launch.Placement = quota.Placement{{Name: quota.Executor, Gated: true, Grows: true}}
		assert.Equal(t, plan.Stage{{Action: plan.ReleaseExtensions}}, s.decide().Stage, "queueing and gating: %t", on)
	}
}
