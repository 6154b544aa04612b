package contract

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/sizing"
	"github.com/firesteel-operator/firesteel/ports"
)

var priorityClasses = map[string]int32{"raised": 10, Urgent: 100}

func TestTheFakeClusterKeepsTheContract(t *testing.T) {
	for name, lag := range map[string]time.Duration{"fresh caches": 0, "lagging caches": 3 * time.Second} {
		t.Run(name, func(t *testing.T) {
			Run(t, func(t *testing.T) Subject {
				subject, _ := fakeSubject(t, lag, contractSetup())
				return subject
			})
		})
	}
}

func contractSetup() queues.Setup {
	q := clusterQueue(Queue, "", QueueCPUs)
	q.Preemption.WithinClusterQueue = queues.LowerPriority
	return queues.Setup{ClusterQueues: []queues.ClusterQueue{q}}
}

// flavorNames are also the values of each flavor's PoolLabel.
var flavorNames = []string{Pool, "spare"}

// clusterQueue has the given CPUs in each flavor, and memory that never runs out.
func clusterQueue(name, cohort string, cpus ...int64) queues.ClusterQueue {
	var group queues.ResourceGroup
	for i, n := range cpus {
		group = append(group, queues.FlavorQuota{Flavor: flavorNames[i], Nominal: map[string]int64{"cpu": n * 1000, "memory": 1 << 40}})
	}
	return queues.ClusterQueue{Name: name, Cohort: cohort, ResourceGroups: []queues.ResourceGroup{group}}
}

func fakeSubject(t *testing.T, lag time.Duration, setup queues.Setup) (Subject, *memory.World) {
	setup.PriorityClasses = priorityClasses
	for _, name := range flavorNames {
		setup.Flavors = append(setup.Flavors, queues.Flavor{Name: name, NodeLabels: map[string]string{PoolLabel: name}})
	}
	for _, q := range setup.ClusterQueues {
		setup.LocalQueues = append(setup.LocalQueues, queues.LocalQueue{Name: q.Name, ClusterQueue: q.Name})
	}
	w := memory.New(memory.Options{Manual: true, Queues: &setup, CacheLag: func() time.Duration { return lag }})
	acting := func(action func(memory.Ref) bool) func(ports.Resource) {
		return func(r ports.Resource) { require.True(t, action(memory.Ref{Kind: r.Kind, Key: r.Key})) }
	}
	return Subject{
		ApplicationStore: w.ApplicationStore(), ClusterStore: w.ClusterStore(), Drivers: w.Drivers(), Clusters: w.Clusters(), Quota: w.Quota(),
		Namespace: "jobs",
		Create:    func(spec Spec) { require.True(t, createFake(w, spec)) },
		Suspend:   acting(w.Suspend), Delete: acting(w.Delete), Orphan: acting(w.Orphan), DeleteClaim: acting(w.DeleteClaim),
		SetActive: func(r ports.Resource, active bool) {
			acting(map[bool]func(memory.Ref) bool{true: w.Activate, false: w.Deactivate}[active])(r)
		},
		Await: func(what string, done func() bool) { require.True(t, w.RunUntil(done, time.Hour), what) },
	}, w
}

func createFake(w *memory.World, spec Spec) bool {
	script := memory.Script{StartDelay: 5 * time.Second, StopDelay: 5 * time.Second}
	if spec.Fails {
		script.Runs = []memory.Run{{Duration: time.Minute, ExitCode: FailureCode}}
	}
	if spec.Lingers {
		script.StopDelay = memory.Forever
	}
	oneCPU := sizing.Footprint{"cpu": 1000, "memory": 1 << 30}
	sets := []quota.PodSet{{Name: quota.Driver, Count: 1, Footprint: oneCPU}, {Name: quota.Executor, Count: spec.Workers, Footprint: oneCPU}}
	if spec.Partial {
		sets[1].MinCount = 1
	}
	policy := application.DefaultPolicy()
	policy.Demand = quota.Demand{Queue: spec.Queue, PriorityClass: spec.PriorityClass, PodSets: sets}
	key := ports.Key{Namespace: "jobs", Name: spec.Name}
	if spec.Kind == lifecycle.Application {
		return w.CreateApplication(key, policy, script)
	}
	sets[0].Name, sets[1].Name = quota.Master, quota.Worker
	return w.CreateCluster(key, cluster.Policy{Spec: policy.Spec}, script)
}
