// Package planner searches for the least nominal quota with which a workload meets its targets.
//
// Every verdict comes from a whole simulation, under the very manifests that the plan prints.
package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/engine"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/setup"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
)

// ErrNoQuota says that a target is missed, or a job starved, even when quota has no limit.
var ErrNoQuota = errors.New("no quota can meet the target")

// oneQueueBudget is how many simulations a plan for one ClusterQueue may take.
const oneQueueBudget = 15

// Request is what to plan for.
type Request struct {
	Workload *workload.Workload
	// Today is the set-up that Kueue describes.
	Today   *setup.Setup
	Kueue   []manifest.Document
	Targets []Target
	Seed    engine.Seed
	// Curve asks for more trials on both sides of the plan, to draw wait against quota.
	Curve bool
	// Workers is how many simulations may run at once. The plan does not depend on it.
	Workers int
	// Progress must be safe for concurrent use.
	Progress engine.Progress
}

// Plan finds the quota. The result lacks what only the input knows: its seed, start and warnings.
func Plan(ctx context.Context, request Request) (*result.Plan, error) {
	space, err := newSpace(request)
	if err != nil {
		return nil, err
	}
	goals, err := resolve(request.Targets, request.Workload, space.setup)
	if err != nil {
		return nil, err
	}
	s := &search{lab: newLab(ctx, request, space, goals)}
	today, unlimited := s.begin()
	if s.err != nil {
		return nil, s.err
	}
	if !unlimited.Holds {
		return nil, impossible(unlimited, goals)
	}
	s.descend(today, unlimited)
	if request.Curve {
		s.drawCurve(unlimited.at)
	}
	if s.err != nil {
		return nil, s.err
	}
	return s.plan(today)
}

func impossible(unlimited *trial, goals []goal) error {
	reasons := unlimited.run.Starvation()
	for i, g := range goals {
		if unlimited.Starved == 0 && unlimited.Waits[i] > g.Limit {
			reasons = append(reasons, fmt.Sprintf("the %s wait%s is %s, which is over %s", g.Statistic, g.place(), unlimited.Waits[i], g.Limit))
		}
	}
	return fmt.Errorf("%w; even with no limit on it:\n%s", ErrNoQuota, strings.Join(reasons, "\n"))
}

// lagging warns of a plan that may only catch up because the input ends.
func lagging(planned, unlimited *result.Run) []string {
	lag := planned.Duration - unlimited.Duration
	if lag <= max(unlimited.Duration/10, result.Seconds(2*time.Hour)) {
		return nil
	}
	return []string{fmt.Sprintf("The last job ends %s later than with unlimited quota. If jobs keep coming, such a backlog grows; plan with a longer history, or add a target for max.", lag)}
}

func (s *search) plan(today *trial) (*result.Plan, error) {
	best := s.best
	// The search counts in whole units, and must not round up a quota that is enough.
	if today.Holds && !s.proposed() && !slices.ContainsFunc(s.indexes(), func(i int) bool { return best.Nominal[i] < today.Nominal[i] }) {
		best = today
	}
	before, after := *today.run, *best.run
	before.Name, after.Name = "today", "plan"
	p := &result.Plan{Proposed: s.proposed(), Simulations: s.spent}
	p.Runs, p.Warnings = []*result.Run{&before, &after}, best.warnings
	for i, g := range s.goals {
		g.Today, g.Plan = today.Waits[i], best.Waits[i]
		p.Targets = append(p.Targets, g.Target)
	}
	for i, c := range s.cells {
		c.Plan = best.Nominal[i]
		p.Quota = append(p.Quota, c.PlannedQuota)
	}
	for _, t := range s.asked {
		p.Trials = append(p.Trials, t.Trial)
	}
	p.Notes = slices.Concat(s.notes, s.unsettled(), overshadowed(s.goals, &after), lagging(&after, s.unlimited))
	var err error
	p.Manifests, err = s.yaml(best.Nominal)
	return p, err
}
