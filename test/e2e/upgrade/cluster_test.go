//go:build cluster

package upgrade_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

// runCluster is the stage for a cluster that is ready.
func runCluster(changes ...string) func(tenant) {
	return func(q tenant) {
		q.SetPolicy(cluster.Always(cluster.Ready))
		q.Submit(sparkCluster, name, changes...)
		q.WaitForCondition(q.t, sparkCluster, name, "Ready", metav1.ConditionTrue)
	}
}

// deletesCluster checks that a cluster leaves no pod and no quota behind.
func (q tenant) deletesCluster() {
	t := q.t
	t.Helper()
	q.Delete(t, sparkCluster, name)
	q.WaitUntilGone(t, name, q.Object(sparkCluster, name))
	assert.Empty(t, q.Pods(t, ""))
	q.WaitUntilEmpty()
}

// revisions maps each StatefulSet to the revision of its pod template.
func (q tenant) revisions() map[string]string {
	q.t.Helper()
	var sets appsv1.StatefulSetList
	require.NoError(q.t, plane.Client.List(q.t.Context(), &sets, client.InNamespace(q.Name)))
	require.NotEmpty(q.t, sets.Items)
	revisions := map[string]string{}
	for _, set := range sets.Items {
		revisions[set.Name] = set.Status.UpdateRevision
	}
	return revisions
}

func TestARunningClusterKeepsItsPods(t *testing.T) {
	q := storedBy(t, "cluster", runCluster(queued.Unqueued))
	templates, pods := q.revisions(), q.livePods()
	q.upgradeUndisturbed(sparkCluster)

	// Scaling makes the operator apply the StatefulSet again.
	q.Change(sparkCluster, name, "spec: {clusterTolerations: {instanceConfig: {initWorkers: 0, minWorkers: 0, maxWorkers: 0}}}")
	for _, pod := range q.WaitForPods(t, "", 1) {
		assert.Equal(t, pods[pod.Name], pod.UID, pod.Name)
	}
	assert.Equal(t, templates, q.revisions())
	q.deletesCluster()
}

func TestAQueuedClusterKeepsItsPodsAndItsQuota(t *testing.T) {
	q := storedBy(t, "queued-cluster", runCluster())
	templates := q.revisions()
	q.upgradeUndisturbed(sparkCluster)
	q.KeepsCPUs(2)
	assert.Equal(t, templates, q.revisions())
	q.deletesCluster()
}
