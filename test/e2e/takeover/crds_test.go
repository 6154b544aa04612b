//go:build cluster

package takeover_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const ourCRDs = "deploy/helm/firesteel/crds/"

func applyV1beta1(t *testing.T, ns *cluster.Namespace) {
	t.Helper()
	ns.SetPolicy(cluster.Always(cluster.Ready))
	ns.Apply(t, "{apiVersion: spark.apache.org/v1beta1, kind: SparkApplication, metadata: {name: beta}, spec: {"+applicationSpec("")+"}}")
	ns.Apply(t, "{apiVersion: spark.apache.org/v1beta1, kind: SparkCluster, metadata: {name: beta}, spec: {"+clusterSpec+"}}")
}

func assertV1beta1Runs(t *testing.T, ns *cluster.Namespace) {
	t.Helper()
	ns.WaitForCurrentState(t, app, "beta", "RunningHealthy")
	ns.WaitForCurrentState(t, cluster.SparkCluster, "beta", "RunningHealthy")
	states := ns.Kubectl(t, "get", "sparkapplications.v1beta1.spark.apache.org,sparkclusters.v1beta1.spark.apache.org",
		"-o", "jsonpath={.items[*].status.currentState.currentStateSummary}")
	assert.Equal(t, []string{"RunningHealthy", "RunningHealthy"}, strings.Fields(states))
}

func TestV1beta1ManifestsStillRun(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	applyV1beta1(t, ns)
	startFiresteel(t, plane, ns)
	assertV1beta1Runs(t, ns)
}

func TestTheJavaCRDsAreRefusedWithACommandThatWorks(t *testing.T) {
	t.Parallel()
	old := cluster.Start(t, cluster.Options{WithoutSparkCRDs: true, CRDs: []string{cluster.JavaOperatorFiles(t, "crds")}})
	ns := old.Namespace(t)
	applyV1beta1(t, ns)

	operator := old.StartOperator(t, cluster.OperatorOptions{NoWait: true})
	require.Equal(t, 1, operator.Wait(t))
	require.Contains(t, operator.Log(), "kubectl apply -f "+ourCRDs)
	assert.Empty(t, old.Requests(t, operator.Identity).Writes())

	old.Kubectl(t, "apply", "-f", cluster.Path(ourCRDs))
	operator.Start(t)
	assertV1beta1Runs(t, ns)
}
