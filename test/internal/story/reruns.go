package story

import (
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// AsKubeflow gives an application the rules of Kubeflow's API, with a Service in front of its driver.
func AsKubeflow(p *application.Policy) {
	spec := p.Spec
	*p = application.KubeflowPolicy()
	p.Spec, p.ListExecutors = spec, new(3)
	p.Exposes, p.Companions = true, []lifecycle.Companion{{APIVersion: "v1", Kind: "Service", Name: "ui"}}
}

func oneName(played ...memory.Run) memory.Script {
	script := runs(played...)
	script.OneDriverName = true
	return script
}

const kept = "TerminatedWithoutReleaseResources"

var reruns = []Story{
	{Name: "a linear backoff keeps the failed driver but not its quota", Room: 3, Want: map[string]string{
		"job":   "Submitted " + starts + "Failed ScheduledToRestart " + starts + "Failed ScheduledToRestart " + starts + "Failed " + kept,
		"other": "Submitted " + finishes,
	}, Play: func(s *Stage) {
		s.Submit("job", oneName(fails), AsKubeflow, func(p *application.Policy) {
			p.Restart.When, p.Restart.MaxOnFailure, p.Restart.Backoff = restart.OnFailure, new(int64(2)), 4*time.Minute
		})
		s.After(5*time.Second, func() { s.Submit("other", runs(succeeds)) })
	}},
	{Name: "a valid edit reruns a job that has ended", Room: 3, Want: job("Submitted " + starts + "Succeeded " + kept + " Suspended Submitted " + starts + "Succeeded " + kept), Play: func(s *Stage) {
		job := s.Submit("job", oneName(succeeds), AsKubeflow)
		s.edit(4*time.Minute, job, func(p *application.Policy) { p.Digest, p.Invalid = "typo", "the edit is wrong" })
		s.edit(6*time.Minute, job, func(p *application.Policy) {
			p.Invalid = ""
			Resize(&p.Spec, 1)
		})
	}},
	{Name: "an edit forgets the failures of the old spec", Want: job("Submitted " + starts + "Failed ScheduledToRestart " + starts + "Suspended Submitted " + starts + "Failed ScheduledToRestart " + starts + "Succeeded " + kept), Play: func(s *Stage) {
		stalls := memory.Run{Duration: time.Hour, Stall: memory.ExecutorsPending}
		job := s.Submit("job", oneName(fails, stalls, fails, succeeds), AsKubeflow, func(p *application.Policy) {
			p.Restart.When, p.Restart.MaxOnFailure = restart.OnFailure, new(int64(1))
		})
		s.edit(3*time.Minute, job, func(p *application.Policy) { Resize(&p.Spec, 1) })
	}},
	{Name: "an eviction by another controller reruns no success", Room: 3, Want: job("Submitted " + starts + "Succeeded " + kept), Play: func(s *Stage) {
		job := s.Submit("job", oneName(succeeds), AsKubeflow, func(p *application.Policy) { p.LeavesQueueing = true })
		s.edit(3*time.Minute, job, func(p *application.Policy) { p.Suspend, p.Digest = true, "without its node selector" })
	}},
}
