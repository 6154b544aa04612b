//go:build cluster

// Package kubeflowinstall_test installs what serves Kubeflow's kinds. CRDs and Helm releases
// concern a whole cluster, so each test has its own.
package kubeflowinstall_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const app = cluster.KubeflowApplication

func TestMain(m *testing.M) { cluster.Main(m, func(cluster.TB) {}) }

// jobSpec takes the driver's account, and further fields.
const jobSpec = `{type: Scala, sparkVersion: 4.1.2, image: spark, mainClass: Pi, mainApplicationFile: "local:///pi.jar",
  driver: {serviceAccount: %s}, executor: {instances: 1}, %s}`

func manifest(kind, name, spec string) string {
	return fmt.Sprintf("{apiVersion: sparkoperator.k8s.io/v1beta2, kind: %s, metadata: {name: %s}, spec: %s}", kind, name, spec)
}

func job(name, account, more string) string {
	return manifest("SparkApplication", name, fmt.Sprintf(jobSpec, account, more))
}

// step ends the test if it fails, since the next builds on it.
func step(t *testing.T, name string, run func(t *testing.T)) {
	t.Helper()
	require.True(t, t.Run(name, run))
}

func waitForText(t *testing.T, read func() string, parts ...string) {
	t.Helper()
	cluster.Eventually(t, "a text", func() error {
		text := read()
		for _, part := range parts {
			if !strings.Contains(text, part) {
				return fmt.Errorf("it lacks %s", part)
			}
		}
		return nil
	})
}

func metricsOf(operator *cluster.Operator) func() string {
	return func() string {
		text, _ := cluster.Fetch(operator.MetricsURL + "/metrics")
		return text
	}
}
