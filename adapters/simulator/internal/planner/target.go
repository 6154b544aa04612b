package planner

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/setup"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
)

// everyQueue stands for one target for each LocalQueue.
const everyQueue = "*"

var percents = map[string]int{"p50": 50, "p95": 95, "max": 100}

// Target is a limit on waits.
type Target struct {
	// Queue is a LocalQueue, as NAME or NAMESPACE/NAME, or else a ClusterQueue. "*" is each LocalQueue by
	// itself, and "" all their jobs together.
	Queue string
	// Statistic is "p50", "p95" or "max".
	Statistic string
	Limit     time.Duration
}

// Validate says what is wrong with a target, as far as that does not depend on the input.
func (t Target) Validate() error {
	if _, known := percents[t.Statistic]; !known {
		return fmt.Errorf("%q is not a statistic; use p50, p95 or max", t.Statistic)
	}
	if t.Limit < 0 {
		return errors.New("a wait cannot be negative")
	}
	return nil
}

// A goal is a target with its jobs, as indexes into the workload.
type goal struct {
	result.Target
	jobs []int
}

func (g goal) place() string {
	if g.Queue == "" {
		return ""
	}
	return " in " + g.Queue
}

// noWait marks a job that never asked for quota, and so has no part in a statistic.
const noWait = result.Seconds(-1)

// measure returns each goal's statistic of the jobs' waits, and whether all are met with no job starved.
func measure(goals []goal, waits []result.Seconds) (figures []result.Seconds, met bool) {
	met = !slices.Contains(waits, result.Endless)
	for _, g := range goals {
		own := make([]result.Seconds, 0, len(g.jobs))
		for _, i := range g.jobs {
			if i < len(waits) && waits[i] != noWait {
				own = append(own, waits[i])
			}
		}
		slices.Sort(own)
		figure := result.Percentile(own, percents[g.Statistic])
		figures, met = append(figures, figure), met && figure <= g.Limit
	}
	return figures, met
}

// resolve finds the jobs of each target. Jobs outside any queue are in none, as they would only dilute it.
func resolve(targets []Target, load *workload.Workload, under *setup.Setup) ([]goal, error) {
	if len(targets) == 0 {
		return nil, errors.New("a plan needs a target, such as --wait p95=10m")
	}
	groups, locals := groupJobs(load, under)
	var goals []goal
	for _, t := range targets {
		if err := t.Validate(); err != nil {
			return nil, fmt.Errorf("--wait: %w", err)
		}
		names := []string{t.Queue}
		if t.Queue == everyQueue {
			names = locals
		}
		for _, name := range names {
			if len(groups[name]) == 0 {
				return nil, fmt.Errorf("--wait: no job is in a queue called %q; %s", name, problem.DidYouMean(name, locals, "the jobs' queues are "+strings.Join(locals, ", ")))
			}
			goals = append(goals, goal{result.Target{Queue: name, Statistic: t.Statistic, Limit: result.Seconds(t.Limit)}, groups[name]})
		}
	}
	return goals, nil
}

// groupJobs lists the jobs by each name that a target may give them, and the shortest name of each LocalQueue.
func groupJobs(load *workload.Workload, under *setup.Setup) (groups map[string][]int, locals []string) {
	groups = map[string][]int{}
	byKey, byClusterQueue := map[result.QueueKey][]int{}, map[string][]int{}
	for i, job := range load.Jobs {
		if key := queueOf(job); key.Name != "" {
			byKey[key], groups[key.Name], groups[""] = append(byKey[key], i), append(groups[key.Name], i), append(groups[""], i)
		}
	}
	for key, jobs := range byKey {
		name := key.Namespace + "/" + key.Name
		if groups[name] = jobs; len(jobs) == len(groups[key.Name]) {
			name = key.Name
		}
		locals = append(locals, name)
		clusterQueue := under.ClusterQueueOf(key.Namespace, key.Name)
		byClusterQueue[clusterQueue] = append(byClusterQueue[clusterQueue], jobs...)
	}
	slices.Sort(locals)
	maps.Copy(byClusterQueue, groups) // A LocalQueue wins over a ClusterQueue of its name.
	return byClusterQueue, locals
}

func queueOf(job *workload.Job) result.QueueKey {
	return result.QueueKey{Namespace: job.Ref.Key.Namespace, Name: job.Policy.Demand.Queue}
}

// overshadowed names the queues that miss a target for all jobs by themselves, and have none of their own.
func overshadowed(goals []goal, run *result.Run) (notes []string) {
	for _, g := range goals {
		if g.Queue != "" {
			continue
		}
		var over []string
		for _, q := range run.Queues {
			figure := map[string]result.Seconds{"p50": q.WaitP50, "p95": q.WaitP95, "max": q.WaitMax}[g.Statistic]
			name := run.Label(q.QueueKey)
			if figure > g.Limit && !slices.ContainsFunc(goals, func(own goal) bool { return own.Queue == name }) {
				over = append(over, fmt.Sprintf("%s in %s", figure, name))
			}
		}
		if len(over) > 0 {
			notes = append(notes, fmt.Sprintf("The target is for all jobs together, and %s is %s. --wait '*:%[1]s=%[3]s' holds every queue to it.",
				g.Statistic, strings.Join(over, ", "), time.Duration(g.Limit)))
		}
	}
	return notes
}
