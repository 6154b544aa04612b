//go:build cluster

package kueue_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

func TestAConnectServerQueuesGrowsAndKeepsItsServiceWithoutQuota(t *testing.T) {
	t.Parallel()
	q := withKubeflow(t, true)
	q.addDefaultQueue()
	q.Apply(t, `
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkConnect
metadata: {name: shared, labels: {kueue.x-k8s.io/queue-name: `+queued.Queue+`}}
spec:
  sparkVersion: 4.1.2
  image: spark
  server: {cores: 1, template: {spec: {serviceAccountName: spark}}}
  executor: {}
  dynamicAllocation: {enabled: true, initialExecutors: 1}`)
	workload := q.Workload("SparkConnect", "shared", admitted)
	assert.Equal(t, map[string]int32{"driver": 1, "executor": 1}, counts(workload))
	q.WaitForCurrentState(t, cluster.KubeflowConnect, "shared", "Ready")
	var before, after corev1.Service
	require.NoError(t, q.Get("shared-server", &before))
	driver, err := plane.PlayDriver(q.WaitForPod(t, "shared-server"))
	require.NoError(t, err)
	require.NoError(t, driver.Scale(3))
	q.WaitForCPUs(4)
	q.assertPodsAreQueuedOnce(4)
	require.NoError(t, driver.Scale(1))
	q.WaitForCPUs(2)

	q.Edit(workload, `{"spec":{"active":false}}`)
	q.WaitForPods(t, "", 0)
	q.WaitForCurrentState(t, cluster.KubeflowConnect, "shared", "NotReady")
	q.Edit(workload, `{"spec":{"active":true}}`)
	q.WaitForCurrentState(t, cluster.KubeflowConnect, "shared", "Ready")
	require.NoError(t, q.Get("shared-server", &after))
	assert.Equal(t, before.ResourceVersion, after.ResourceVersion)

	q.Delete(t, cluster.KubeflowConnect, "shared")
	q.WaitUntilEmpty()
}
