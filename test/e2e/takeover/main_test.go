//go:build cluster

// Package takeover_test checks that Firesteel replaces the Java operator in place.
//
// Most tests start from objects stored in the Java operator's format. Those in
// peer_test.go and compare_test.go run that operator itself, if they are told how.
package takeover_test

import (
	"errors"
	"os"
	"testing"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

var plane *cluster.Cluster

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) { plane = cluster.Start(t, cluster.Options{Controllers: true}) })
}

// javaCommand returns a program that runs the Java operator and passes its arguments to the JVM.
func javaCommand(t *testing.T) string {
	t.Helper()
	command := os.Getenv("JAVA_OPERATOR_COMMAND")
	if command == "" {
		t.Skip("set JAVA_OPERATOR_COMMAND to a program that runs the Java operator with the given -D options")
	}
	return command
}

func startJava(t *testing.T, on *cluster.Cluster, ns *cluster.Namespace) *cluster.Process {
	t.Helper()
	const option = "-Dspark.kubernetes.operator."
	command := javaCommand(t)
	// A token, because its client cannot read the keys of the test users.
	account := on.ServiceAccount(t, ns.Name, "spark")
	on.Grant(t, account, ns.Name, cluster.Rule("*", "*"))
	java := cluster.StartProcess(t, command, []string{
		option + "watchedNamespaces=" + ns.Name,
		option + "health.probePort=0",
		option + "metrics.port=0",
		option + "reconciler.intervalSeconds=5",
		option + "reconciler.rateLimiter.maxLoopForPeriod=0",
	}, "KUBECONFIG="+account.Kubeconfig)
	cluster.Eventually(t, "the Java operator to start", func() error {
		switch {
		case !java.Running():
			return cluster.GiveUp(errors.New("it has ended"))
		case len(on.Requests(t, account).Where(func(r cluster.Request) bool { return r.Resource == "sparkclusters" })) == 0:
			return errors.New("it has not asked for resources")
		}
		return nil
	})
	return java
}

func startFiresteel(t *testing.T, on *cluster.Cluster, ns *cluster.Namespace) *cluster.Operator {
	t.Helper()
	return on.StartOperator(t, cluster.OperatorOptions{
		Namespaces: []string{ns.Name},
		Settings:   map[string]string{"reconciler.intervalSeconds": "1"},
	})
}
