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
		j := &job{file: file, line: row.Line, arrival: row.Arrival, specless: true}
		if row.Queue == "" {
			row.Queue = cmp.Or(l.queueFor(j, row.Namespace, func(string) string { return row.Label }), l.onlyQueue())
		}
		s := shape{row.Size, row.Queue, row.Priority, len(row.Failures)}
		if number, err := strconv.ParseInt(row.Priority, 10, 32); err == nil {
			j.Priority, s.class = new(int32(number)), ""
		}
		if l.policies[s] == nil {
			l.policies[s] = s.policy()
		}
		j.Ref = l.unused(memory.Application(cmp.Or(row.Namespace, l.namespaceFor(s.queue)), cmp.Or(row.Name, "job-"+strconv.Itoa(len(l.jobs)+1))))
		j.Policy, j.Runs = l.policies[s], runs(row.Duration, row.Failures)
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

func (s shape) policy() *application.Policy {
	process := func(milliCores, heapMiB int64) sizing.Process {
		p := sizing.JVM()
		p.MilliCPU, p.HeapMiB = cmp.Or(milliCores, p.MilliCPU), cmp.Or(heapMiB, p.HeapMiB)
		return p
	}
	policy := application.DefaultPolicy()
	policy.Digest = "row"
	policy.Demand = quota.Demand{Queue: s.queue, PriorityClass: s.class, PodSets: []quota.PodSet{
		{Name: quota.Driver, Count: 1, Footprint: process(s.size.DriverMilliCores, s.size.DriverMemoryMiB).Driver()},
	}}
	executors := quota.PodSet{Name: quota.Executor, Count: int32(s.size.Executors), Footprint: process(s.size.MilliCores, s.size.MemoryMiB).Executor(sizing.Version{})}
	if executors.Count < 0 {
		executors.Count = defaultExecutors
	}
	if s.size.GPUs > 0 {
		executors.Footprint["nvidia.com/gpu"] = s.size.GPUs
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
