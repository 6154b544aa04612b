//go:build cluster

package main

import "math"

type relation string

const (
	atLeast relation = "at least"
	atMost  relation = "at most"
	above   relation = "above"
)

type target struct {
	name     string
	figure   float64
	relation relation
	bound    float64
}

func (t target) verdict() string {
	switch {
	case math.IsNaN(t.figure):
		return "unmeasured"
	case t.relation == atLeast && t.figure >= t.bound, t.relation == atMost && t.figure <= t.bound, t.relation == above && t.figure > t.bound:
		return "met"
	default:
		return "UNMET"
	}
}

func (r results) targets(o options) []target {
	own := r.firesteel.get
	ratio := func(m measure, a, b figures) float64 { return a.get(m) / b.get(m) }
	burstSeconds := float64(o.burst) / own(launchRate)
	return []target{
		{"Alone: times faster than Kubeflow", ratio(aloneMillis, r.kubeflow, r.firesteel), atLeast, 100},
		{"Burst: lifecycles, % of the replay's", 100 * ratio(lifecycleRate, r.firesteel, r.replay), atLeast, 70},
		{"Burst: times Kubeflow's launch rate", ratio(launchRate, r.firesteel, r.kubeflow), atLeast, 100},
		{"CPU: times less than Kubeflow", ratio(burstCPU, r.kubeflow, r.firesteel), atLeast, 500},
		{"Burst: times the Java operator's launch rate", ratio(launchRate, r.firesteel, r.java), above, 1},
		{"Deleting: times faster than the Java operator", ratio(deleteSeconds, r.java, r.firesteel), above, 1},
		{"CPU: times less than the Java operator", ratio(burstCPU, r.java, r.firesteel), atLeast, 10},
		{"Memory: times less than the Java operator", ratio(peakMiB, r.java, r.firesteel), atLeast, 10},
		{"Writes per application", own(writesEach), atMost, 12},
		{"Writes per application with Kueue", own(kueueWritesEach), atMost, 16},
		{"Requests while settled", own(settledRequests), atMost, 0},
		{"Memory, idle (MiB)", own(idleMiB), atMost, 60},
		{"Memory, stored (MiB)", own(storedMiB), atMost, 150},
		{"Memory, five times as many stored (MiB)", own(largeStoredMiB), atMost, 512},
		{"Ten times the burst: CPU per application, % of before", 100 * own(burstCPU) / own(smallBurstCPU), atMost, 120},
		{"Burst: driver's end to status, p99 (s)", own(endLagSeconds), atMost, 2},
		{"Burst: another namespace's wait, % of the burst", 100 * own(neighborSeconds) / burstSeconds, atMost, 10},
		{"Executors: passes per 100 pod events", 100 * own(executorPasses) / own(executorEvents), atMost, 5},
		{"Executors: largest status (bytes)", own(statusBytes), atMost, 8192},
		{"Restart: writes", own(restartWrites), atMost, 0},
		{"Restart: a new launch (s)", own(restartSeconds), atMost, 10},
	}
}
