//go:build cluster

// Package kubeflow_test runs Kubeflow's kinds on a real API server, with a fake kubelet.
package kubeflow_test

import (
	"maps"
	"testing"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

var plane *cluster.Cluster

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = cluster.Start(t, cluster.Options{Controllers: true, KubeflowCRDs: true})
	})
}

// operate starts an operator of one namespace, with Kubeflow's kinds on.
func operate(t *testing.T, ns *cluster.Namespace, settings map[string]string) *cluster.Operator {
	t.Helper()
	all := map[string]string{"kubeflow.enabled": "true"}
	maps.Copy(all, settings)
	return plane.StartOperator(t, cluster.OperatorOptions{Namespaces: []string{ns.Name}, Settings: all})
}
