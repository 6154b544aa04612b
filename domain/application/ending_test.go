package application_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

func halted(reason string) func(*lifecycle.Pod) {
	return func(p *lifecycle.Pod) { p.Halt = lifecycle.Trouble{Reason: reason, Message: "the pod's words"} }
}

func disrupted(reason string, at time.Time) func(*lifecycle.Pod) {
	return func(p *lifecycle.Pod) {
		p.Disruption = &lifecycle.Disruption{Trouble: lifecycle.Trouble{Reason: reason, Message: "the condition's words"}, At: at}
	}
}

func lastDeleteAt(at time.Time) func(*lifecycle.Pod) {
	return func(p *lifecycle.Pod) { p.Deletion = &lifecycle.Deletion{Due: at} }
}

// endedWith is a driver that exited at the time since.
func endedWith(phase lifecycle.Phase, exit lifecycle.Exit, edits ...func(*lifecycle.Pod)) lifecycle.Pod {
	exit.At = since
	pod := driver(phase, lifecycle.Container{Name: "spark", Exit: &exit})
	for _, edit := range edits {
		edit(&pod)
	}
	return pod
}

func TestAnEndingNamesItsCause(t *testing.T) {
	const succeeded, failed = lifecycle.PodSucceeded, lifecycle.PodFailed
	clean, later := lifecycle.Exit{}, since.Add(3*time.Second)
	for name, c := range map[string]struct {
		driver lifecycle.Pod
		want   lifecycle.State
		says   string
	}{
		"deleted in the second of its success": {endedWith(succeeded, clean, lastDeleteAt(since)), lifecycle.Succeeded, "finished"},
		"forced, and then exits 0":             {endedWith(succeeded, clean, lastDeleteAt(since.Add(-time.Second))), lifecycle.Failed, "deleted"},
		"drained after its success":            {endedWith(succeeded, clean, disrupted("Drain", later), lastDeleteAt(later)), lifecycle.Succeeded, "finished"},
		"drained after its failure":            {endedWith(failed, lifecycle.Exit{Code: 1}, disrupted("Drain", later), lastDeleteAt(later)), lifecycle.Failed, "code 1"},
		"drained, and then exits 0":            {endedWith(succeeded, clean, disrupted("Drain", since), lastDeleteAt(later)), lifecycle.DriverEvicted, "Drain"},
		"a drain that never deleted it":        {endedWith(succeeded, clean, disrupted("Drain", since.Add(-time.Minute))), lifecycle.Succeeded, "finished"},
		"stopped by the kubelet, and exits 0": {
			endedWith(succeeded, clean, disrupted("TerminationByKubelet", later)), lifecycle.DriverEvicted, "TerminationByKubelet: the condition's words",
		},
		"stopped by the kubelet, with a reason": {
			endedWith(failed, lifecycle.Exit{Code: 143}, disrupted("TerminationByKubelet", later), halted("Preempting")), lifecycle.DriverEvicted, "Preempting: the pod's words",
		},
		"past its deadline": {endedWith(failed, clean, halted("DeadlineExceeded")), lifecycle.Failed, "DeadlineExceeded"},
		"rejected":          {with(driver(failed), halted("NodeAffinity")), lifecycle.SchedulingFailure, "NodeAffinity"},
		"rejected, with a made-up exit": {
			endedWith(failed, lifecycle.Exit{Code: 137, Reason: "ContainerStatusUnknown"}, halted("OutOfcpu")), lifecycle.SchedulingFailure, "OutOfcpu",
		},
		"rejected after a run that was never seen": {endedWith(failed, lifecycle.Exit{Code: 143}, halted("OutOfcpu")), lifecycle.DriverEvicted, "OutOfcpu"},
		"no such command": {
			endedWith(failed, lifecycle.Exit{Code: 128, Reason: "StartError", Message: "not found\n"}), lifecycle.Failed, "(StartError). Its termination message: not found",
		},
		"a reboot": {endedWith(failed, lifecycle.Exit{Code: 255, Reason: "Unknown"}), lifecycle.Failed, "rebooted"},
	} {
		stop := launched(lifecycle.DriverRequested, c.driver).decide().Status.Current()
		assert.Equal(t, c.want, stop.State, name)
		assert.Contains(t, stop.Message, c.says, name)
	}
}

func TestOnlyAnExitFromAnEarlierSecondOverturnsASuspension(t *testing.T) {
	for name, c := range map[string]struct {
		code      int32
		suspended time.Duration
		want      []lifecycle.State
	}{
		"a success":                 {0, time.Second, []lifecycle.State{lifecycle.Succeeded}},
		"a failure":                 {1, time.Second, []lifecycle.State{lifecycle.Failed}},
		"the same second":           {0, 999 * time.Millisecond, nil},
		"a later second":            {0, -time.Second, nil},
		"a signal, by a slow clock": {143, 3 * time.Second, nil},
	} {
		s := launched(lifecycle.Suspended, endedWith(lifecycle.PodRunning, lifecycle.Exit{Code: c.code}, lastDeleteAt(since.Add(5*time.Second))))
		s.policy.Suspend, s.status.History[0].At = true, since.Add(c.suspended)
		assert.Equal(t, c.want, s.entered(), name)
	}
}

