package story

import (
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

const firstDriver = "job-0-driver"

var hidesTheSignal = memory.Run{Duration: time.Hour, CleanOnSignal: true}

// reportedLate ends at 2m5s, which its kubelet reports 20 seconds later.
func reportedLate() memory.Script {
	script := runs(succeeds)
	script.ReportDelay = 20 * time.Second
	return script
}

// blind keeps the operator from seeing pods between two times.
func (s *Stage) blind(from, until time.Duration) {
	s.Refuse(plan.ErrUnreachable, until, func(call memory.Call) bool { return call.Method == "Drivers.Pods" && s.Elapsed() >= from })
}

func halted(script memory.Script, at time.Duration, halt memory.Halt) func(*Stage) {
	return func(s *Stage) {
		ref := s.Submit("job", script)
		s.After(at, func() { s.HaltPod(ref, firstDriver, halt) })
	}
}

var endings = []Story{
	{
		Name: "a success survives a drain that the operator missed",
		Play: func(s *Stage) {
			ref := s.Submit("job", runs(succeeds), retries(restart.OnFailure, 3))
			s.blind(2*time.Minute, 3*time.Minute)
			s.After(150*time.Second, func() { s.DrainPod(ref, firstDriver) })
		},
		Want: job("Submitted " + finishes),
	},
	{
		Name: "a drained driver that exits cleanly is no success even if the operator missed it",
		Play: func(s *Stage) {
			ref := s.Submit("job", runs(hidesTheSignal))
			s.blind(time.Minute, 2*time.Minute)
			s.After(70*time.Second, func() { s.DrainPod(ref, firstDriver) })
		},
		Want: job("Submitted " + starts + "DriverEvicted ResourceReleased"),
	},
	{
		Name: "a node shutdown is no success",
		Play: halted(runs(hidesTheSignal), time.Minute, memory.Shutdown),
		Want: job("Submitted " + starts + "DriverEvicted ResourceReleased"),
	},
	{
		Name: "a pod past its deadline is no success",
		Play: halted(runs(hidesTheSignal), time.Minute, memory.Deadline),
		Want: job("Submitted " + starts + "Failed ResourceReleased"),
	},
	{
		Name: "a driver that the kubelet rejects was never scheduled",
		Play: halted(runs(succeeds), 4*time.Second, memory.Rejection),
		Want: job("Submitted DriverRequested SchedulingFailure ResourceReleased"),
	},
	{
		Name: "a running driver that the kubelet rejects was evicted",
		Play: halted(runs(succeeds), time.Minute, memory.Rejection),
		Want: job("Submitted " + starts + "DriverEvicted ResourceReleased"),
	},
	{
		Name: "a success just before a suspension stands",
		Play: func(s *Stage) { s.At(130*time.Second, s.Suspend, s.Submit("job", reportedLate())) },
		Want: job("Submitted " + starts + "Suspended Succeeded ResourceReleased"),
	},
	{
		Name: "a success just before a drain stands",
		Play: func(s *Stage) {
			ref := s.Submit("job", reportedLate(), retries(restart.OnFailure, 3))
			s.After(130*time.Second, func() { s.DrainPod(ref, firstDriver) })
		},
		Want: job("Submitted " + starts + "DriverEvicted Succeeded ResourceReleased"),
	},
	{
		Name: "a driver that never started is not retained",
		Play: func(s *Stage) {
			s.Submit("job", runs(memory.Run{Stall: memory.DriverPending}), func(p *application.Policy) { p.Retention.When = application.RetainOnFailure })
		},
		Want: job("Submitted DriverRequested DriverStartTimedOut ResourceReleased"),
	},
	{
		Name: "a start that times out resets no counter",
		Play: func(s *Stage) {
			s.Submit("job", runs(memory.Run{Stall: memory.DriverPending}), retries(restart.OnFailure, 1), func(p *application.Policy) {
				p.Restart.ResetAfter = new(time.Second)
			})
		},
		Want: job("Submitted DriverRequested DriverStartTimedOut ScheduledToRestart DriverRequested DriverStartTimedOut ResourceReleased"),
	},
}
