package story

import (
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

func managed(p *application.Policy) { p.Managed = true }

func twoWorkers(s *Stage) *Federation {
	return s.Federate(memory.Options{Transcript: true, CollectDelay: time.Second, RestartDelay: time.Second}, 3)
}

// takeWorker fills a worker with a job of its own, which preempts what is there.
func takeWorker(s, worker *Stage, at time.Duration) {
	script := runs(memory.Run{Duration: 4 * time.Minute})
	script.Priority = 10
	s.After(at, func() { worker.Submit("local", script) })
}

// evictUnseen evicts a job while its worker is briefly out of reach, so that Kueue turns to a copy on the other.
func evictUnseen(s *Stage) memory.Ref {
	worker, ref := twoWorkers(s).Workers[0], s.Submit("job", runs(memory.Run{Duration: memory.Forever}), managed)
	s.After(time.Minute, func() {
		worker.Unreachable = true
		s.Evict(ref, "Preempted")
	})
	s.After(90*time.Second, func() { worker.Unreachable = false })
	return ref
}

const (
	// A worker's states come to the manager whole. In the manager's own, it is back in the queue.
	stopped  = "Submitted " + starts + "Suspended"
	requeued = stopped + " Submitted "
)

// movesLate is how a job of evictUnseen gets to run again.
var movesLate = map[string]string{
	"job":   "Submitted Submitted " + starts + "Submitted Suspended Submitted Submitted " + strings.TrimSpace(starts),
	"a/job": "Submitted " + starts + "Submitted " + strings.TrimSpace(starts), "b/job": "Submitted Suspended",
}

// In these, "job" is on the manager, and "a/job" its copy on worker a.
var dispatches = []Story{
	{
		Name: "a dispatched job restarts on its worker and its outcome comes back", Room: 3, Length: 5 * time.Minute,
		Play: func(s *Stage) {
			twoWorkers(s)
			s.Submit("job", runs(fails, succeeds), managed, retries(restart.OnFailure, 1))
		},
		Want: map[string]string{
			"job": "Submitted Submitted " + starts + "Failed ScheduledToRestart " + finishes, "a/job": "Submitted " + starts + "Failed ScheduledToRestart " + finishes,
		},
	},
	{
		Name: "a job that its worker preempts moves to another once its pods are gone", Room: 3, Length: 6 * time.Minute,
		Play: func(s *Stage) {
			takeWorker(s, twoWorkers(s).Stages[0], time.Minute)
			s.Submit("job", runs(succeeds), managed)
		},
		Want: map[string]string{"job": "Submitted " + requeued + "Submitted " + finishes, "a/job": stopped, "b/job": "Submitted " + finishes, "a/local": "Submitted " + finishes},
	},
	{
		Name: "a job that the manager preempts keeps its reservation until its worker reports", Room: 3, Length: 6 * time.Minute,
		Play: func(s *Stage) {
			twoWorkers(s)
			s.Submit("job", runs(succeeds), managed)
			later(s, "urgent", 10, managed)
		},
		Want: map[string]string{
			"job": "Submitted " + requeued + "Submitted " + finishes, "a/job": requeued + finishes,
			"urgent": "Submitted Submitted " + finishes, "a/urgent": "Submitted " + finishes,
		},
	},
	{
		Name: "a dispatched cluster is suspended resumed and deleted from the manager", Room: 3, Length: 4 * time.Minute,
		Play: func(s *Stage) {
			twoWorkers(s)
			ref := s.Start("spark", runs(), func(p *cluster.Policy) { p.Managed = true })
			s.At(time.Minute, s.Suspend, ref)
			s.At(2*time.Minute, s.Resume, ref)
			s.At(3*time.Minute, s.Delete, ref)
		},
		Want: map[string]string{
			"spark":   "Submitted Submitted RunningHealthy Suspended Suspended Submitted Submitted RunningHealthy Suspended ResourceReleased",
			"a/spark": "Submitted RunningHealthy Suspended Submitted RunningHealthy Suspended",
		},
	},
	{
		Name: "a job that is killed on the manager ends once its worker reports", Room: 3, Length: 4 * time.Minute,
		Play: func(s *Stage) {
			twoWorkers(s)
			s.At(time.Minute, s.Kill, s.Submit("job", runs(lasts), managed, retried))
		},
		Want: map[string]string{"job": "Submitted " + stopped + " Failed ResourceReleased", "a/job": stopped},
	},
	{
		Name: "a kill outlives a report that Kueue copies late", Room: 3, Length: 2 * time.Minute,
		Play: func(s *Stage) {
			twoWorkers(s).LateSync = 3 * time.Second
			s.At(time.Minute, s.Kill, s.Submit("job", runs(lasts), managed, retried))
		},
		Want: map[string]string{"job": "Submitted " + stopped + " Failed ResourceReleased Failed ResourceReleased", "a/job": stopped},
	},
	{
		Name: "a success outlives a copy that Kueue replaces while it cleans up", Room: 3, Length: 8 * time.Minute,
		Play: func(s *Stage) {
			twoWorkers(s)
			ref := s.Submit("job", runs(succeeds), managed)
			s.At(2*time.Minute+11*time.Second, s.Deactivate, ref)
			// The manager's operator can do nothing about its claim until the next copy has reported.
			s.busy = func(call memory.Call) bool { return call.Method == "Quota.Release" && s.Elapsed() < 3*time.Minute }
			s.At(4*time.Minute, s.Activate, ref)
		},
		Want: map[string]string{"job": "Submitted Submitted " + starts + "Succeeded Submitted Suspended Succeeded ResourceReleased", "a/job": "Submitted " + starts + "Succeeded Submitted Suspended"},
	},
	{
		Name: "a copy that Kueue deletes before it can report gets two minutes", Room: 3, Length: 6 * time.Minute,
		Play: func(s *Stage) {
			twoWorkers(s).DeletesEarly = true
			ref := s.Submit("job", runs(succeeds), managed)
			s.After(time.Minute, func() { s.Evict(ref, "Preempted") })
		},
		Want: map[string]string{"job": "Submitted " + requeued + "Submitted " + finishes, "a/job": "Submitted " + starts + "Submitted " + finishes},
	},
	{
		Name: "a job leaves a lost worker only after both timeouts", Room: 3, Length: 17 * time.Minute,
		Play: func(s *Stage) {
			f := twoWorkers(s)
			f.LosesAWorker, f.WorkerLostTimeout = true, time.Minute
			s.Submit("job", runs(succeeds), managed)
			s.After(time.Minute, func() { f.Workers[0].Unreachable = true })
		},
		// Kueue first gives b a copy that is evicted already. Its report says nothing of a's pods.
		Want: map[string]string{
			"job":   "Submitted Submitted " + starts + "Submitted Suspended Submitted Submitted " + finishes,
			"a/job": "Submitted " + finishes, "b/job": "Submitted Suspended Submitted " + finishes,
		},
	},
	{
		Name: "a worker that is back in reach stops its pods before the job moves", Room: 3, Length: 14 * time.Minute,
		Play: func(s *Stage) { evictUnseen(s) },
		Want: movesLate,
	},
	{
		Name: "a brief deactivation does not hurry a job off a worker that missed its eviction", Room: 3, Length: 14 * time.Minute,
		Play: func(s *Stage) {
			ref := evictUnseen(s)
			s.At(5*time.Minute, s.Deactivate, ref)
			s.At(5*time.Minute+time.Second, s.Activate, ref)
		},
		Want: movesLate,
	},
	{
		Name: "a kill gives a worker its whole time although Kueue gives up on that", Room: 3, Length: 15 * time.Minute,
		Play: func(s *Stage) {
			f, ref := twoWorkers(s), s.Submit("job", runs(memory.Run{Duration: memory.Forever}), managed)
			f.WorkerLostTimeout = time.Minute
			s.After(time.Minute, func() { f.Workers[0].Unreachable = true })
			s.At(90*time.Second, s.Kill, ref)
			s.After(8*time.Minute, func() { f.Workers[0].Unreachable = false })
		},
		Want: map[string]string{"job": "Submitted " + stopped + " Failed ResourceReleased", "a/job": stopped},
	},
	{
		Name: "a copy that never ran does not end a job that is killed", Room: 3, Length: 15 * time.Minute,
		Play: func(s *Stage) { s.At(time.Minute, s.Kill, evictUnseen(s)) },
		Want: map[string]string{
			"job":   "Submitted Submitted " + starts + "Submitted Suspended Failed ResourceReleased",
			"a/job": "Submitted " + strings.TrimSpace(starts), "b/job": "Submitted Suspended",
		},
	},
	{
		Name: "a managed job is not admitted in part", Room: 2, Length: time.Minute,
		Play: func(s *Stage) {
			twoWorkers(s)
			s.Submit("job", runs(succeeds), managed, func(p *application.Policy) { p.Demand.PodSets[1].MinCount = 1 })
		},
		Want: job("Submitted"),
	},
	{
		Name: "a dispatched cluster that has its fewest workers is not evicted", Room: 3, Length: 10 * time.Minute,
		Play: func(s *Stage) {
			worker := twoWorkers(s).Workers[0]
			ref := s.Start("spark", memory.Script{StartDelay: time.Minute}, func(p *cluster.Policy) { Grow(&p.Spec); p.Managed = true })
			s.At(30*time.Second, func(ref memory.Ref) bool { return worker.Scale(ref, 3) }, ref)
		},
		Want: map[string]string{"spark": "Submitted Submitted RunningHealthy", "a/spark": "Submitted RunningHealthy"},
	},
	{
		Name: "a managed job that no worker is offered never runs on the manager", Room: 3, Length: 5 * time.Minute,
		Play: func(s *Stage) {
			s.At(time.Minute, s.Delete, s.Submit("job", runs(succeeds), managed))
			s.Submit("unqueued", runs(succeeds), managed, unlabelled)
		},
		Want: map[string]string{"job": "Submitted ResourceReleased", "unqueued": "Submitted"},
	},
}
