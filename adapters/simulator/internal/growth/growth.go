// Package growth adds jobs to a workload, to plan for more than there are today.
package growth

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
)

const (
	// Most is the largest growth, as a share.
	Most    = 10
	maxJobs = 1_000_000
)

// Validate says what is wrong with a share by which to grow.
func Validate(share float64) error {
	if share >= 0 && share <= Most {
		return nil
	}
	return fmt.Errorf("growth must be from 0%% to %d%%", 100*Most)
}

// Apply adds copies of a share of the jobs. They are picked evenly by queue and size, so that the mix stays.
// A copy arrives at a random time between its original and the next job of that queue, so that the busy hours stay too.
func Apply(load *workload.Workload, share float64, seed uint64) error {
	if err := Validate(share); err != nil {
		return err
	}
	count := len(load.Jobs)
	if share == 0 || count == 0 {
		return nil
	}
	extra := max(1, int(math.Round(float64(count)*share)))
	if count+extra > maxJobs {
		return fmt.Errorf("--growth gives %d jobs, more than the limit of %d; use less, or a shorter history", count+extra, maxJobs)
	}
	originals, taken := describe(load.Jobs), map[memory.Ref]bool{}
	for _, job := range load.Jobs {
		taken[job.Ref] = true
	}
	random := rand.New(rand.NewPCG(seed, 3))
	for i := range extra {
		original := originals[(2*i+1)*count/(2*extra)]
		twin := *original.Job
		twin.Arrival += time.Duration(random.Int64N(original.gap.Milliseconds()+1)) * time.Millisecond
		for n := 1; taken[twin.Ref]; n++ {
			twin.Ref.Key.Name = original.Ref.Key.Name + "-growth-" + strconv.Itoa(n)
		}
		taken[twin.Ref], load.Jobs = true, append(load.Jobs, &twin)
	}
	slices.SortStableFunc(load.Jobs, func(a, b *workload.Job) int { return cmp.Compare(a.Arrival, b.Arrival) })
	return nil
}

type original struct {
	*workload.Job
	queue string
	work  float64
	// gap is the time until the next arrival in its queue.
	gap time.Duration
}

// describe returns the jobs by queue and then by size.
func describe(jobs []*workload.Job) []original {
	originals, next := make([]original, len(jobs)), map[string]time.Duration{}
	for i, job := range slices.Backward(jobs) {
		o := original{Job: job, queue: job.Ref.Key.Namespace + "/" + job.Policy.Demand.Queue}
		if arrival, found := next[o.queue]; found {
			o.gap = arrival - job.Arrival
		}
		var milliCores, seconds int64
		for _, set := range job.Policy.Demand.PodSets {
			milliCores += int64(set.Count) * set.Footprint["cpu"]
		}
		for _, run := range job.Runs {
			seconds += int64(run.Duration / time.Second)
		}
		o.work = float64(milliCores) * float64(seconds)
		originals[i], next[o.queue] = o, job.Arrival
	}
	slices.SortStableFunc(originals, func(a, b original) int { return cmp.Or(cmp.Compare(a.queue, b.queue), cmp.Compare(a.work, b.work)) })
	return originals
}
