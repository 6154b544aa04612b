// Package story holds the main lifecycle stories, played on the fake cluster.
// The scenario tests read them as transcripts, and the chaos tests crash the
// operator at each of their calls.
package story

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/sizing"
	"github.com/firesteel-operator/firesteel/test/internal/invariant"
)

// Queue is the one queue of the stories.
const Queue = "team"

// Story is one course of events.
type Story struct {
	Name string
	// Room is how many pods the queue has quota for. With none, queueing is off.
	Room      int64
	Untrimmed bool
	// Queues, if set, changes the set-up of the queue.
	Queues func(*queues.Setup)
	// Length is how long the story runs. It defaults to twenty minutes.
	Length time.Duration
	Play   func(*Stage)
	// Want gives the states that each resource goes through.
	Want map[string]string
}

// Stage is the fake cluster on which a story is played.
type Stage struct {
	*memory.World
	*invariant.Checker
	// faults are lasting faults; the first that applies to a call wins.
	faults []func(memory.Call) memory.Fault
	// busy picks calls that fail here, and not on the stage's workers.
	busy  func(memory.Call) bool
	queue string
}

// Run plays the story. The hook, if any, sees each call that the story's own faults let through.
func (s Story) Run(hook func(memory.Call) memory.Fault) *Stage {
	settings := plan.DefaultSettings()
	// Nothing may depend on the periodic reconcile.
	settings.TrimHistory, settings.Interval = !s.Untrimmed, time.Hour
	stage := NewStage(memory.Options{Settings: &settings, Transcript: true, CollectDelay: time.Second, RestartDelay: time.Second}, s.Room, s.Queues)
	s.Play(stage)
	if hook != nil {
		stage.Inject(hook)
	}
	stage.RunFor(cmp.Or(s.Length, 20*time.Minute))
	return stage
}

// NewStage returns an empty stage whose queue has room for so many pods.
func NewStage(options memory.Options, room int64, edits ...func(*queues.Setup)) *Stage {
	stage := &Stage{}
	if room > 0 {
		setup := queues.Single(Queue, map[string]int64{"cpu": room * 1000})
		setup.ClusterQueues[0].Preemption.WithinClusterQueue = queues.LowerPriority
		setup.PodsReady = queues.PodsReady{Timeout: 8 * time.Minute, BackoffLimit: new(int32(2))}
		for _, edit := range edits {
			if edit != nil {
				edit(&setup)
			}
		}
		options.Queues, stage.queue = &setup, Queue
	}
	options.Hook = func(call memory.Call) memory.Fault {
		if stage.busy != nil && stage.busy(call) {
			return memory.Fault{Err: plan.ErrTransient}
		}
		return stage.fault(call)
	}
	stage.Checker = invariant.Watch(options)
	stage.World = stage.Checker.World
	return stage
}

func (s *Stage) fault(call memory.Call) memory.Fault {
	for _, inject := range s.faults {
		if fault := inject(call); fault.Err != nil || fault.Crash {
			return fault
		}
	}
	return memory.Fault{}
}

// Inject adds a lasting fault.
func (s *Stage) Inject(fault func(memory.Call) memory.Fault) { s.faults = append(s.faults, fault) }

// Heal removes every lasting fault.
func (s *Stage) Heal() { s.faults = nil }

// Refuse fails the matching calls with an error of the given class, until a time.
func (s *Stage) Refuse(class error, until time.Duration, matches func(memory.Call) bool) {
	s.Inject(func(call memory.Call) memory.Fault {
		if s.Elapsed() >= until || !matches(call) {
			return memory.Fault{}
		}
		return memory.Fault{Err: fmt.Errorf("%s: %w", call.Method, class)}
	})
}

// At does something to a resource at a time since the start.
func (s *Stage) At(at time.Duration, action func(memory.Ref) bool, ref memory.Ref) {
	s.After(at-s.Elapsed(), func() { action(ref) })
}

// Submit creates an application with a driver and two executors.
func (s *Stage) Submit(name string, script memory.Script, edits ...func(*application.Policy)) memory.Ref {
	policy := application.DefaultPolicy()
	policy.Spec = s.spec(quota.Driver, quota.Executor)
	for _, edit := range edits {
		edit(&policy)
	}
	ref := memory.Application("jobs", name)
	if s.CreateApplication(ref.Key, policy, script) {
		s.Expect(ref, policy)
	}
	return ref
}

// Start creates a cluster with a master and two workers.
func (s *Stage) Start(name string, script memory.Script, edits ...func(*cluster.Policy)) memory.Ref {
	policy := cluster.Policy{Spec: s.spec(quota.Master, quota.Worker)}
	for _, edit := range edits {
		edit(&policy)
	}
	ref := memory.Cluster("jobs", name)
	s.CreateCluster(ref.Key, policy, script)
	return ref
}

// LeaveEnded gives a new resource the status of one that ended under the Java operator: states only.
func (s *Stage) LeaveEnded(ref memory.Ref, states ...lifecycle.State) {
	history := lifecycle.History{{State: lifecycle.Submitted, At: s.Now()}}
	for _, state := range states {
		history = append(history, lifecycle.Entry{Key: int64(len(history)), State: state, At: s.Now()})
	}
	s.SetStatus(ref, lifecycle.Status{History: history})
}

func (s *Stage) spec(leader, follower string) plan.Spec {
	one := sizing.Footprint{"cpu": 1000}
	return plan.Spec{Digest: "2", Demand: quota.Demand{Queue: s.queue, PodSets: []quota.PodSet{
		{Name: leader, Count: 1, Footprint: one}, {Name: follower, Count: 2, Footprint: one},
	}}}
}

// Resize edits a spec to have so many executors or workers.
func Resize(spec *plan.Spec, count int32) {
	spec.Demand.PodSets = slices.Clone(spec.Demand.PodSets)
	spec.Demand.PodSets[1].Count, spec.Digest = count, fmt.Sprint(count)
}

// Grow makes a spec reserve one executor or worker, and grow from there.
func Grow(spec *plan.Spec) {
	set := &spec.Demand.PodSets[1]
	set.Elastic, set.ReadyAt, set.Gates, set.Base = true, 1, true, 1
}

// States returns the states that each resource has gone through.
func (s *Stage) States() map[string][]lifecycle.State {
	states := map[string][]lifecycle.State{}
	for _, change := range s.Transcript() {
		if state := lifecycle.State(change.Verb); change.Subject == memory.OfStatus && state.Known() {
			states[change.Ref.Key.Name] = append(states[change.Ref.Key.Name], state)
		}
	}
	return states
}

// All returns every story.
func All() []Story {
	return slices.Concat(applications, endings, causes, recoveries, restarts, suspensions, clusters, admissions, dispatches, queueing, growth, halts, reruns, servers, surroundings)
}

func runs(played ...memory.Run) memory.Script {
	return memory.Script{StartDelay: 5 * time.Second, StopDelay: 10 * time.Second, Runs: played}
}

func method(name string) func(memory.Call) bool {
	return func(call memory.Call) bool { return call.Method == name }
}

var (
	succeeds = memory.Run{Duration: 2 * time.Minute}
	fails    = memory.Run{Duration: 10 * time.Second, ExitCode: 1}
)

const (
	starts   = "DriverRequested DriverStarted DriverReady RunningHealthy "
	finishes = starts + "Succeeded ResourceReleased"
)

func job(states string) map[string]string { return map[string]string{"job": states} }
