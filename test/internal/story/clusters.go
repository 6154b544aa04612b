package story

import (
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

func spark(states string) map[string]string { return map[string]string{"spark": states} }

var clusters = []Story{
	{
		Name: "a cluster is repaired and then deleted",
		Play: func(s *Stage) {
			ref := s.Start("spark", runs())
			s.After(time.Minute, func() { s.DeletePart(ref, ports.Services) })
			s.At(5*time.Minute, s.Delete, ref)
		},
		Want: spark("Submitted RunningHealthy ResourceReleased"),
	},
	{
		Name: "a cluster is suspended and resumed", Room: 3,
		Play: func(s *Stage) {
			ref := s.Start("spark", runs())
			s.At(time.Minute, s.Suspend, ref)
			s.At(5*time.Minute, s.Resume, ref)
		},
		Want: spark("Submitted RunningHealthy Suspended Submitted RunningHealthy"),
	},
	{
		Name: "a stuck worker frees the quota and blocks resuming", Room: 3,
		Play: func(s *Stage) {
			ref := s.Start("spark", runs())
			s.After(time.Minute, func() { s.LoseNode(ref, "spark-worker-1") })
			s.At(2*time.Minute, s.Suspend, ref)
			s.At(10*time.Minute, s.Resume, ref)
		},
		Want: spark("Submitted RunningHealthy Suspended Suspended"),
	},
	{
		Name: "a cluster's start that has begun is finished before the suspension",
		Play: func(s *Stage) {
			suspendsMidLaunch(s)
			s.Start("spark", runs())
		},
		Want: spark("Submitted RunningHealthy Suspended"),
	},
	{
		Name: "a cluster that cannot finish its start is suspended all the same",
		Play: func(s *Stage) {
			s.Inject(func(call memory.Call) memory.Fault {
				if call.Method == "Clusters.Apply" {
					return memory.Fault{Err: plan.ErrTransient, When: memory.Midway}
				}
				return memory.Fault{}
			})
			s.At(20*time.Second, s.Suspend, s.Start("spark", runs()))
		},
		Want: spark("Submitted RunningHealthy Suspended"),
	},
	{
		Name: "an invalid edit holds a cluster's next start until it is corrected",
		Play: func(s *Stage) {
			ref := s.Start("spark", runs())
			s.After(time.Minute, func() {
				s.EditCluster(ref.Key, func(p *cluster.Policy) { p.Invalid = "minWorkers is above maxWorkers" })
			})
			s.At(2*time.Minute, s.Suspend, ref)
			s.At(5*time.Minute, s.Resume, ref)
			s.After(8*time.Minute, func() { s.EditCluster(ref.Key, func(p *cluster.Policy) { p.Invalid = "" }) })
		},
		Want: spark("Submitted RunningHealthy Suspended Submitted RunningHealthy"),
	},
	{
		Name: "a cluster that has run outlasts a rejection of its next start",
		Play: func(s *Stage) {
			ref := s.Start("spark", runs())
			s.At(time.Minute, s.Suspend, ref)
			s.After(2*time.Minute, func() {
				s.Refuse(plan.ErrRejected, 3*time.Minute, func(call memory.Call) bool { return call.Method == "Clusters.Apply" })
				s.Resume(ref)
			})
		},
		Want: spark("Submitted RunningHealthy Suspended Submitted RunningHealthy"),
	},
	{
		Name: "an invalid edit leaves a cluster running",
		Play: func(s *Stage) {
			ref := s.Start("spark", runs())
			s.After(time.Minute, func() {
				s.EditCluster(ref.Key, func(p *cluster.Policy) { p.Invalid = "minWorkers is above maxWorkers" })
			})
		},
		Want: spark("Submitted RunningHealthy"),
	},
	{
		Name: "a failed cluster frees its quota although its budget cannot be deleted", Room: 3,
		Play: func(s *Stage) {
			s.Inject(func(call memory.Call) memory.Fault {
				if call.Method == "Clusters.Apply" {
					return memory.Fault{Err: plan.ErrRejected, When: memory.After}
				}
				return memory.Fault{}
			})
			s.Refuse(plan.ErrDenied, 4*time.Minute, func(call memory.Call) bool { return call.Part == ports.DisruptionBudget })
			s.Start("spark", runs())
			s.After(5*time.Second, func() { s.Submit("job", runs(succeeds)) })
		},
		Want: map[string]string{"spark": "Submitted SchedulingFailure ResourceReleased", "job": "Submitted " + finishes},
	},
}
