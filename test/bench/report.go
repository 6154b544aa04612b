//go:build cluster

package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

// unmeasured spreads through every ratio that is computed from it.
var unmeasured = math.NaN()

type measure int

const (
	aloneMillis measure = iota
	launchRate
	lifecycleRate
	longLaunchRate
	burstCPU
	smallBurstCPU
	serverCPU
	peakMiB
	deleteSeconds
	requestsEach
	writesEach
	kueueWritesEach
	endLagSeconds
	neighborSeconds
	executorEvents
	executorPasses
	statusBytes
	executorsMiB
	idleMiB
	storedMiB
	plainStoredMiB
	largeStoredMiB
	largePlainStoredMiB
	restartSeconds
	largeRestartSeconds
	restartRequests
	settledRequests
	handoverSeconds
	crashSeconds
	fleetMiB
	executorRequests
	executorCPU
	executorServerCPU
	fleetEndMillis
)

type figures map[measure]float64

// rounds holds the figures of each part that a contender has run.
type rounds []figures

func (r *rounds) next() figures {
	f := figures{}
	*r = append(*r, f)
	return f
}

// values are in rising order, after any that are unmeasured.
func (r rounds) values(m measure) (values []float64) {
	for _, f := range r {
		if value, ok := f[m]; ok {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

// get returns the median.
func (r rounds) get(m measure) float64 {
	values := r.values(m)
	if len(values) == 0 || math.IsNaN(values[0]) {
		return unmeasured
	}
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// highest returns the figure of the worst round, for a measure that has an upper limit.
func (r rounds) highest(m measure) float64 {
	if values := r.values(m); len(values) > 0 {
		return slices.Max(values)
	}
	return unmeasured
}

// show returns the median, with the range if the rounds differ.
func (r rounds) show(m measure) string {
	values, median := r.values(m), format(r.get(m))
	if median == "" || format(values[0]) == format(values[len(values)-1]) {
		return median
	}
	return fmt.Sprintf("%s (%s-%s)", median, format(values[0]), format(values[len(values)-1]))
}

type results struct {
	firesteel, baseline, asKubeflow, replay, kubeflow, java rounds
	// smallFleet is a tenth of Firesteel's.
	smallFleet rounds
	costs      []requestCost
}

func (r results) print(to io.Writer, o options) error {
	var text strings.Builder
	fmt.Fprintf(&text, "\nBurst of %d (Kubeflow: %d), %d executors, %d stored applications\n", o.burst, o.kubeflowBurst, o.executors, o.stored)
	fmt.Fprintf(&text, "Alone and burst, %d times: medians and ranges. Ratios are of medians; limits hold for the worst round.\n\n", o.rounds)
	fmt.Fprintln(&text, "MEASURE\tFIRESTEEL\tBASELINE\tKUBEFLOW'S KIND\tREPLAY\tKUBEFLOW\tJAVA")
	for m, name := range measureNames {
		fmt.Fprint(&text, name)
		for _, f := range []rounds{r.firesteel, r.baseline, r.asKubeflow, r.replay, r.kubeflow, r.java} {
			fmt.Fprint(&text, "\t", f.show(measure(m)))
		}
		fmt.Fprintln(&text)
	}
	if o.wants("fleet") {
		fmt.Fprintf(&text, "\nWITH A TENTH OF THE %d JOBS\tFIRESTEEL\n", o.fleet)
		for m := fleetMiB; m <= fleetEndMillis; m++ {
			fmt.Fprintf(&text, "%s\t%s\n", measureNames[m], r.smallFleet.show(m))
		}
	}
	if len(r.costs) > 0 {
		fmt.Fprintln(&text, "\nREQUEST\tCPU OF THE API SERVER AND ETCD (ms)")
	}
	for _, cost := range r.costs {
		fmt.Fprintf(&text, "%s\t%.1f\n", cost.request, cost.millis)
	}
	fmt.Fprintln(&text, "\nTARGET\tBOUND\tFIGURE\tVERDICT")
	for _, target := range r.targets(o) {
		fmt.Fprintf(&text, "%s\t%s %g\t%s\t%s\n", target.name, target.relation, target.bound, format(target.figure), target.verdict())
	}
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}

var measureNames = [...]string{
	aloneMillis:         "Create to driver pod, alone, median (ms)",
	launchRate:          "Burst: launches per second",
	lifecycleRate:       "Burst: whole lifecycles per second",
	longLaunchRate:      "Burst of long jobs: launches per second",
	burstCPU:            "Burst: CPU per application (ms)",
	smallBurstCPU:       "A tenth of the burst: CPU per application (ms)",
	serverCPU:           "Burst: API server and etcd CPU per application (ms)",
	peakMiB:             "Burst: peak memory (MiB)",
	deleteSeconds:       "Burst: deleting the finished applications (s)",
	requestsEach:        "Burst: requests per application",
	writesEach:          "Burst: writes per application, events aside",
	kueueWritesEach:     "Writes per application with Kueue",
	endLagSeconds:       "Burst: driver's end to status, p99 (s)",
	neighborSeconds:     "Burst: slowest launch in another namespace (s)",
	executorEvents:      "Executors: pod events",
	executorPasses:      "Executors: reconciles",
	statusBytes:         "Executors: largest status (bytes)",
	executorsMiB:        "Executors: peak memory (MiB)",
	idleMiB:             "Idle: peak memory (MiB)",
	storedMiB:           "Stored: peak memory (MiB)",
	plainStoredMiB:      "Stored, with plain lists: peak memory (MiB)",
	largeStoredMiB:      "Twice as many stored: peak memory (MiB)",
	largePlainStoredMiB: "Twice as many, with plain lists: peak memory (MiB)",
	restartSeconds:      "Stored: restart to a new launch (s)",
	largeRestartSeconds: "Twice as many stored: restart to a new launch (s)",
	restartRequests:     "Stored: requests about them after a restart",
	settledRequests:     "Stored: requests while settled",
	handoverSeconds:     "Stored: the leader's stop to a new launch (s)",
	crashSeconds:        "Stored: the leader's crash to a new launch (s)",
	fleetMiB:            "Fleet: peak memory (MiB)",
	executorRequests:    "Fleet: requests per executor",
	executorCPU:         "Fleet: CPU per executor (ms)",
	executorServerCPU:   "Fleet: API server and etcd CPU per executor (ms)",
	fleetEndMillis:      "Fleet: driver's end to status, median (ms)",
}

func format(value float64) string {
	switch {
	case math.IsNaN(value):
		return ""
	case value >= 100 || value == math.Trunc(value):
		return fmt.Sprintf("%.0f", value)
	default:
		return fmt.Sprintf("%.3g", value)
	}
}
