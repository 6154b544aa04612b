package simulator_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

// Two jobs of an hour each need the whole of a queue of four cores.
func ExampleRun() {
	var out bytes.Buffer
	err := simulator.Run(context.Background(), simulator.Options{
		Files: []string{"testdata/queue.yaml", "-"}, Stdin: strings.NewReader("arrival,duration,size\n0,1h,3\n0,1h,3\n"),
		Seed: 1, JSON: true, Stdout: &out,
	})
	var result struct {
		Runs []struct {
			Total struct{ WaitMaxSeconds float64 }
		}
	}
	if err == nil {
		err = json.Unmarshal(out.Bytes(), &result)
	}
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("worst wait: %.0f minutes\n", result.Runs[0].Total.WaitMaxSeconds/60)
	// Output: worst wait: 60 minutes
}

// The second job is too large for the queue. Its wait is endless, although the run ends after an hour.
func ExampleSimulate() {
	result, err := simulator.Simulate(context.Background(), simulator.Options{
		Files: []string{"testdata/queue.yaml", "-"}, Stdin: strings.NewReader("name,arrival,duration,size\nsmall,0,1h,3\nlarge,0,1h,9\n"),
		Seed: 1, Prices: map[string]float64{"cpu": 0.04, "memory": 0.005},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	run := result.Runs[0]
	for _, job := range run.Jobs {
		fmt.Println(job.Name, job.Outcome, job.Starved)
	}
	fmt.Println(run.Total.WaitMax == simulator.Endless, run.QuotaCost.PerHour)
	// Output:
	// small Succeeded false
	// large Waiting true
	// true 0.48
}

// Four jobs of four cores arrive together. If each may wait for one other, two must fit at once.
func ExampleFindPlan() {
	plan, err := simulator.FindPlan(context.Background(), simulator.PlanOptions{
		Options: simulator.Options{
			Files: []string{"testdata/queue.yaml", "-"}, Stdin: strings.NewReader("arrival,duration,size\n" + strings.Repeat("0,1h,3\n", 4)), Seed: 1,
		},
		Targets: []simulator.Target{{Statistic: "max", Limit: 90 * time.Minute}},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	cpu := plan.Quota[0]
	fmt.Printf("%s: from %d to %d millicores\n", cpu.ClusterQueue, cpu.Today, cpu.Plan)
	fmt.Printf("worst wait: from %s to %s\n", plan.Targets[0].Today, plan.Targets[0].Plan)
	// Output:
	// main: from 4000 to 8000 millicores
	// worst wait: from 3h00m to 1h00m
}
