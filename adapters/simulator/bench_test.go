package simulator_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

// day returns a day of jobs of many sizes and three priorities, in four queues that borrow and preempt.
// The quota is the mean demand divided by overload.
func day(jobs int, overload float64) (table, queues string) {
	random := rand.New(rand.NewPCG(1, 2))
	var csv, yaml strings.Builder
	csv.WriteString("arrival,duration,executors,cores,memory,queue,priority\n")
	coreSeconds := 0
	for range jobs {
		seconds, executors, cores := 30+int(random.ExpFloat64()*600), 1+random.IntN(8), 1+random.IntN(4)
		coreSeconds += seconds * (1 + executors*cores)
		fmt.Fprintf(&csv, "%d,%d,%d,%d,%dm,q%d,%d\n", random.IntN(86400), seconds, executors, cores, 1024+random.IntN(8192), random.IntN(4), random.IntN(3))
	}
	cores := max(40, int(float64(coreSeconds)/86400/4/overload))
	for q := range 4 {
		fmt.Fprintf(&yaml, `---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: q%[1]d}, spec: {clusterQueue: q%[1]d}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: q%[1]d}
spec:
  cohortName: all
  preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: Any}
  resourceGroups:
    - coveredResources: [cpu, memory]
      flavors: [{name: standard, resources: [{name: cpu, nominalQuota: %d}, {name: memory, nominalQuota: %dGi}]}]
`, q, cores, 8*cores)
	}
	return csv.String(), yaml.String()
}

// BenchmarkDay runs from files to summary, and fails if a target is missed.
func BenchmarkDay(b *testing.B) {
	for _, load := range []struct {
		name     string
		overload float64
	}{{"busy", 0.75}, {"backlog", 4}} {
		b.Run(load.name, func(b *testing.B) {
			small, large := timeDay(b, 5_000, load.overload), timeDay(b, 50_000, load.overload)
			// A size that -bench left out has no time.
			if small > 0 && large > 12*small {
				b.Errorf("ten times the jobs took %.1f times as long, which is over 12", float64(large)/float64(small))
			}
		})
	}
}

// timeDay reports as MiB all that the process has taken from the system so far, which bounds the peak from above.
func timeDay(b *testing.B, jobs int, overload float64) (each time.Duration) {
	b.Run(strconv.Itoa(jobs), func(b *testing.B) {
		table, queues := day(jobs, overload)
		options := simulator.Options{Files: files(b, table, queues), Stdout: io.Discard}
		for b.Loop() {
			require.NoError(b, simulator.Run(b.Context(), options))
		}
		each = b.Elapsed() / time.Duration(b.N)
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.Sys>>20), "MiB")
		assert.LessOrEqual(b, each, 10*time.Second)
		assert.LessOrEqual(b, memory.Sys, uint64(1<<30))
	})
	return each
}
