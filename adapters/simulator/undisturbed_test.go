package simulator_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

// A fault, even one that never strikes, has the operator look at every change of every pod.
func TestTheShortCutForUndisturbedJobsChangesNoResult(t *testing.T) {
	const idleFault = "  faults: [{status: 500, target: all, probability: 0}]\n"
	for seed, delays := range []string{
		"podStartDelay: 10s",
		"podStartDelay: 0\n  podStopDelay: 0",
		"podStartDelay: 20s\n  podStopDelay: 30s\n  jitter: 0",
		"podStartDelay: 5m\n  podStopDelay: 6m", // Some starts time out, and some pods are stuck.
	} {
		// Round times make things happen at one instant.
		random, table := rand.New(rand.NewPCG(uint64(seed), 3)), "arrival,duration,executors,priority,queue,outcome\n"
		for range 150 {
			table += fmt.Sprintf("%d,%d,%d,%d,%s,%s\n", 10*random.IntN(200), 10*random.IntN(30), random.IntN(5)+20*(random.IntN(50)/49), random.IntN(3),
				[]string{"a", "a", "b", "b", "default", ""}[random.IntN(6)], []string{"", "", "failed", "failed > succeeded"}[random.IntN(4)])
		}
		queues := teamQueue("a", 8, 99, inCohort+"preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: Any},") +
			teamQueue("b", 8, 99, inCohort+preempting+"queueingStrategy: StrictFIFO,")
		if seed%2 == 0 {
			queues += teamQueue("default", 9, 99, "")
		}
		scenario := "apiVersion: firesteel/v1\nkind: Simulation\nspec:\n  " + delays + "\n"
		short := resultOf(t, simulator.Options{Files: files(t, table, queues, scenario)}).Runs[0]
		full := resultOf(t, simulator.Options{Files: files(t, table, queues, scenario+idleFault)}).Runs[0]
		require.Positive(t, full.Total.Preemptions, delays)
		for i := range full.Jobs {
			require.Equal(t, full.Jobs[i], short.Jobs[i], delays)
		}
		assert.Equal(t, full, short, delays)
	}
}
