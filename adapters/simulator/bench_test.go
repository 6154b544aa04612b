//go:build linux

package simulator_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

// day returns a day of jobs of many sizes and three priorities, in queues that borrow and preempt.
// The quota is the mean demand divided by overload.
func day(jobs, teams int, overload float64) (table, queues string) {
	random := rand.New(rand.NewPCG(1, 2))
	var csv, yaml strings.Builder
	csv.WriteString("arrival,duration,executors,cores,memory,queue,priority\n")
	coreSeconds := 0
	for range jobs {
		seconds, executors, cores := 30+int(random.ExpFloat64()*600), 1+random.IntN(8), 1+random.IntN(4)
		coreSeconds += seconds * (1 + executors*cores)
		fmt.Fprintf(&csv, "%d,%d,%d,%d,%dm,q%d,%d\n", random.IntN(86400), seconds, executors, cores, 1024+random.IntN(8192), random.IntN(teams), random.IntN(3))
	}
	cores := max(40, int(float64(coreSeconds)/86400/float64(teams)/overload))
	for q := range teams {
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

// program returns the path that make has put in a variable.
func program(b *testing.B, variable string) string {
	path := os.Getenv(variable)
	require.NotEmpty(b, path, "%s must name a build of firesteel; run make bench-simulator", variable)
	return path
}

// A cost is what runs of a program took: the least times, since a busy machine only adds to them, and the most memory.
type cost struct {
	wall, cpu time.Duration
	mebibytes int64
}

func (c *cost) measure(b *testing.B, path string, jobs int, inputs []string) {
	command, start := exec.CommandContext(b.Context(), path, "simulate", "-f", inputs[0], "-f", inputs[1]), time.Now()
	out, err := command.Output()
	wall := time.Since(start)
	require.NoError(b, err)
	require.Contains(b, string(out), fmt.Sprintf(": %d succeeded\n", jobs))
	cpu := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	c.wall, c.cpu = min(cmp.Or(c.wall, wall), wall), min(cmp.Or(c.cpu, cpu), cpu)
	c.mebibytes = max(c.mebibytes, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
}

// BenchmarkDay runs this build and the baseline in turn, from files to summary, and fails if a target is missed.
func BenchmarkDay(b *testing.B) {
	for _, load := range []struct {
		name     string
		overload float64
	}{{"busy", 0.75}, {"backlog", 4}} {
		b.Run(load.name, func(b *testing.B) {
			current, baseline := program(b, "FIRESTEEL"), program(b, "FIRESTEEL_BASELINE")
			inputs := func(jobs int) []string {
				table, queues := day(jobs, 4, load.overload)
				return files(b, table, queues)
			}
			few, many := inputs(5_000), inputs(50_000)
			var small, large, before cost
			for b.Loop() {
				small.measure(b, current, 5_000, few)
				large.measure(b, current, 50_000, many)
				before.measure(b, baseline, 50_000, many)
			}
			// A failed benchmark prints no metrics.
			for i, c := range []cost{small, large, before} {
				b.Logf("%-21s %5.1f s, %5.1f s of CPU, %4d MiB", []string{"5,000 jobs", "50,000 jobs", "50,000, the baseline"}[i], c.wall.Seconds(), c.cpu.Seconds(), c.mebibytes)
			}
			for _, target := range []struct {
				what       string
				got, limit float64
			}{
				{"the share of the baseline's time", large.wall.Seconds() / before.wall.Seconds(), 0.5},
				{"the time of ten times the jobs, as a factor", large.wall.Seconds() / small.wall.Seconds(), 12},
				{"the time in seconds", large.wall.Seconds(), 10},
				{"the memory in MiB", float64(large.mebibytes), 1024},
			} {
				if target.got > target.limit {
					b.Errorf("%s is %.2f, which is over %v", target.what, target.got, target.limit)
				}
			}
		})
	}
}

// BenchmarkPlan plans one queue for a day of 5,000 jobs, from far too little quota.
func BenchmarkPlan(b *testing.B) {
	table, queues := day(5_000, 1, 2)
	options := simulator.PlanOptions{Options: simulator.Options{Files: files(b, table, queues)}, Targets: []simulator.Target{within("p95", 10*time.Minute)}}
	for b.Loop() {
		plan, err := simulator.FindPlan(b.Context(), options)
		require.NoError(b, err)
		require.LessOrEqual(b, plan.Simulations, 15)
		require.Empty(b, plan.Notes, "the search did not settle")
		b.ReportMetric(float64(plan.Simulations), "simulations")
	}
}
