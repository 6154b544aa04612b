package input

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/jobcsv"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/restart"
	"github.com/firesteel-operator/firesteel/domain/sizing"
)

// defaultExecutors is how many executors Spark starts when it is not told.
const defaultExecutors = 2

// A shape is all that a row's policy depends on. Rows of one shape share a policy.
type shape struct {
	size         jobcsv.Size
	queue, class string
	attempts     int
}

func (l *loader) tables(files []manifest.File, mappings []jobcsv.Mapping) {
	unused := slices.Clone(mappings)
	for _, file := range files {
		table, err := jobcsv.Read(file.Name, file.Text, jobcsv.Options{Mappings: mappings, Label: l.queueBy.label})
		if err != nil {
			l.found.Refuse("%v", err)
		}
		for _, warning := range table.Warnings {
			l.found.Warn("%s", warning)
		}
		unused = slices.DeleteFunc(unused, func(m jobcsv.Mapping) bool { return slices.Contains(table.Mapped, m) })
		l.rows(file.Name, table.Rows)
	}
	if l.found.Err() != nil {
		return // A file that could not be read may have the titles.
	}
	for _, mapping := range unused {
		l.found.Refuse("--column: no table has the title %.60q", mapping.Title)
	}
}

func (l *loader) rows(file string, rows []jobcsv.Row) {
	for _, row := range rows {
		j := &job{file: file, line: row.Line, arrival: row.Arrival, Job: workload.Job{Specless: true}}
		if row.Queue == "" {
			row.Queue = cmp.Or(l.queueFor(j, row.Namespace, func(string) string { return row.Label }), l.onlyQueue())
		}
		s := shape{row.Size, row.Queue, row.Priority, len(row.Failures)}
		if number, err := strconv.ParseInt(row.Priority, 10, 32); err == nil {
			j.Priority, s.class = new(int32(number)), ""
		}
		if j.Policy = l.policies[s]; j.Policy == nil {
			j.Policy = s.policy(l.footprints)
			l.policies[s] = j.Policy
		}
		j.Ref = l.unused(memory.Application(cmp.Or(row.Namespace, l.namespaceFor(s.queue)), cmp.Or(row.Name, "job-"+strconv.Itoa(len(l.jobs)+1))))
		j.Runs = runs(row.Duration, row.Failures)
		l.add(j)
	}
}

// onlyQueue is the queue of a row that names none: the one name of the first set-up that has LocalQueues.
func (l *loader) onlyQueue() string {
	for _, s := range l.setups {
		all := s.Queues.LocalQueues
		if slices.ContainsFunc(all, func(q queues.LocalQueue) bool { return q.Name != all[0].Name }) {
			break
		}
		if len(all) > 0 {
			return all[0].Name
		}
	}
	return ""
}

func runs(duration time.Duration, failures []bool) []workload.Run {
	all := make([]workload.Run, len(failures))
	for i, fails := range failures {
		if all[i].Duration = duration; fails {
			all[i].ExitCode = 1
		}
	}
	return all
}

// A podSize is what a row says of one pod. Zero is Spark's default.
type podSize struct{ milliCores, heapMiB, gpus int64 }

// footprints lets pods of one size share theirs. With only what a row can say, a driver and an executor are sized alike.
type footprints map[podSize]sizing.Footprint

func (known footprints) of(size podSize) sizing.Footprint {
	if known[size] == nil {
		p := sizing.JVM()
		p.MilliCPU, p.HeapMiB = cmp.Or(size.milliCores, p.MilliCPU), cmp.Or(size.heapMiB, p.HeapMiB)
		if known[size] = p.Driver(); size.gpus > 0 {
			known[size]["nvidia.com/gpu"] = size.gpus
		}
	}
	return known[size]
}

func (s shape) policy(sizes footprints) *application.Policy {
	policy := application.DefaultPolicy()
	policy.Digest = "row"
	policy.Demand = quota.Demand{Queue: s.queue, PriorityClass: s.class, PodSets: []quota.PodSet{
		{Name: quota.Driver, Count: 1, Footprint: sizes.of(podSize{s.size.DriverMilliCores, s.size.DriverMemoryMiB, 0})},
	}}
	executors := quota.PodSet{Name: quota.Executor, Count: int32(s.size.Executors), Footprint: sizes.of(podSize{s.size.MilliCores, s.size.MemoryMiB, s.size.GPUs})}
	if executors.Count < 0 {
		executors.Count = defaultExecutors
	}
	if executors.Count > 0 {
		policy.Demand.PodSets = append(policy.Demand.PodSets, executors)
	}
	return allowing(policy, s.attempts)
}

// allowing returns a row's policy with restarts for so many attempts.
func allowing(policy application.Policy, attempts int) *application.Policy {
	policy.Restart.When, policy.Restart.MaxAttempts = restart.Never, 0
	if attempts > 1 {
		policy.Restart.When, policy.Restart.MaxAttempts = restart.OnFailure, int64(attempts-1)
	}
	return &policy
}
