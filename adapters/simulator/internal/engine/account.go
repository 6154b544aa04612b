package engine

import (
	"time"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

// A ledger remembers what had been booked when a job's last span ended.
type ledger struct {
	attempt int
	lost    time.Duration
}

// account books the span that has just ended: the time of the pods that it reserved, and of those that it needed.
func (t *track) account(span result.Span) {
	before := t.booked
	if t.booked.attempt = t.attempts; span.Phase == result.Queued {
		return
	}
	if t.pace != nil {
		t.pace.settle(time.Duration(span.To))
		t.booked.lost = t.pace.lost
	}
	sets, length := t.job.Policy.Demand.PodSets, time.Duration(span.To-span.From)
	if t.Pods == nil {
		t.Pods = make([]result.PodTime, len(sets))
	}
	run := t.job.Runs[min(before.attempt, len(t.job.Runs)-1)]
	for i, set := range sets {
		if set.MinCount > 0 && t.pace != nil {
			set.Count = t.pace.granted
		}
		reserved := float64(float64(set.Count) * length.Seconds())
		used, progress := reserved, length-(t.booked.lost-before.lost)
		if set.Elastic && len(run.Steps) > 0 {
			used = run.ExecutorSeconds(progress)
		} else if set.Base > 0 {
			used = float64(set.Count) * progress.Seconds()
		}
		switch {
		case t.Spans[0].Phase != result.Queued: // It runs outside any quota.
			reserved = used
		case set.Base > 0:
			reserved = float64(float64(set.Base)*length.Seconds()) + t.grownCores.seconds*1000/float64(max(1, set.Footprint["cpu"]))
		}
		t.Pods[i] = result.PodTime{Footprint: set.Footprint, Reserved: t.Pods[i].Reserved + reserved, Used: t.Pods[i].Used + min(used, reserved)}
	}
}
