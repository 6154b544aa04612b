//go:build cluster

// Command bench measures the operator, and any peers that it is given, on a real control plane
// whose pods are played by kwok. docs/performance.md explains the figures.
package main

import (
	"flag"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	defaultScenarios = "alone,burst,executors,stored,kueue"
	allScenarios     = defaultScenarios + ",requests,fleet"
	// A peer also needs its command.
	allContenders = "firesteel,baseline,kubeflow-kind,replay,kubeflow,java"
)

// The sizes for which the targets are set.
const fullBurst, fullExecutors, fullStored, fullFleet = 1000, 2000, 50000, 5000

type options struct {
	scenarios, contenders                                  string
	burst, kubeflowBurst, executors, stored, fleet, rounds int
	baseline, java, javaFiles, kubeflow, kubeflowCRDs      string
}

func (o options) wants(scenario string) bool { return lists(o.scenarios, scenario) }

func (o options) includes(contender string) bool { return lists(o.contenders, contender) }

func lists(names, name string) bool { return slices.Contains(strings.Split(names, ","), name) }

func main() {
	var o options
	flag.StringVar(&o.scenarios, "scenarios", defaultScenarios, "what to measure")
	flag.StringVar(&o.contenders, "contenders", allContenders, "who takes part")
	flag.StringVar(&o.baseline, "baseline", "", "the source of an earlier release, with its program built in place")
	flag.IntVar(&o.fleet, "fleet", fullFleet, "running jobs, with ten executors each")
	flag.IntVar(&o.burst, "burst", fullBurst, "applications in the burst")
	flag.IntVar(&o.kubeflowBurst, "kubeflow-burst", 10, "applications in Kubeflow's burst")
	flag.IntVar(&o.executors, "executors", fullExecutors, "executors that come and go")
	flag.IntVar(&o.stored, "stored", fullStored, "finished applications at the restart; twice as many follow")
	flag.IntVar(&o.rounds, "rounds", 3, "how often the contenders take turns at alone and burst")
	flag.StringVar(&o.java, "java", "", "a program that runs the Java operator with the given -D options")
	flag.StringVar(&o.javaFiles, "java-files", "", "a folder with the Java operator's CRDs in crds/")
	flag.StringVar(&o.kubeflow, "kubeflow", "", "Kubeflow's spark-operator program, which needs SPARK_HOME")
	flag.StringVar(&o.kubeflowCRDs, "kubeflow-crds", "", "a folder with Kubeflow's CRDs")
	flag.Parse()
	cluster.Run(func(t cluster.TB) {
		o.check(t)
		all := measureAll(t, o)
		require.NoError(t, all.print(os.Stdout, o))
		if slices.ContainsFunc(all.targets(o), func(target target) bool { return target.verdict() == unmet }) {
			t.Errorf("A target is not met.")
		}
	})
}

func (o options) check(t cluster.TB) {
	for _, choice := range [][2]string{{o.scenarios, allScenarios}, {o.contenders, allContenders}} {
		for name := range strings.SplitSeq(choice[0], ",") {
			if !lists(choice[1], name) {
				t.Fatalf("There is no %q. Choose from %s.", name, choice[1])
			}
		}
	}
	switch {
	case min(o.burst, o.executors, o.stored, o.fleet) < 10 || min(o.kubeflowBurst, o.rounds) < 1:
		t.Fatalf("BURST, EXECUTORS, STORED and FLEET must be at least 10, and KUBEFLOW_BURST and ROUNDS at least 1.")
	case o.java != "" && o.javaFiles == "":
		t.Fatalf("The Java operator needs its CRDs: set JAVA_OPERATOR_FILES.")
	case o.kubeflow != "" && (o.kubeflowCRDs == "" || os.Getenv("SPARK_HOME") == ""):
		t.Fatalf("Kubeflow's operator needs KUBEFLOW_CRDS and SPARK_HOME.")
	}
}

// measureAll gives each part a control plane of its own, so that none inherits another's objects.
func measureAll(t cluster.TB, o options) (all results) {
	// A shared machine's speed drifts from minute to minute, which would decide a close race of one round.
	for round := 0; round < o.rounds && (o.wants("alone") || o.wants("burst")); round++ {
		for _, c := range []struct {
			name  string
			given bool
			of    func(options) contender
			into  *rounds
		}{
			{"firesteel", true, firesteel, &all.firesteel}, {"baseline", true, baseline, &all.baseline},
			{"java", o.java != "", java, &all.java}, {"kubeflow-kind", true, firesteelAsKubeflow, &all.asKubeflow},
			{"kubeflow", o.kubeflow != "", kubeflow, &all.kubeflow},
		} {
			if c.given && o.includes(c.name) {
				part(t, c.name, func(t cluster.TB) { compete(t, o, c.of(o), c.into.next()) })
			}
		}
		if o.wants("burst") && o.includes("replay") {
			part(t, "replay", func(t cluster.TB) { measureReplay(t, o, all.replay.next()) })
		}
	}
	if o.wants("requests") {
		part(t, "Requests", func(t cluster.TB) { all.costs = measureCosts(t, o) })
	}
	if o.wants("fleet") {
		part(t, "Fleet", func(t cluster.TB) { measureFleet(t, o, all.smallFleet.next(), all.firesteel.next()) })
	}
	if o.wants("executors") {
		part(t, "Executors", func(t cluster.TB) { measureExecutors(t, o, all.firesteel.next()) })
	}
	if o.wants("stored") {
		part(t, "Stored applications", func(t cluster.TB) { measureStored(t, o, all.firesteel.next(), all.baseline.next()) })
	}
	if o.wants("kueue") {
		part(t, "Kueue", func(t cluster.TB) { measureKueue(t, all.firesteel.next()) })
	}
	return all
}

// part runs measure and stops what it started. If it fails, the run goes on without its figures.
func part(t cluster.TB, name string, measure func(cluster.TB)) {
	began := time.Now()
	t.Logf("%s (load average %s)", name, strings.Fields(readFile("/proc/loadavg"))[0])
	cluster.Scoped(t, measure)
	t.Logf("  took %s", time.Since(began).Round(time.Second))
}
