// Package simulator is "firesteel simulate": it runs a workload through the operator's own code on the fake
// cluster of package memory, and reports waits, quota use, preemptions and outcomes.
package simulator

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"k8s.io/utils/clock"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/engine"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/input"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/progress"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/report"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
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

// Run carries out a simulation. The same files and seed give the same bytes. An error about the input has
// one line for each problem.
func Run(ctx context.Context, options Options) error {
	if options.Stdin == nil {
		options.Stdin = bytes.NewReader(nil)
	}
	if options.Stdout == nil {
		options.Stdout = io.Discard
	}
	s, err := newSimulation(ctx, options)
	if err != nil {
		return err
	}
	found, err := s.run(ctx)
	if err != nil {
		return err
	}
	return s.write(found)
}

type simulation struct {
	Options Options
	Input   *input.Input
	Engine  *engine.Engine
	Bar     *progress.Bar
}

func (s *simulation) run(ctx context.Context) (*result.Simulation, error) {
	defer s.Bar.Erase()
	found := &result.Simulation{Seed: s.Options.Seed, Start: s.Input.Workload.Start, Warnings: s.Input.Warnings}
	for _, setup := range s.Input.Setups {
		run, warnings, err := s.Engine.Run(ctx, setup)
		if err != nil {
			return nil, fmt.Errorf("the simulation was interrupted: %w", err)
		}
		found.Runs, found.Warnings = append(found.Runs, run), append(found.Warnings, warnings...)
	}
	return found, nil
}

func (s *simulation) write(found *result.Simulation) error {
	if s.Options.Warn != nil {
		for _, warning := range found.Warnings {
			s.Options.Warn(warning)
		}
	}
	if s.Options.Report != "" {
		var page bytes.Buffer
		if err := report.HTML(&page, found); err != nil {
			return fmt.Errorf("draw the report: %w", err)
		}
		if err := os.WriteFile(s.Options.Report, page.Bytes(), 0o644); err != nil {
			return fmt.Errorf("write the report: %w", err)
		}
	}
	if !s.Options.JSON {
		return report.Text(s.Options.Stdout, found)
	}
	encoder := json.NewEncoder(s.Options.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(found)
}

// These give wire each part's share of the options.

func sourcesOf(o Options) input.Sources {
	return input.Sources{
		Files: o.Files, Compare: o.Compare, Stdin: o.Stdin, Timeline: o.Timeline,
		QueueBy: o.QueueBy, Columns: o.Columns, ReserveMax: o.ReserveMax,
	}
}

func seedOf(o Options) engine.Seed           { return engine.Seed(o.Seed) }
func terminalOf(o Options) progress.Terminal { return o.Progress }
func wallClock() clock.PassiveClock          { return clock.RealClock{} }
