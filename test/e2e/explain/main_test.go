//go:build cluster

// Package explain_test asks the command line and other clients about resources
// that the real operator has brought into each situation.
package explain_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/kueuetest"
)

var (
	plane *cluster.Cluster
	kueue *kueuetest.Manager
)

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = cluster.Start(t, cluster.Options{Controllers: true})
		var err error
		if kueue, err = kueuetest.Start(context.Background(), plane.Admin.Config, kueuetest.Options{}); err != nil {
			t.Fatalf("start Kueue: %v", err)
		}
		t.Cleanup(func() { kueue.Close() })
		plane.StartOperator(t, cluster.OperatorOptions{Settings: map[string]string{
			"kueue.enabled":            "true",
			"reconciler.labelSelector": "!unserved",
		}})
	})
}

// application is a SparkApplication with more lines of spec. It asks for 2 CPUs.
func application(name, labels string, spec ...string) string {
	return fmt.Sprintf(`
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata: {name: %s, labels: {%s}}
spec:
  runtimeVersions: {sparkVersion: "4.1.2"}
  mainClass: Main
  jars: local:///app.jar
  sparkConf: {spark.kubernetes.container.image: spark, spark.executor.instances: "1"}
  %s
`, name, labels, strings.Join(spec, "\n  "))
}

func sparkCluster(name, labels string, spec ...string) string {
	return fmt.Sprintf(`
apiVersion: spark.apache.org/v1
kind: SparkCluster
metadata: {name: %s, labels: {%s}}
spec:
  runtimeVersions: {sparkVersion: "4.1.2"}
  clusterTolerations: {instanceConfig: {initWorkers: 1, minWorkers: 1, maxWorkers: 1}}
  %s
`, name, labels, strings.Join(spec, "\n  "))
}

type outcome struct {
	stdout, stderr string
	code           int
}

func firesteel(t *testing.T, who cluster.Identity, args ...string) outcome {
	t.Helper()
	command := exec.CommandContext(t.Context(), cluster.Program(t, "firesteel"), args...)
	command.Env = append(os.Environ(), "KUBECONFIG="+who.Kubeconfig, "TZ=UTC")
	return finish(t, command)
}

func finish(t *testing.T, command *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := command.Run(); !errors.As(err, &exit) {
		require.NoError(t, err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// expectExplanation waits until the explanation matches every pattern.
func expectExplanation(t *testing.T, ns *cluster.Namespace, name string, patterns ...string) {
	t.Helper()
	expectExplanationAs(t, plane.Admin, ns, name, patterns...)
}

func expectExplanationAs(t *testing.T, who cluster.Identity, ns *cluster.Namespace, name string, patterns ...string) {
	t.Helper()
	cluster.Eventually(t, "the explanation of "+name, func() error {
		got := firesteel(t, who, "explain", name, "-n", ns.Name)
		if got.code != 0 || got.stderr != "" {
			return cluster.GiveUp(fmt.Errorf("exit code %d: %s", got.code, got.stderr))
		}
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(got.stdout) {
				return fmt.Errorf("no %q in:\n%s", pattern, got.stdout)
			}
		}
		t.Log("\n" + got.stdout)
		return nil
	})
}
