package planner

import (
	"context"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/engine"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/setup"
)

// noLimit is more units than any workload needs, and few enough that Kueue's sums do not overflow.
const noLimit = 1 << 20

// jobsAtOnce bounds the memory of the simulations that run side by side.
const jobsAtOnce = 2_000_000

// A trial is one simulation with its verdict.
type trial struct {
	result.Trial
	at    point
	setup *setup.Setup
	// run is kept only while the trial could become the plan.
	run      *result.Run
	warnings []string
}

// A lab runs trials, none twice. After an error every trial fails at once, which ends any search.
type lab struct {
	*space
	ctx     context.Context
	request Request
	goals   []goal
	workers int
	// budget is how many simulations there may be, and spent how many the search has asked for.
	budget, spent int
	// known has the trials that were asked for. Those in ahead were run on spare cores in case they would be.
	known, ahead map[string]*trial
	asked        []*trial
	// unlimited is the run that no quota held up, once there is one.
	unlimited *result.Run
	err       error
}

func newLab(ctx context.Context, request Request, space *space, goals []goal) *lab {
	l := &lab{space: space, ctx: ctx, request: request, goals: goals, budget: math.MaxInt32, known: map[string]*trial{}}
	l.workers = max(1, min(request.Workers, jobsAtOnce/len(request.Workload.Jobs)))
	if space.oneQueue() {
		l.budget = oneQueueBudget
	}
	return l
}

func (l *lab) left() int { return l.budget - l.spent }

// begin simulates today's set-up, and one without limits. That one stands for the quota of its own peaks.
func (l *lab) begin() (today, unlimited *trial) {
	today = &trial{setup: l.request.Today, at: l.pointOf(func(i int) int64 { return divideUp(l.cells[i].Today, l.cells[i].unit) })}
	today.Nominal = l.pointOf(func(i int) int64 { return l.cells[i].Today })
	unlimited = l.prepare(l.pointOf(func(int) int64 { return noLimit }))
	if l.simulate(today, unlimited); l.err != nil {
		return nil, nil
	}
	l.spent, l.unlimited = 2, unlimited.run
	l.judge(today)
	l.judge(unlimited)
	l.known[fmt.Sprint(unlimited.at)] = unlimited
	if !l.proposed() && slices.Equal(today.Nominal, l.amounts(today.at)) {
		l.known[fmt.Sprint(today.at)] = new(*today)
	}
	peaks := *unlimited
	peaks.at = l.pointOf(func(i int) int64 { return divideUp(l.use(unlimited.run, l.cells[i]).Peak, l.cells[i].unit) })
	peaks.Nominal = l.amounts(peaks.at)
	l.asked = append(l.asked, &peaks)
	return today, &peaks
}

func (l *lab) use(run *result.Run, c cell) result.Quota {
	return run.Quota[slices.IndexFunc(run.Quota, func(q result.Quota) bool {
		return q.ClusterQueue == c.ClusterQueue && q.Flavor == c.Flavor && q.Resource == c.Resource
	})]
}

// try returns the trial of a point. Spare cores meanwhile run those that are likely to be asked for next,
// unless simulations are rationed. Such a trial counts only once it is asked for, so the plan is the same
// on any number of cores.
func (l *lab) try(p point, likely ...point) *trial {
	if key := fmt.Sprint(p); l.known[key] == nil && l.ahead[key] == nil {
		points := l.unknown(append([]point{p}, likely...))
		if l.oneQueue() {
			points = points[:1]
		}
		l.runAhead(points[:min(len(points), l.workers)])
	}
	return l.ask(p)
}

// tryAll runs as many of the points as the budget allows.
func (l *lab) tryAll(points []point) {
	points = l.unknown(points)
	points = points[:min(len(points), l.left())]
	l.runAhead(points)
	for _, p := range points {
		l.ask(p)
	}
}

func (l *lab) unknown(points []point) (fresh []point) {
	for _, p := range points {
		if l.known[fmt.Sprint(p)] == nil && !slices.ContainsFunc(fresh, func(other point) bool { return slices.Equal(p, other) }) {
			fresh = append(fresh, p)
		}
	}
	return fresh
}

func (l *lab) runAhead(points []point) {
	l.ahead = map[string]*trial{}
	trials := make([]*trial, len(points))
	for i, p := range points {
		trials[i] = l.prepare(p)
		l.ahead[fmt.Sprint(p)] = trials[i]
	}
	l.simulate(trials...)
}

func (l *lab) ask(p point) *trial {
	key := fmt.Sprint(p)
	if l.known[key] == nil {
		t := l.ahead[key]
		if l.judge(t); !t.Holds {
			t.run = nil
		}
		l.known[key], l.asked, l.spent = t, append(l.asked, t), l.spent+1
	}
	return l.known[key]
}

// prepare is not for concurrent use, as documents are not.
func (l *lab) prepare(p point) *trial {
	t := &trial{at: p}
	t.Nominal = l.amounts(p)
	changed, err := l.rewrite(t.Nominal)
	if l.err == nil {
		t.setup, l.err = l.build(changed), err
	}
	return t
}

func (l *lab) simulate(trials ...*trial) {
	if l.err != nil {
		return
	}
	var group errgroup.Group
	group.SetLimit(l.workers)
	bar := &counter{l.request.Progress, fmt.Sprintf("simulation %d", l.spent+1)}
	bar.Show("", 0, len(l.request.Workload.Jobs))
	for i, t := range trials {
		own := bar
		if i%l.workers != 0 {
			own = nil
		}
		group.Go(func() (err error) {
			t.run, t.warnings, err = engine.New(l.request.Workload, l.request.Seed, own).Run(l.ctx, t.setup)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		l.err = fmt.Errorf("the plan was interrupted: %w", err)
	}
}

// A counter shows a simulation's progress under its number. A nil one shows nothing.
type counter struct {
	progress engine.Progress
	name     string
}

func (c *counter) Show(_ string, ended, total int) {
	if c != nil {
		c.progress.Show(c.name, ended, total)
	}
}

// judge also fails a trial in which a job fails that would not with more quota, as at a deadline.
func (l *lab) judge(t *trial) {
	if l.err != nil {
		return
	}
	waits, harmed := make([]result.Seconds, len(t.run.Jobs)), false
	for i := range t.run.Jobs {
		job := &t.run.Jobs[i]
		if waits[i] = job.Wait; job.Starved {
			waits[i] = result.Endless
		} else if !job.WasAdmitted() {
			waits[i] = noWait
		}
		harmed = harmed || job.Outcome == result.Failed && l.unlimited.Jobs[i].Outcome != result.Failed
	}
	t.Waits, t.Holds = measure(l.goals, waits)
	t.Starved, t.Holds, t.setup = t.run.Total.Starved, t.Holds && !harmed, nil
}