func TestASuccessBetweenAnInterruptionAndTheSignalCounts(t *testing.T) {
	const grace = 30 * time.Second
	for name, c := range map[string]struct {
		deletion lifecycle.Deletion
		counts   bool
	}{
		"well before the signal":          {lifecycle.Deletion{Due: since.Add(grace + 2*time.Second), Grace: grace}, true},
		"within the slack for clocks":     {lifecycle.Deletion{Due: since.Add(grace + time.Second), Grace: grace}, false},
		"after the signal":                {lifecycle.Deletion{Due: since.Add(grace - time.Second), Grace: grace}, false},
		"the kubelet has erased its time": {lifecycle.Deletion{Due: since.Add(grace)}, false},
		"a second delete has erased it":   {lifecycle.Deletion{Due: since.Add(grace), Grace: time.Second}, false},
	} {
		for _, state := range []lifecycle.State{lifecycle.Suspended, lifecycle.DriverStartTimedOut} {
			s := launched(state, endedWith(lifecycle.PodRunning, lifecycle.Exit{}))
			s.seen.Pods[0].Deletion, s.status.History[0].At = &c.deletion, since.Add(-time.Minute)
			if s.policy.Suspend = state == lifecycle.Suspended; !s.policy.Suspend {
				s.status.Conditions = []lifecycle.Condition{{Type: lifecycle.ConditionInterrupted, True: true, Since: since.Add(-time.Minute)}}
			}
			assert.Equal(t, c.counts, slices.Contains(s.entered(), lifecycle.Succeeded), "%s, %s", name, state)
		}
	}
}

func TestADriverThatSucceedsAlthoughItsLaunchWasRejectedCounts(t *testing.T) {
	driver := endedWith(lifecycle.PodSucceeded, lifecycle.Exit{})
	s := launched(lifecycle.Submitted)
	s.seen.Results[plan.LaunchDriver], s.seen.Launched = plan.ErrRejected, lifecycle.Driver{Name: driver.Name, UID: driver.UID}
	s.status = s.decide().Status
	assert.Equal(t, lifecycle.SchedulingFailure, s.status.Current().State)

	s.seen = application.Observed{Pods: []lifecycle.Pod{driver}, Results: plan.Results{plan.ConfirmPods: nil}}
	assert.Equal(t, []lifecycle.State{lifecycle.Succeeded}, s.entered())
}

func TestReadyFollowsTheDriver(t *testing.T) {
	s := launched(lifecycle.RunningHealthy, readyDriver(0)...)
	for _, ready := range []bool{true, false, true} {
		s.seen.Pods[0].Ready = ready
		s.status = s.decide().Status
		condition, _ := s.status.Condition(lifecycle.ConditionReady)
		assert.Equal(t, ready, condition.True)
		assert.Equal(t, !ready, condition.Reason == "DriverNotReady")
		assert.Equal(t, lifecycle.RunningHealthy, s.status.Current().State)
	}
}

func TestAnotherDriverOfItsNameIsAdoptedOnlyIfItIsThisJob(t *testing.T) {
	running, finished := readyDriver(0)[0], endedWith(lifecycle.PodSucceeded, lifecycle.Exit{})
	namesake := []lifecycle.Owner{{Kind: string(lifecycle.Application), UID: "earlier"}}
	for name, c := range map[string]struct {
		pod      lifecycle.Pod
		metadata lifecycle.Metadata
		created  time.Time
		// want is empty for a wait.
		want plan.Action
	}{
		"the same spec":               {running, lifecycle.Metadata{SpecDigest: "this", Attempt: new(int64(1))}, since, plan.AdoptDriver},
		"an unknown spec":             {running, lifecycle.Metadata{}, since, plan.AdoptDriver},
		"another spec":                {running, lifecycle.Metadata{SpecDigest: "that"}, since, ""},
		"a namesake's":                {running, lifecycle.Metadata{SpecDigest: "this", Owners: namesake}, since, ""},
		"ended since it was created":  {finished, lifecycle.Metadata{SpecDigest: "this"}, since, plan.AdoptDriver},
		"ended before it was created": {finished, lifecycle.Metadata{SpecDigest: "this"}, since.Add(time.Second), plan.DeletePods},
	} {
		c.pod.Metadata = &c.metadata
		s := launched(lifecycle.Submitted, c.pod)
		s.status.Launch, s.policy.UID, s.policy.Digest, s.policy.CreatedAt = nil, "app", "this", c.created
		if next := s.decide(); c.want == "" {
			assert.Empty(t, next.Stage, name)
			assert.Contains(t, next.Why.Message, c.pod.Name, name)
		} else if assert.Len(t, next.Stage, 1, name) {
			assert.Equal(t, c.want, next.Stage[0].Action, name)
		}
	}
}
