// Package simulator is "firesteel simulate" and "firesteel plan": it runs a workload through the operator's own code on the fake
// cluster of package memory, and reports waits, quota use, preemptions and outcomes.
package simulator

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"k8s.io/utils/clock"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/engine"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/growth"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/input"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/price"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/progress"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/report"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/setup"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
)

// Options are the command's flags and streams.
type Options struct {
	// Files are files, folders, or "-" for Stdin.
	Files []string
	// Compare holds Kueue objects that replace or add to those in Files, for a second run.
	Compare []string
	// QueueBy is "namespace" or "label:KEY", to give a queue to the jobs that name none.
	QueueBy string
	// Columns map a table's own titles, each as COLUMN=TITLE.
	Columns []string
	// ReserveMax has each job reserve its maximum, as the operator does with elastic quota off.
	ReserveMax bool
	// CompareElastic runs with elastic quota off and then on. Compare, if set, applies to the second run.
	CompareElastic bool
	// Growth is the share of jobs to add: 0.3 for 30% more.
	Growth float64
	// Prices has, by resource, the price of an hour of a core, a GiB or a device.
	Prices map[string]float64

	Seed uint64
	// Timeline names a job, as NAME or NAMESPACE/NAME, whose every step is listed.
	Timeline string
	// JSON writes the whole result to Stdout in place of the summary.
	JSON bool
	// Report is the path of an HTML page to write, if any.
	Report string

	Stdin  io.Reader
	Stdout io.Writer
	// Warn, if set, is told of each thing that the simulation passes over.
	Warn func(message string)
	// Progress, if set, is a terminal on which a long run draws a bar.
	Progress io.Writer
}

// Validate says what is wrong with the options, as far as it shows without reading the files.
func (o Options) Validate() error {
	if err := price.List(o.Prices).Validate(); err != nil {
		return fmt.Errorf("--price: %w", err)
	}
	if o.CompareElastic && o.ReserveMax {
		return errors.New("--compare-elastic runs both with and without --reserve-max; give only one of them")
	}
	return cmp.Or(growth.Validate(o.Growth), sourcesOf(o).Validate())
}

// Simulate carries out a simulation and returns what it found. It writes nothing but Progress. The same
// files and seed give the same result. An error about the input has one line for each problem.
func Simulate(ctx context.Context, options Options) (*Result, error) {
	s, err := prepare(ctx, options, sourcesOf(options))
	if err != nil {
		return nil, err
	}
	defer s.Bar.Erase()
	found := s.describe()
	for _, each := range s.variants() {
		run, warnings, err := engine.New(each.load, s.Seed, s.Bar).Run(ctx, each.setup)
		if err != nil {
			return nil, fmt.Errorf("the simulation was interrupted: %w", err)
		}
		found.Runs, found.Warnings = append(found.Runs, run), append(found.Warnings, warnings...)
	}
	found.Warnings = append(found.Warnings, price.List(options.Prices).Apply(found.Runs...)...)
	return &found, nil
}

// Run simulates, and writes the result as the command does.
func Run(ctx context.Context, options Options) error {
	found, err := Simulate(ctx, options)
	if err != nil {
		return err
	}
	return write(options, found, found.Warnings, report.Text, report.HTML)
}

type simulation struct {
	Options Options
	Input   *input.Input
	Seed    engine.Seed
	Bar     *progress.Bar
}

func prepare(ctx context.Context, options Options, sources input.Sources) (*simulation, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	s, err := newSimulation(ctx, options, sources)
	if err != nil {
		return nil, err
	}
	return s, growth.Apply(s.Input.Workload, options.Growth, options.Seed)
}

// describe returns a result with no runs yet.
func (s *simulation) describe() Result {
	found := Result{Seed: s.Options.Seed, Start: s.Input.Workload.Start, Warnings: slices.Clone(s.Input.Warnings)}
	if s.Options.CompareElastic && !slices.ContainsFunc(s.Input.Workload.Jobs, func(job *workload.Job) bool { return job.Growing().Base > 0 }) {
		found.Warnings = append(found.Warnings, "--compare-elastic finds no job whose quota could grow; it needs a queue, and dynamic allocation or an autoscaled cluster")
	}
	return found
}

// A variant is what one run plays.
type variant struct {
	load  *workload.Workload
	setup *setup.Setup
}

func (s *simulation) variants() (all []variant) {
	load, setups := s.Input.Workload, s.Input.Setups
	if s.Options.CompareElastic {
		fixed, elastic := *setups[0], *setups[len(setups)-1]
		fixed.Name, elastic.Name = result.ReserveMaxRun, result.ElasticRun
		return []variant{{load.ReservingMaximum(), &fixed}, {load, &elastic}}
	}
	for _, each := range setups {
		all = append(all, variant{load, each})
	}
	return all
}

// write sends a result wherever the options say.
func write[T Result | Plan](o Options, found *T, warnings []string, text, page func(io.Writer, *T) error) error {
	o.warn(warnings)
	if o.Report != "" {
		var html bytes.Buffer
		if err := page(&html, found); err != nil {
			return fmt.Errorf("draw the report: %w", err)
		}
		if err := os.WriteFile(o.Report, html.Bytes(), 0o644); err != nil {
			return fmt.Errorf("write the report: %w", err)
		}
	}
	stdout := cmp.Or(o.Stdout, io.Discard)
	if !o.JSON {
		return text(stdout, found)
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(found)
}

func (o Options) warn(warnings []string) {
	for _, warning := range warnings {
		if o.Warn != nil {
			o.Warn(warning)
		}
	}
}

// These give wire each part's share of the options.

func sourcesOf(o Options) input.Sources {
	return input.Sources{
		Files: o.Files, Compare: o.Compare, Stdin: cmp.Or[io.Reader](o.Stdin, bytes.NewReader(nil)), Timeline: o.Timeline,
		QueueBy: o.QueueBy, Columns: o.Columns, ReserveMax: o.ReserveMax,
	}
}

func seedOf(o Options) engine.Seed           { return engine.Seed(o.Seed) }
func terminalOf(o Options) progress.Terminal { return o.Progress }
func wallClock() clock.PassiveClock          { return clock.RealClock{} }
