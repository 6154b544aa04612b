//go:build cluster

// Command demo-queue runs examples/kueue with real Spark and Kueue on a throw-away cluster.
package main

import (
	"context"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/demo"
	"github.com/firesteel-operator/firesteel/test/internal/kueuetest"
)

func main() {
	demo.Main(demo.Show{Prepare: startKueue, Values: []string{"operatorRbac.kueue.enabled=true"}, Play: shareOneSlot})
}

func startKueue(t cluster.TB, stage *demo.Stage) {
	stage.Say("Starting Kueue, configured with deploy/kueue")
	manager, err := kueuetest.Start(context.Background(), stage.Cluster.Admin.Config, kueuetest.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, manager.Close()) })
}

func shareOneSlot(t cluster.TB, stage *demo.Stage) {
	ns := stage.Namespace
	apply := func(file, purpose string) {
		stage.Say("Applying examples/kueue/%s: %s", file, purpose)
		ns.ApplyFile(t, cluster.Path("examples", "kueue", file))
	}
	show := func() {
		stage.Say("The applications and their Workloads:\n\n%s\n%s", ns.Kubectl(t, "get", "sparkapp", "-o", "wide"), ns.Kubectl(t, "get", "workloads"))
	}

	apply("queue.yaml", "a queue with room for one application")
	apply("routine.yaml", "two applications, of which one must wait")
	victim := ns.WaitForPods(t, "spark-role=executor", 1)[0].Labels["spark.operator/spark-app-name"]
	apply("urgent.yaml", "a third with a higher priority")
	ns.WaitForEvent(t, victim, "Suspended")
	ns.WaitForState(t, cluster.Application, "urgent", "DriverRequested")
	show()

	for _, name := range []string{"urgent", "nightly", "weekly"} {
		if _, succeeded := ns.WaitForOutcome(t, name); !succeeded {
			t.Fatalf("The application %s did not succeed.", name)
		}
		stage.CatchUp(name)
	}
	stage.Say("All three succeeded, one at a time. %s gave way to urgent and ran again:\n\n%s", victim, ns.Kubectl(t, "get", "sparkapp"))
}
