//go:build cluster

// Command demo runs examples/pi.yaml with real Spark on a throw-away cluster.
package main

import (
	"regexp"
	"strings"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/demo"
)

var result = regexp.MustCompile(`Pi is roughly .*`)

func main() { demo.Main(demo.Show{Play: runPi}) }

func runPi(t cluster.TB, stage *demo.Stage) {
	stage.Say("Applying examples/pi.yaml")
	stage.Namespace.ApplyFile(t, cluster.Path("examples", "pi.yaml"))
	_, succeeded := stage.Namespace.WaitForOutcome(t, "pi")
	stage.CatchUp("pi")
	pi := result.FindString(strings.Join(stage.Pods.Logs(t, "spark-role=driver"), ""))
	if !succeeded || pi == "" {
		t.Fatalf("The application did not compute Pi.")
	}
	stage.Say("The driver's log says:\n\n%s\n\n%s", pi, stage.Namespace.Kubectl(t, "get", "sparkapp"))
}
