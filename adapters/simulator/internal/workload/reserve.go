package workload

import (
	"slices"
	"time"
)

// ExecutorSeconds sums the executors that the steps ask for over the first part of the run.
func (r Run) ExecutorSeconds(length time.Duration) (total float64) {
	for _, step := range slices.Backward(r.Steps) {
		if step.At < length {
			total, length = total+float64(float64(step.Executors)*(length-step.At).Seconds()), step.At
		}
	}
	return total
}

// ReservingMaximum returns the workload with elastic quota off. A job with no maximum reserves the most that it asks for.
func (w *Workload) ReservingMaximum() *Workload {
	fixed := *w
	fixed.Jobs = slices.Clone(w.Jobs)
	for i, job := range w.Jobs {
		if job.Growing().Base == 0 {
			continue
		}
		twin, policy := *job, *job.Policy
		policy.Demand.PodSets = slices.Clone(policy.Demand.PodSets)
		for s := range policy.Demand.PodSets {
			if set := &policy.Demand.PodSets[s]; set.Base > 0 {
				set.Count, set.Gates, set.Base = max(set.Count, job.MaxExecutors, job.mostExecutors()), false, 0
			}
		}
		if twin.Policy, fixed.Jobs[i] = &policy, &twin; job == w.Traced {
			fixed.Traced = &twin
		}
	}
	return &fixed
}

func (j *Job) mostExecutors() (most int32) {
	for _, run := range j.Runs {
		for _, step := range run.Steps {
			most = max(most, step.Executors)
		}
	}
	return most
}
