// Package engine runs a workload on the fake cluster and records what happens.
// It makes no decision about a job: the operator's reconcilers and the model of Kueue make them all.
package engine

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/setup"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// Seed fixes every random choice of a run.
type Seed uint64

// Progress hears, now and then, how many of a run's jobs have ended.
type Progress interface {
	Show(name string, ended, total int)
}

// Engine runs one workload, under any set-up.
type Engine struct {
	load     *workload.Workload
	seed     Seed
	progress Progress
}

// New returns an engine for a workload.
func New(load *workload.Workload, seed Seed, progress Progress) *Engine {
	return &Engine{load, seed, progress}
}

// patience is how long a run goes on, beyond its longest job, after the last job has arrived or ended.
// It ends runs in which something retries for ever.
const patience = 24 * time.Hour

// stepsBetweenChecks spaces out the looks at the context and the progress bar.
const stepsBetweenChecks = 4096

type run struct {
	*Engine
	setup    *setup.Setup
	world    *memory.World
	recorder *recorder
	// Delays and faults draw from separate streams, so that a job has the same delays under each set-up.
	delays, faults *rand.Rand
	warnings       []string
}

// Run simulates the workload under one set-up. It also returns a warning for each action that did nothing.
func (e *Engine) Run(ctx context.Context, under *setup.Setup) (*result.Run, []string, error) {
	r := &run{Engine: e, setup: under, delays: rand.New(rand.NewPCG(uint64(e.seed), 1)), faults: rand.New(rand.NewPCG(uint64(e.seed), 2))}
	// Periodic passes find nothing here, where no change is ever missed, and would make a backlog quadratic.
	settings := plan.DefaultSettings()
	settings.Metering = false
	settings.Interval, settings.HoldInterval = 0, 0
	options := memory.Options{Start: e.load.Start, Settings: &settings, RestartDelay: 20 * time.Second, Observer: func(c memory.Change) { r.recorder.observe(c) }}
	if r.queued() {
		options.Queues = &under.Queues
	}
	if len(e.load.Faults) > 0 || slices.ContainsFunc(e.load.Jobs, hasRejection) {
		options.Hook = r.inject
	}
	r.world = memory.New(options)
	r.recorder = newRecorder(r.world, e.load)
	r.world.After(0, func() { r.arrive(0) })
	for _, action := range e.load.Actions {
		// The second step lets a job that arrives at this instant exist first.
		r.world.After(action.At, func() { r.world.After(0, func() { r.perform(action) }) })
	}
	if err := r.play(ctx); err != nil {
		return nil, nil, err
	}
	return r.recorder.finish(under.Name, e.load.Until), r.warnings, nil
}

func (r *run) queued() bool { return len(r.setup.Queues.ClusterQueues) > 0 }

func (r *run) play(ctx context.Context) error {
	lastInput, longest := r.extent()
	steps := 0
	interrupted := func() bool {
		if steps++; steps%stepsBetweenChecks != 0 {
			return false
		}
		r.progress.Show(r.setup.Name, r.recorder.ended, len(r.load.Jobs))
		return ctx.Err() != nil
	}
	for ctx.Err() == nil {
		end := cmp.Or(r.load.Until, min(memory.Forever/2, max(lastInput, r.recorder.lastEnd, r.recorder.slowedUntil())+longest+patience))
		if r.world.Elapsed() >= end {
			return nil
		}
		r.world.RunUntil(interrupted, end-r.world.Elapsed())
	}
	return ctx.Err()
}

// extent returns the time of the last thing that the input sets, and the running time of the longest job.
func (r *run) extent() (lastInput, longest time.Duration) {
	for _, job := range r.load.Jobs {
		var total time.Duration
		for _, each := range job.Runs {
			if each.Duration < memory.Forever {
				total = min(memory.Forever, total+each.Duration)
			}
		}
		lastInput, longest = max(lastInput, job.Arrival), max(longest, total)
	}
	for _, action := range r.load.Actions {
		lastInput = max(lastInput, action.At)
	}
	for _, fault := range r.load.Faults {
		if fault.Until < memory.Forever {
			lastInput = max(lastInput, fault.Until)
		}
	}
	return lastInput, longest
}

// arrive creates the jobs that are due, from the given one on, and waits for the next.
func (r *run) arrive(next int) {
	for ; next < len(r.load.Jobs); next++ {
		job := r.load.Jobs[next]
		if wait := job.Arrival - r.world.Elapsed(); wait > 0 {
			r.world.After(wait, func() { r.arrive(next) })
			return
		}
		policy := *job.Policy
		policy.Timeouts.TerminationPoll = time.Hour
		if !r.queued() {
			policy.Demand.Queue = ""
		}
		paced := policy.Demand.Queue != "" && job.Flexible().Name != ""
		r.recorder.arrive(job, paced)
		script := r.script(job, paced)
		timely := script.StartDelay < policy.Timeouts.DriverStart && script.StopDelay < policy.Timeouts.ForceTermination
		if script.Undisturbed = timely && !paced && r.undisturbed(job); script.Undisturbed {
			policy.Timeouts.DriverStart, policy.Timeouts.TerminationPoll = 0, memory.Forever
		}
		if job.Ref.Kind == lifecycle.Cluster {
			r.world.CreateCluster(job.Ref.Key, cluster.Policy{Spec: policy.Spec}, script)
		} else {
			r.world.CreateApplication(job.Ref.Key, policy, script)
		}
	}
}

// undisturbed reports whether only the queue acts on a job, and nobody asks when its pods are ready or when its driver ended.
func (r *run) undisturbed(job *workload.Job) bool {
	return job.Specless && job != r.load.Traced && len(r.load.Actions)+len(r.load.Faults) == 0 && r.load.Until == 0 && r.setup.Queues.PodsReady.Timeout == 0
}

func (r *run) script(job *workload.Job, paced bool) memory.Script {
	script := memory.Script{StartDelay: r.vary(r.load.StartDelay), StopDelay: r.vary(r.load.StopDelay)}
	for _, each := range job.Runs {
		if paced || job.Policy.Server {
			each.Duration = memory.Forever // Its pace ends it, or its deletion.
		}
		if each.Rejection == "" {
			script.Runs = append(script.Runs, each.Run)
		}
	}
	if job.StartDelay != nil {
		script.StartDelay = *job.StartDelay
	}
	podClass := ""
	for i, set := range job.Policy.Demand.PodSets {
		pod := &plainPod
		if i < len(job.Pods) {
			pod = job.Pods[i]
		}
		podClass = cmp.Or(podClass, pod.PriorityClassName)
		if avoided := r.setup.Avoided(pod); len(avoided) > 0 {
			if script.AvoidFlavors == nil {
				script.AvoidFlavors = map[string][]string{}
			}
			script.AvoidFlavors[set.Name] = avoided
		}
	}
	if script.Priority = r.setup.PodPriorities[podClass]; job.Priority != nil {
		script.Priority = *job.Priority
	}
	return script
}

// plainPod stands for the pods of a table's row, which select nothing and tolerate nothing.
var plainPod corev1.PodSpec

func (r *run) vary(delay time.Duration) time.Duration {
	spread := int64(float64(delay.Milliseconds()) * r.load.Jitter)
	return delay + time.Duration(r.delays.Int64N(2*spread+1)-spread)*time.Millisecond
}
