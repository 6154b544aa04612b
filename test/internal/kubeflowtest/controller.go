//go:build cluster

// Package kubeflowtest runs Kubeflow's own operator, which is given by path, on a test cluster.
package kubeflowtest

import (
	"net/url"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// StartController runs the controller until t ends. It submits with the Spark in SPARK_HOME, whose
// client needs an identity with a token.
func StartController(t cluster.TB, program string, account cluster.Identity, flags []string, env ...string) *cluster.Process {
	t.Helper()
	server, err := url.Parse(account.Config.Host)
	require.NoError(t, err)
	return cluster.StartProcess(t, program,
		append([]string{"controller", "start", "--health-probe-bind-address=0", "--kube-api-qps=1000", "--kube-api-burst=2000"}, flags...),
		append([]string{
			"KUBECONFIG=" + account.Kubeconfig, "KUBERNETES_SERVICE_HOST=" + server.Hostname(), "KUBERNETES_SERVICE_PORT=" + server.Port(),
			"SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=localhost",
		}, env...)...)
}
