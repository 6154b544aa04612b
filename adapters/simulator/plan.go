package simulator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/planner"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/price"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/report"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
)

// ErrNoQuota is wrapped by the error of a plan whose target is missed even when quota has no limit.
var ErrNoQuota = planner.ErrNoQuota

// Target is a limit on waits, as in Target{Statistic: "p95", Limit: 10 * time.Minute}.
type Target = planner.Target

// PlanOptions are the flags and streams of "firesteel plan". Compare and Timeline must be empty.
type PlanOptions struct {
	Options
	Targets []Target
	// YAML writes the changed ClusterQueues to Stdout in place of the summary.
	YAML bool
}

// Validate says what is wrong with the options, as far as it shows without reading the files.
func (o PlanOptions) Validate() error {
	if len(o.Targets) == 0 {
		return errors.New("a plan needs a target; give one such as --wait p95=10m")
	}
	for _, target := range o.Targets {
		if err := target.Validate(); err != nil {
			return fmt.Errorf("--wait: %w", err)
		}
	}
	if len(o.Compare) > 0 || o.Timeline != "" {
		return errors.New("a plan has no Compare or Timeline; use Simulate for those")
	}
	return o.Options.Validate()
}

// FindPlan searches for the least nominal quota that admits every job and meets the targets. It writes
// nothing but Progress. The same files and seed give the same plan on any number of cores.
func FindPlan(ctx context.Context, options PlanOptions) (*Plan, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	sources := sourcesOf(options.Options)
	sources.ProposesQueues = true
	s, err := prepare(ctx, options.Options, sources)
	if err != nil {
		return nil, err
	}
	defer s.Bar.Erase()
	plan, err := s.plan(ctx, s.Input.Workload, options.Targets, options.Report != "")
	if err != nil {
		return nil, err
	}
	runs := plan.Runs
	if options.CompareElastic {
		if plan.ReserveMax, err = s.plan(ctx, s.Input.Workload.ReservingMaximum(), options.Targets, false); err != nil {
			return nil, err
		}
		runs = slices.Concat(runs, plan.ReserveMax.Runs[1:])
	}
	plan.Warnings = append(plan.Warnings, price.List(options.Prices).Apply(runs...)...)
	return plan, nil
}

func (s *simulation) plan(ctx context.Context, load *workload.Workload, targets []Target, curve bool) (*Plan, error) {
	plan, err := planner.Plan(ctx, planner.Request{
		Workload: load, Today: s.Input.Setups[0], Kueue: s.Input.Kueue, Targets: targets,
		Seed: s.Seed, Curve: curve, Workers: runtime.GOMAXPROCS(0), Progress: s.Bar,
	})
	if err != nil {
		return nil, err
	}
	about := s.describe()
	plan.Seed, plan.Start, plan.Warnings = about.Seed, about.Start, append(about.Warnings, plan.Warnings...)
	return plan, nil
}

// RunPlan finds a plan, and writes it as the command does.
func RunPlan(ctx context.Context, options PlanOptions) error {
	plan, err := FindPlan(ctx, options)
	if err != nil {
		return err
	}
	if options.YAML {
		// Manifests have no place for the notes, and whoever applies them should know.
		return write(options.Options, plan, slices.Concat(plan.Warnings, plan.Notes), writeManifests, report.PlanHTML)
	}
	return write(options.Options, plan, plan.Warnings, report.PlanText, report.PlanHTML)
}

func writeManifests(w io.Writer, plan *Plan) error {
	_, err := io.WriteString(w, plan.Manifests)
	return err
}
