//go:build cluster

package main

import "math"

type relation string

const (
	atLeast relation = "at least"
	atMost  relation = "at most"
	above   relation = "above"
)

const unmet = "UNMET"

type target struct {
	// sized is false if the scenario ran at another size than the target is set for.
	sized    bool
	name     string
	figure   float64
	relation relation
	bound    float64
}

func (t target) verdict() string {
	switch {
	case math.IsNaN(t.figure):
		return "unmeasured"
	case !t.sized:
		return "other size"
	case t.relation == atLeast && t.figure >= t.bound, t.relation == atMost && t.figure <= t.bound, t.relation == above && t.figure > t.bound:
		return "met"
	default:
		return unmet
	}
}

func (r results) targets(o options) []target {
	own := r.firesteel.highest
	ratio := func(m measure, a, b rounds) float64 { return a.get(m) / b.get(m) }
	burstSeconds := float64(o.burst) / own(launchRate) // of the shortest burst
	burst, executors, stored := o.burst == fullBurst, o.executors == fullExecutors, o.stored == fullStored
	return []target{
		{true, "Alone: times faster than Kubeflow", ratio(aloneMillis, r.kubeflow, r.firesteel), atLeast, 100},
		{true, "Kubeflow's kind, alone: times faster than Kubeflow", ratio(aloneMillis, r.kubeflow, r.asKubeflow), atLeast, 100},
		{burst, "Kubeflow's kind, burst: launches, % of our own kind's", 100 * ratio(launchRate, r.asKubeflow, r.firesteel), atLeast, 80},
		{burst, "Kubeflow's kind, burst: lifecycles, % of our own kind's", 100 * ratio(lifecycleRate, r.asKubeflow, r.firesteel), atLeast, 80},
		{burst, "API server and etcd CPU, share of the baseline's", ratio(serverCPU, r.firesteel, r.baseline), atMost, 0.8},
		{burst, "Burst: times the Java operator's lifecycles", ratio(lifecycleRate, r.firesteel, r.java), atLeast, 2},
		{true, "Alone: times faster than the Java operator", ratio(aloneMillis, r.java, r.firesteel), atLeast, 3.3},
		{burst, "Burst: lifecycles, % of the replay's", 100 * ratio(lifecycleRate, r.firesteel, r.replay), atLeast, 70},
		{burst, "Burst: times Kubeflow's launch rate", ratio(launchRate, r.firesteel, r.kubeflow), atLeast, 100},
		{burst, "CPU: times less than Kubeflow", ratio(burstCPU, r.kubeflow, r.firesteel), atLeast, 500},
		{burst, "Burst: times the Java operator's launch rate", ratio(launchRate, r.firesteel, r.java), above, 1},
		{burst, "Long jobs: times the Java operator's launch rate", ratio(longLaunchRate, r.firesteel, r.java), above, 1},
		{burst, "Deleting: times faster than the Java operator", ratio(deleteSeconds, r.java, r.firesteel), above, 1},
		{burst, "Memory: times less than the Java operator", ratio(peakMiB, r.java, r.firesteel), atLeast, 10},
		{true, "Writes per application", own(writesEach), atMost, 14},
		{true, "Writes per application with Kueue", own(kueueWritesEach), atMost, 18},
		{true, "Requests while settled", own(settledRequests), atMost, 0},
		{true, "Memory, idle (MiB)", own(idleMiB), atMost, 60},
		{stored, "Memory, stored (MiB)", max(own(storedMiB), own(plainStoredMiB)), atMost, 128},
		{stored, "Memory, twice as many stored (MiB)", max(own(largeStoredMiB), own(largePlainStoredMiB)), atMost, 200},
		{burst, "Ten times the burst: CPU per application, % of before", 100 * r.firesteel.get(burstCPU) / r.firesteel.get(smallBurstCPU), atMost, 120},
		{burst, "Burst: driver's end to status, p99 (s)", own(endLagSeconds), atMost, 2},
		{burst, "Burst: another namespace's wait, % of the burst", 100 * own(neighborSeconds) / burstSeconds, atMost, 10},
		{executors, "Executors: reconciles per 100 pod events", 100 * own(executorPasses) / own(executorEvents), atMost, 5},
		{executors, "Executors: largest status (bytes)", own(statusBytes), atMost, 8192},
		{stored, "Restart: requests about what has ended", own(restartRequests), atMost, 0},
		{stored, "Restart: a new launch (s)", own(restartSeconds), atMost, 10},
		{stored, "Restart: a new launch, share of the baseline's wait", ratio(restartSeconds, r.firesteel, r.baseline), atMost, 0.5},
		{stored, "The leader's stop to a new launch (s)", own(handoverSeconds), atMost, 2},
		{true, "Ten times the fleet: times the memory", ratio(fleetMiB, r.firesteel, r.smallFleet), atMost, 10},
		{true, "Ten times the fleet: requests per executor, % of before", 100 * ratio(executorRequests, r.firesteel, r.smallFleet), atMost, 120},
		{true, "Ten times the fleet: CPU per executor, % of before", 100 * ratio(executorCPU, r.firesteel, r.smallFleet), atMost, 120},
	}
}
