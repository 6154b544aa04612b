package memory_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// The contract suite covers the ports. These tests cover what only the fake has.

var job = memory.Application("jobs", "etl")

func worldWithJob(options memory.Options) *memory.World {
	w, policy := memory.New(options), application.DefaultPolicy()
	policy.Demand.PodSets = []quota.PodSet{{Name: quota.Driver, Count: 1}, {Name: quota.Executor, Count: 2}}
	w.CreateApplication(job.Key, policy, memory.Script{StartDelay: 10 * time.Second, StopDelay: 5 * time.Second})
	return w
}

func launchable(w *memory.World) ports.Resource {
	resource := w.Inspect(job).Resource
	resource.Status.Launch = &lifecycle.Launch{}
	return resource
}

func podNames(w *memory.World) (names []string) {
	for _, pod := range w.Inspect(job).Pods {
		names = append(names, pod.Name)
	}
	return names
}

func TestAFaultTakesEffectAsFarAsItsTimingSays(t *testing.T) {
	for when, pods := range map[memory.Timing]int{memory.Before: 0, memory.Midway: 1, memory.After: 3} {
		w := worldWithJob(memory.Options{Manual: true, Hook: func(memory.Call) memory.Fault { return memory.Fault{Err: plan.ErrUnreachable, When: when} }})
		driver, err := w.Drivers().Launch(t.Context(), launchable(w))
		require.ErrorIs(t, err, plan.ErrUnreachable)
		require.Zero(t, driver)
		w.RunFor(time.Hour)
		require.Len(t, podNames(w), pods)
	}
}

func TestOnlyCachedReadsLag(t *testing.T) {
	w := worldWithJob(memory.Options{Manual: true, CacheLag: func() time.Duration { return 3 * time.Second }})
	resource := launchable(w)
	_, err := w.Drivers().Launch(t.Context(), resource)
	require.NoError(t, err)
	seen := func(freshness ports.Freshness) int {
		pods, err := w.Drivers().Pods(t.Context(), resource, freshness)
		require.NoError(t, err)
		return len(pods)
	}
	w.RunFor(2 * time.Second)
	require.Equal(t, []int{0, 1}, []int{seen(ports.Cached), seen(ports.Live)})
	w.RunFor(time.Second)
	require.Equal(t, 1, seen(ports.Cached))
}

func TestADriverReplacesExecutorsAndTheCollectorRemovesWhatIsOrphaned(t *testing.T) {
	w := worldWithJob(memory.Options{Manual: true, CollectDelay: time.Minute})
	_, err := w.Drivers().Launch(t.Context(), launchable(w))
	require.NoError(t, err)
	w.RunFor(time.Minute)
	require.True(t, w.EvictPod(job, "etl-0-exec-1"))
	w.RunFor(time.Minute)
	require.Equal(t, []string{"etl-0-driver", "etl-0-exec-2", "etl-0-exec-3"}, podNames(w))

	require.True(t, w.LoseNode(job, "etl-0-exec-2"))
	require.True(t, w.Delete(job))
	w.RunFor(59 * time.Second)
	require.Len(t, podNames(w), 3)
	w.RunFor(time.Hour)
	require.Len(t, podNames(w), 3, "the finalizer keeps the driver")
	gone := w.Inspect(job)
	require.NoError(t, w.Drivers().(ports.Custodian).DropFinalizers(t.Context(), gone.Resource, gone.Pods))
	w.RunFor(time.Hour)
	require.Equal(t, []string{"etl-0-exec-2"}, podNames(w), "a pod on a lost node stays")
	require.Len(t, w.Snapshots(), 1)
	require.False(t, w.Forget(job))
}

func TestAForgottenNameIsFree(t *testing.T) {
	w := worldWithJob(memory.Options{Manual: true})
	require.True(t, w.Forget(job))
	require.Zero(t, w.Inspect(job))
	require.Empty(t, w.Snapshots())
	require.True(t, w.CreateApplication(job.Key, application.DefaultPolicy(), memory.Script{}))
}

func TestACrashedOperatorDoesNothingUntilItRestarts(t *testing.T) {
	w := worldWithJob(memory.Options{RestartDelay: time.Minute})
	w.Crash()
	w.RunFor(59 * time.Second)
	require.Zero(t, w.Writes())
	w.RunFor(time.Minute)
	require.Equal(t, lifecycle.RunningHealthy, w.Inspect(job).Resource.Status.Current().State)
}

func TestFailedPassesBackOffUpToALimit(t *testing.T) {
	var tries []time.Duration
	var w *memory.World
	w = worldWithJob(memory.Options{Hook: func(memory.Call) memory.Fault {
		tries = append(tries, w.Elapsed()/time.Second)
		return memory.Fault{Err: plan.ErrTransient}
	}})
	w.RunFor(400 * time.Second)
	require.Equal(t, []time.Duration{0, 1, 3, 7, 15, 31, 63, 127, 247, 367}, tries)
}

func TestTheTranscriptIsWhatTheObserverHeard(t *testing.T) {
	var heard []memory.Change
	w := worldWithJob(memory.Options{Transcript: true, Observer: func(c memory.Change) { heard = append(heard, c) }})
	w.RunFor(time.Minute)
	require.Equal(t, heard, w.Transcript())
	require.True(t, slices.ContainsFunc(heard, func(c memory.Change) bool {
		return c.Subject == memory.OfStatus && c.Verb == string(lifecycle.DriverReady) && c.At == 10*time.Second
	}))
}
