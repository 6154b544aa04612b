package scheduler

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
)

// The stories in test/contract play each rule of trees and of fair sharing against Kueue itself.

var bothStrategies = []queues.Strategy{queues.LessThanOrEqualToFinalShare, queues.LessThanInitialShare}

func TestACohortsOwnQuotaIsUsedLast(t *testing.T) {
	r := rigOf(queues.Setup{
		ClusterQueues: []queues.ClusterQueue{clusterQueue("a", "low", 2), clusterQueue("b", "top", 2)},
		Cohorts:       []queues.Cohort{{Name: "low", Parent: "top"}, {Name: "top", ResourceGroups: clusterQueue("", "", 4).ResourceGroups}},
	})
	require.Contains(t, r.submit("a", 0, 9).Why(), "maximum capacity")
	r.submit("a", 0, 7)
	require.Equal(t, []Usage{{"a", "f0", "cpu", 2, 7}, {"b", "f0", "cpu", 2, 0}, {"cohort top", "f0", "cpu", 4, 3}}, slices.Collect(r.Usage))
}

func TestQueuesBelowACycleAdmitNothing(t *testing.T) {
	r := rigOf(queues.Setup{
		ClusterQueues: []queues.ClusterQueue{clusterQueue("a", "low", 2)},
		Cohorts:       []queues.Cohort{{Name: "low", Parent: "one"}, {Name: "one", Parent: "two"}, {Name: "two", Parent: "one"}},
	})
	require.Equal(t, "ClusterQueue a is inactive", r.submit("a", 0, 1).Why())
}

func TestTheShareIsThatOfTheResourceMostBorrowed(t *testing.T) {
	all := []queues.ClusterQueue{clusterQueue("cpus", "c", 0), clusterQueue("gpus", "c", 0), clusterQueue("late", "c", 0), clusterQueue("lender", "c", 10)}
	for _, q := range all {
		q.ResourceGroups[0][0].Nominal["gpu"] = q.ResourceGroups[0][0].Nominal["cpu"]
	}
	all[2].Preemption.ReclaimWithinCohort = queues.Any
	r := rigOf(queues.Setup{ClusterQueues: all, FairSharing: bothStrategies})
	manyGPUs := r.submit("gpus", 0, 2, func(w *Workload) { w.PodSets[0].Requests["gpu"] = 5 })
	manyCPUs := r.submit("cpus", 0, 8)
	r.submit("late", 0, 1)
	require.Equal(t, []string{Preempted, ""}, []string{manyGPUs.Eviction, manyCPUs.Eviction})
}

func drawSetup(t *rapid.T) queues.Setup {
	setup := queues.Setup{FairSharing: rapid.SampledFrom([][]queues.Strategy{nil, nil, bothStrategies, bothStrategies[:1], bothStrategies[1:]}).Draw(t, "strategies")}
	weights := rapid.SampledFrom([]*float64{nil, nil, new(0.0), new(0.5), new(3.0)})
	limits := rapid.SampledFrom([]map[string]int64{nil, nil, nil, cpu(0), cpu(2)})
	quota := func(name, cohort string, most int64) queues.ClusterQueue {
		q := clusterQueue(name, cohort, rapid.SliceOfN(rapid.Int64Range(0, most), 1, 2).Draw(t, "quota")...)
		q.ResourceGroups[0][0].BorrowingLimit, q.ResourceGroups[0][0].LendingLimit = limits.Draw(t, "borrows"), limits.Draw(t, "lends")
		return q
	}
	cohorts := []string{"all"}
	for _, name := range []string{"left", "right"} {
		setup.Cohorts = append(setup.Cohorts, queues.Cohort{
			Name: name, Parent: rapid.SampledFrom(cohorts).Draw(t, "parent"), Weight: weights.Draw(t, "weight"), ResourceGroups: quota("", "", 3).ResourceGroups,
		})
		cohorts = append(cohorts, name)
	}
	for _, name := range []string{"a", "b", "c", "d"} {
		q := quota(name, rapid.SampledFrom(cohorts).Draw(t, "cohort"), 8)
		q.Weight, q.Preemption = weights.Draw(t, "weight"), queues.Preemption{
			WithinClusterQueue:  rapid.SampledFrom([]queues.Victims{queues.Never, queues.LowerPriority, queues.LowerOrNewerEqualPriority}).Draw(t, "within"),
			ReclaimWithinCohort: rapid.SampledFrom([]queues.Victims{queues.Never, queues.LowerPriority, queues.Any}).Draw(t, "reclaim"),
		}
		setup.ClusterQueues = append(setup.ClusterQueues, q)
	}
	return setup
}

// The pruned search must never overlook a job: an exhaustive one finds nothing more to admit.
func TestNoJobWaitsThatFitsAndNoQuotaIsExceeded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup := drawSetup(t)
		r := rigOf(setup)
		var all []*Workload
		for range 60 {
			if len(all) == 0 || rapid.IntRange(0, 2).Draw(t, "action") > 0 {
				all = append(all, r.submit(rapid.SampledFrom(setup.ClusterQueues).Draw(t, "queue").Name, rapid.Int32Range(0, 2).Draw(t, "priority"), rapid.Int64Range(1, 7).Draw(t, "pods")))
			} else {
				r.finish(all[rapid.IntRange(0, len(all)-1).Draw(t, "finished")])
			}
			for round := 0; ; round++ {
				at := slices.IndexFunc(all, func(w *Workload) bool { return w.Counted() && w.Eviction != "" })
				if at < 0 {
					break
				}
				require.Less(t, round, 1000, "preemption never ends")
				r.release(all[at])
			}
			checkAccounts(t, r.trees[0].root)
			for _, w := range all {
				if w.class != nil {
					require.NotEqual(t, fits, w.queue.bestOffer(w.class).verdict, w.Name)
					checkReach(t, w)
				}
			}
		}
	})
}

func checkAccounts(t *rapid.T, n *node) {
	for _, a := range n.accounts {
		require.Equal(t, a.reserved(), a.used, "a trial was not undone")
		require.LessOrEqual(t, a.used, a.capacity())
	}
	for _, child := range n.children {
		checkAccounts(t, child)
	}
}

func checkReach(t *rapid.T, w *Workload) {
	for _, c := range w.queue.cells {
		require.Empty(t, huntVictims(w, []share{{c, c.reach(w.Priority) + 1}}), "more than the bound can be had")
	}
}
