package invariant

import (
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

func (c *Checker) checkDrivers(seen *record, now memory.Snapshot) {
	ref, status := refOf(now), now.Resource.Status
	if status.Outcome != "" && seen.retained == nil {
		seen.retained = map[string]bool{}
		for _, run := range now.Runs {
			seen.retained[run.UID] = run.Started
		}
	}
	for _, run := range now.Runs {
		if run.Started && !c.started[run.UID] {
			c.started[run.UID] = true
			c.checkStart(seen, run, now)
		}
		retained := status.Current().State == lifecycle.TerminatedWithoutReleaseResources && seen.retained[run.UID]
		// Deleting with --cascade=orphan asks for a driver that runs on.
		if run.Running && status.Outcome != "" && !retained && !now.Spec.Deleting && !seen.attempt.restored {
			c.Failf(ref, "a driver runs after the outcome is final")
		}
	}

	var live []string
	for _, pod := range now.Pods {
		// A late request's pod cannot start, since what it needs is created afterwards.
		inert := slices.ContainsFunc(now.Runs, func(run *memory.DriverRun) bool {
			return run.UID == pod.UID && (run.Late && !run.Started || run.Forced && !run.Running)
		})
		if pod.Role == quota.Driver && !pod.Ended() && !inert {
			live = append(live, pod.Name)
		}
	}
	if len(live) > 1 {
		c.Failf(ref, "two live drivers: %v", live)
	}
}

func (c *Checker) checkStart(seen *record, run *memory.DriverRun, now memory.Snapshot) {
	ref := refOf(now)
	if seen.ran[run.Attempt] {
		c.Failf(ref, "attempt %d ran twice", run.Attempt)
	}
	seen.ran[run.Attempt] = true
	if now.Exists && seen.ended || seen.succeeded && c.policies[now.Resource.UID].Restart.When != restart.Always {
		c.Failf(ref, "a job that had ended runs again")
	}
	for _, other := range c.World.Namesakes(ref) {
		if slices.ContainsFunc(other.Runs, func(each *memory.DriverRun) bool { return each.Running && each != run }) {
			c.Failf(ref, "two drivers of one name run at once")
		}
	}
}
