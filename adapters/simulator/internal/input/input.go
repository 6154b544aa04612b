// Package input reads the files of a simulation.
package input

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/inspect"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/jobcsv"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/setup"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/spelling"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/application"
)

// Sources says what to read.
type Sources struct {
	// Files hold the workload and the queues. Compare holds the Kueue objects that a second set-up changes.
	Files, Compare []string
	Stdin          io.Reader
	// Timeline names a job to trace.
	Timeline string
	// QueueBy is "namespace" or "label:KEY", to give a queue to the jobs that name none.
	QueueBy string
	// Columns map the titles of tables, each as COLUMN=TITLE.
	Columns []string
	// ReserveMax turns elastic quota off.
	ReserveMax bool
	// ProposesQueues says that the caller makes up the queues that the input lacks, so their lack draws no warning.
	ProposesQueues bool
}

// Input is a workload with the one or two set-ups to run it under.
type Input struct {
	Workload *workload.Workload
	Setups   []*setup.Setup
	// Kueue holds the objects of the first set-up, for a plan to change.
	Kueue    []manifest.Document
	Warnings []string
}

// A job is one being read.
type job struct {
	workload.Job
	file    string
	line    int
	arrival spelling.Moment
	// ended is when an exported application did, and recalled counts its attempts in Spark's history.
	ended    time.Time
	recalled int
	// namedQueue is set for a resource that has a queue label of its own.
	namedQueue bool
	// unbounded is set for dynamic allocation without a maximum.
	unbounded bool
}

type loader struct {
	found  findings.List
	setups []*setup.Setup

	reserveMax, proposesQueues bool
	queueBy                    queueRule
	// queueValues holds what each queue of that rule was named after, and unsorted the jobs that it has no queue for.
	queueValues map[string]string
	unsorted    []*job

	// inspector knows the SparkDefaults. Those that name no namespace apply in all.
	inspector inspect.Inspector
	jobs      []*job
	byRef     map[memory.Ref]*job
	// namespaces lists each namespace in use once.
	namespaces []string
	repeats    map[memory.Ref]int
	policies   map[shape]*application.Policy
	footprints footprints
	// exported is the latest time in any stored history.
	exported time.Time
	unended  []unendedRun
	// untemplated lists the jobs that are replayed without a pod template that they name.
	untemplated []*job
}

// Load reads and checks all files. Its error lists every problem with its file and line.
func Load(ctx context.Context, sources Sources) (*Input, error) {
	queueBy, ruleErr := parseQueueRule(sources.QueueBy)
	mappings, mappingErr := jobcsv.ParseMappings(sources.Columns)
	if err := errors.Join(ruleErr, mappingErr); err != nil {
		return nil, err
	}
	l := &loader{
		reserveMax: sources.ReserveMax, proposesQueues: sources.ProposesQueues, queueBy: queueBy, queueValues: map[string]string{},
		byRef: map[memory.Ref]*job{}, repeats: map[memory.Ref]int{}, policies: map[shape]*application.Policy{}, footprints: footprints{},
	}
	files := gather(ctx, &l.found, sources.Files, sources.Compare, sources.Stdin)
	l.setups = []*setup.Setup{setup.Build("baseline", &l.found, files.queues)}
	if len(sources.Compare) > 0 {
		other := gather(ctx, &l.found, sources.Compare, nil, sources.Stdin)
		if !other.holdsOnlyQueues() {
			l.found.Refuse("--compare %s: must hold Kueue objects and no jobs, since both set-ups run the workload of -f", strings.Join(sources.Compare, " "))
		}
		name := filepath.Base(sources.Compare[0])
		l.setups = append(l.setups, setup.Build(strings.TrimSuffix(name, filepath.Ext(name)), &l.found, files.queues, other.queues))
	}
	l.learnDefaults(files.defaults)
	for _, doc := range files.resources {
		if ctx.Err() == nil {
			l.resource(doc)
		}
	}
	l.tables(files.tables, mappings)
	// Spark's records complete each other, so one that is unreadable would make the rest look wrong.
	if l.found.Err() == nil {
		l.history(files.history.Applications())
	}
	if err := cmp.Or(ctx.Err(), l.found.Err()); err != nil {
		return nil, err
	}
	if len(l.jobs) == 0 {
		l.found.Refuse("the input has no jobs; give -f a CSV file, event logs of Spark, or %s manifests", registry.Names())
		for _, passedOver := range l.found.Warnings() {
			l.found.Refuse("%s", passedOver)
		}
	}
	load := l.assemble(files.scenarios)
	if sources.Timeline != "" {
		load.Traced = l.find("--timeline", sources.Timeline).public()
	}
	l.checkQueueRule()
	l.checkQueues()
	l.warnOfUnknownDemand()
	return &Input{Workload: load, Setups: l.setups, Kueue: files.queues, Warnings: l.found.Warnings()}, l.found.Err()
}

func (l *loader) add(j *job) {
	if first := l.byRef[j.Ref]; first != nil {
		l.found.Refuse("%s:%d: %s %s is also at %s:%d; keep one", j.file, j.line, cmp.Or(j.Kind, string(j.Ref.Kind)), j.Ref.Key, first.file, first.line)
	}
	if !slices.Contains(l.namespaces, j.Ref.Key.Namespace) {
		l.namespaces = append(l.namespaces, j.Ref.Key.Namespace)
	}
	l.byRef[j.Ref], l.jobs = j, append(l.jobs, j)
}

func (j *job) public() *workload.Job {
	if j == nil {
		return nil
	}
	return &j.Job
}
