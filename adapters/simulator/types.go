package simulator

import "github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"

// What a simulation found. Encoded as JSON, a Result is the output of "firesteel simulate -o json".
type (
	// Result has the Seed, the Start date, the Warnings, and the Runs: one, or two that are compared.
	Result = result.Simulation
	// RunResult is what happened under one set-up: its Total, Queues, Quota, Jobs and QuotaCost.
	RunResult = result.Run
	// Tally sums up jobs: WaitP50, WaitP95, WaitMax, Starved, Preemptions, Usage and Cost.
	Tally = result.Tally
	// Queue is the Tally of one LocalQueue.
	Queue = result.Queue
	// QueueKey is a LocalQueue's Namespace and Name.
	QueueKey = result.QueueKey
	// Quota is the Nominal, Mean and Peak amount of one resource of one flavor in one ClusterQueue.
	Quota = result.Quota
	// Job is the Arrival, Wait, Spans and Outcome of one application or cluster.
	Job = result.Job
	// Span is a stretch of a job's life in one Phase.
	Span = result.Span
	// Phase is "queued", "admitted", "preempted" or "evicted".
	Phase = result.Phase
	// Entry is one line of a job's timeline.
	Entry = result.Entry
	// Usage is the Reserved and Used hours of one resource.
	Usage = result.Usage
	// JobsCost is the price of what jobs Reserved and Used.
	JobsCost = result.JobsCost
	// QuotaCost is the price of a set-up's nominal quota, PerHour and in Total.
	QuotaCost = result.QuotaCost
	// Seconds is a length of time, or a time since the start. Convert it with time.Duration(s).
	Seconds = result.Seconds
)

// What a search found. Encoded as JSON, a Plan is the output of "firesteel plan -o json".
type (
	// Plan is a Result of today and the plan, with the Targets, the planned Quota and the Manifests.
	Plan = result.Plan
	// TargetResult is a target's Limit, and the wait Today and under the Plan.
	TargetResult = result.Target
	// PlannedQuota is one nominal quota Today and in the Plan.
	PlannedQuota = result.PlannedQuota
	// Trial is one simulation of a search.
	Trial = result.Trial
)

// Endless is what the wait of a starved job counts as in a Tally.
const Endless = result.Endless
