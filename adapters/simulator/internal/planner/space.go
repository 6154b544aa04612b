package planner

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/engine"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/setup"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// A cell is one nominal quota that a plan sets: of one resource in one flavor of one ClusterQueue.
type cell struct {
	result.PlannedQuota
	unit int64
	// group and flavor place it in the ClusterQueue's resourceGroups.
	group, flavor int
}

// A point has a number of whole units for each cell.
type point []int64

func (p point) with(cell int, units int64) point {
	changed := slices.Clone(p)
	changed[cell] = units
	return changed
}

// A space is all the set-ups that a search may try.
type space struct {
	// objects are the input's, and proposal those that stand in if it has no ClusterQueue. Together they give setup.
	objects, proposal []manifest.Document
	setup             *setup.Setup
	// cells are those that some job can use, in the order of their names.
	cells []cell
	// requests has, for each job, what it takes of the first flavors that it can use.
	requests []request
	notes    []string
}

type request struct {
	priority int32
	amounts  map[cell]int64
}

func newSpace(r Request) (*space, error) {
	if !slices.ContainsFunc(r.Workload.Jobs, func(job *workload.Job) bool { return job.Policy.Demand.Queue != "" }) {
		return nil, errors.New("no job is in a queue, so no quota applies; give them one with --queue-by namespace or --queue-by label:KEY")
	}
	s := &space{objects: r.Kueue, setup: r.Today}
	if len(r.Today.Queues.ClusterQueues) == 0 {
		var err error
		if s.proposal, s.notes, err = propose(r.Workload, r.Today); err != nil {
			return nil, err
		}
		s.setup = s.build(nil)
	}
	usable := map[cell]bool{}
	for _, job := range r.Workload.Jobs {
		s.requests = append(s.requests, s.place(r.Workload, job, usable))
	}
	s.cells = slices.SortedFunc(maps.Keys(usable), func(a, b cell) int {
		return cmp.Or(cmp.Compare(a.ClusterQueue, b.ClusterQueue), a.group-b.group, a.flavor-b.flavor, cmp.Compare(a.Resource, b.Resource))
	})
	var idle []string
	for _, q := range s.setup.Queues.ClusterQueues {
		if !slices.ContainsFunc(s.cells, func(c cell) bool { return c.ClusterQueue == q.Name }) {
			idle = append(idle, q.Name)
		}
	}
	if len(idle) > 0 {
		s.notes = append(s.notes, fmt.Sprintf("No job of the input uses ClusterQueue %s. Such a queue keeps its quota, and the plan counts on all that it lends.", strings.Join(idle, ", ")))
	}
	return s, nil
}

// place marks the cells that a job can use.
func (s *space) place(load *workload.Workload, job *workload.Job, usable map[cell]bool) request {
	demand, script := job.Policy.Demand, engine.ScriptOf(load, job, s.setup)
	r := request{priority: script.Priority, amounts: map[cell]int64{}}
	if value, known := s.setup.Queues.PriorityClasses[cmp.Or(demand.PriorityClass, demand.FallbackClass)]; known {
		r.priority = value
	}
	q := s.clusterQueue(s.setup.ClusterQueueOf(job.Ref.Key.Namespace, demand.Queue))
	for _, set := range demand.PodSets {
		for g, flavors := range q.ResourceGroups {
			pods := meanPods(job, set)
			for f, flavor := range flavors {
				if slices.Contains(script.AvoidFlavors[set.Name], flavor.Flavor) {
					continue
				}
				for resource, today := range flavor.Nominal {
					if each := takenByOnePod(set, resource); each > 0 {
						_, unit := result.Unit(resource)
						c := cell{result.PlannedQuota{ClusterQueue: q.Name, Flavor: flavor.Flavor, Resource: resource, Today: today}, unit, g, f}
						usable[c] = true
						r.amounts[c] += int64(pods * float64(each))
					}
				}
				pods = 0
			}
		}
	}
	return r
}

// podCount is the resource by which a ClusterQueue limits the number of pods. No pod requests it.
const podCount = "pods"

func takenByOnePod(set quota.PodSet, resource string) int64 {
	if resource == podCount {
		return 1
	}
	return set.Footprint[resource]
}

// meanPods is how many pods of a set a job reserves, on average if it grows.
func meanPods(job *workload.Job, set quota.PodSet) float64 {
	if run := job.Runs[0]; set.Base > 0 && len(run.Steps) > 0 && run.Duration > 0 {
		return max(float64(set.Base), run.ExecutorSeconds(run.Duration)/run.Duration.Seconds())
	}
	return float64(set.Count)
}

// clusterQueue returns the zero value if there is none of that name.
func (s *space) clusterQueue(name string) queues.ClusterQueue {
	all := s.setup.Queues.ClusterQueues
	if at := slices.IndexFunc(all, func(q queues.ClusterQueue) bool { return q.Name == name }); at >= 0 {
		return all[at]
	}
	return queues.ClusterQueue{}
}

func (s *space) quotaOf(c cell) queues.FlavorQuota {
	return s.clusterQueue(c.ClusterQueue).ResourceGroups[c.group][c.flavor]
}

// build reads changed objects as --compare would. What there is to say about them was said of the input.
func (s *space) build(changed []manifest.Document) *setup.Setup {
	return setup.Build("plan", &findings.List{}, s.objects, s.proposal, changed)
}

func (s *space) proposed() bool { return len(s.proposal) > 0 }

func (s *space) oneQueue() bool {
	return !slices.ContainsFunc(s.cells, func(c cell) bool { return c.ClusterQueue != s.cells[0].ClusterQueue })
}

// indexes lists the cells in the order in which they are lowered: devices, then cpu, then memory and storage,
// and last the number of pods, which costs nothing.
func (s *space) indexes() []int {
	rank := func(c cell) int64 {
		if c.Resource == podCount {
			return math.MaxInt64
		}
		return c.unit
	}
	order := make([]int, len(s.cells))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(rank(s.cells[a]), rank(s.cells[b])), cmp.Compare(s.cells[a].Resource, s.cells[b].Resource))
	})
	return order
}

// byResource cuts indexes into the cells of each resource.
func (s *space) byResource() (groups [][]int) {
	for _, i := range s.indexes() {
		if n := len(groups); n == 0 || s.cells[groups[n-1][0]].Resource != s.cells[i].Resource {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], i)
	}
	return groups
}

func (s *space) pointOf(units func(cell int) int64) point {
	p := make(point, len(s.cells))
	for i := range p {
		p[i] = units(i)
	}
	return p
}

func (s *space) amounts(p point) []int64 {
	return s.pointOf(func(i int) int64 { return p[i] * s.cells[i].unit })
}

// totals sums a point by resource, in the order in which less counts as better.
func (s *space) totals(p point) (totals []int64) {
	for _, group := range s.byResource() {
		totals = append(totals, p.sum(group))
	}
	return totals
}

func (p point) sum(cells []int) (total int64) {
	for _, i := range cells {
		total += p[i]
	}
	return total
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }
