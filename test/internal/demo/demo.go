//go:build cluster

// Package demo runs a show on a throw-away cluster with real Spark, and narrates it.
package demo

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/isolate"
)

// Show is what a demo does.
type Show struct {
	// Prepare, if set, runs before the operator is installed.
	Prepare func(t cluster.TB, stage *Stage)
	// Values are given to the Helm chart, each as KEY=VALUE.
	Values []string
	Play   func(t cluster.TB, stage *Stage)
}

// Stage is the running cluster. Changes to the resources and pods in Namespace are narrated.
type Stage struct {
	Cluster *cluster.Cluster
	// Namespace is "default", which the operator watches. It and Pods are nil during Prepare.
	Namespace *cluster.Namespace
	Pods      *cluster.Recorder

	start   time.Time
	waiting atomic.Bool

	mutex sync.Mutex
	// told holds the last thing said about each subject.
	told map[string]string
	// toldStates holds the key of the last history entry told about each resource.
	toldStates map[string]int64
}

// Main is the body of a demo's main function. With the flag -keep the cluster stays up after the
// show, until Ctrl-C.
func Main(show Show) {
	keep := flag.Bool("keep", false, "leave the cluster up until Ctrl-C")
	flag.Parse()
	if *keep && !isolate.Inside() {
		enterWithDoor()
	}
	cluster.Run(func(t cluster.TB) {
		stage := &Stage{start: time.Now(), told: map[string]string{}, toldStates: map[string]int64{}}
		go stage.exitOnSignal()
		t.Cleanup(func() { stage.Say("The cluster is stopped and its files are removed.") })

		stage.Say("Starting etcd, the API server, the scheduler, the controllers and a node")
		stage.Cluster = cluster.Start(t, cluster.Options{Pods: cluster.RealPods})
		if show.Prepare != nil {
			show.Prepare(t, stage)
		}
		stage.Say("Installing the operator with its Helm chart")
		stage.Cluster.InstallChart(t, "firesteel", append([]string{"workloadResources.namespaces.data={default}", "workloadResources.namespaces.create=false"}, show.Values...)...)
		stage.Namespace = stage.Cluster.ExistingNamespace(t, "default")
		if *keep {
			// As a clean-up it also runs after a failed show, when the cluster is most worth a look.
			t.Cleanup(func() { stage.stayUp(t) })
		}
		stage.Pods = stage.Namespace.Record(t)
		stage.narrate(t)
		show.Play(t, stage)
	})
}

// Say prints a line with the time since the start.
func (s *Stage) Say(format string, args ...any) {
	fmt.Printf("%4.0fs  %s\n", time.Since(s.start).Seconds(), fmt.Sprintf(format, args...))
}

// exitOnSignal needs no clean-up: all processes end with this one, and its parent removes the files.
func (s *Stage) exitOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	<-signals
	fmt.Println()
	s.Say("The cluster is stopped and its files are removed.")
	if s.waiting.Load() {
		os.Exit(0)
	}
	os.Exit(130)
}
