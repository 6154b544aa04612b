package story

import (
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// AsServer gives an application the rules of a SparkConnect, with its Service.
func AsServer(p *application.Policy) {
	spec := p.Spec
	*p = application.ServerPolicy()
	p.Spec, p.Exposes = spec, true
}

var serves = memory.Run{Duration: memory.Forever}

var servers = []Story{
	{Name: "a server that is deleted comes back at once", Room: 3, Want: job("Submitted " + starts + "Failed ScheduledToRestart " + serving), Play: func(s *Stage) {
		server := s.Submit("job", oneName(serves), AsServer)
		s.At(3*time.Minute, func(ref memory.Ref) bool {
			for _, pod := range s.Inspect(ref).Pods {
				if pod.Role == quota.Driver {
					return s.DeletePod(ref, pod.Name)
				}
			}
			return false
		}, server)
	}},
	{Name: "a server that keeps exiting is stalled until it is ready", Want: job("Submitted " + starts + "Failed ScheduledToRestart " + starts + "Succeeded ScheduledToRestart " + serving), Play: func(s *Stage) {
		s.Submit("job", oneName(fails, memory.Run{Duration: 10 * time.Second}, serves), AsServer, func(p *application.Policy) { p.Restart.Backoff = time.Minute })
	}},
	{Name: "a server that cannot start is stalled until an edit", Want: job("Submitted DriverRequested Suspended Submitted " + serving), Play: func(s *Stage) {
		server := s.Submit("job", oneName(memory.Run{Stall: memory.DriverPending}, serves), AsServer)
		s.edit(10*time.Minute, server, func(p *application.Policy) { Resize(&p.Spec, 1) })
	}},
}

const serving = "DriverRequested DriverStarted DriverReady RunningHealthy"
