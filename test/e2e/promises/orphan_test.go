//go:build cluster

package promises_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// orphan deletes the resource as "kubectl delete --cascade=orphan" does.
func (q tenant) orphan(kind cluster.Kind) {
	q.t.Helper()
	require.NoError(q.t, plane.Client.Delete(q.t.Context(), q.Object(kind, name), client.PropagationPolicy(metav1.DeletePropagationOrphan)))
	q.WaitUntilGone(q.t, name, q.Object(kind, name))
}

func TestAnOrphanedDriverLosesOnlyOurFinalizerAndRunsOn(t *testing.T) {
	q := newTenant(t)
	q.submit("spec: {driverSpec: {podTemplateSpec: {spec: {}, metadata: {finalizers: [example.com/keep]}}}}")
	require.ElementsMatch(t, []string{"example.com/keep", outcomeFinalizer}, q.runs(0).Finalizers)
	q.orphan(app)
	driver := &corev1.Pod{}
	q.WaitFor(t, driverName(0), driver, func() bool { return len(driver.Finalizers) < 2 })
	assert.Equal(t, []string{"example.com/keep"}, driver.Finalizers)
	assert.Nil(t, driver.DeletionTimestamp)
}

func TestTheDriverOfAnApplicationThatWasRemovedByForceGoes(t *testing.T) {
	q := newTenant(t)
	q.submit()
	driver := q.runs(0)
	q.Operator.Kill()
	q.Delete(t, app, name)
	q.Change(app, name, "metadata: {finalizers: null}")
	q.kept(driver.Name)
	q.Operator.Start(t)
	q.WaitUntilGone(t, driver.Name, driver)
}

func TestAnOrphanedApplicationHoldsItsQuotaUntilItsLastPodEnds(t *testing.T) {
	q := newTenant(t)
	q.addQueue()
	q.AwaitGarbageCollector()
	q.Submit(app, name)
	driver := q.runs(0)
	executor := q.AddExecutor(t, driver, 1, cluster.Ready)
	q.orphan(app)
	q.KeepsCPUs(2)
	q.Set(t, driver.Name, cluster.Succeed)
	q.KeepsCPUs(2)
	q.Set(t, executor.Name, cluster.Succeed)
	q.WaitUntilEmpty()
}

func TestAnOrphanedClusterHoldsItsQuotaUntilItsLastPodIsGone(t *testing.T) {
	q := newTenant(t)
	q.addQueue()
	q.AwaitGarbageCollector()
	q.SetPolicy(cluster.Always(cluster.Ready))
	// Without a grace period, a pod goes at once.
	q.Submit(sparkCluster, name, "spec: {workerSpec: {statefulSetSpec: {template: {spec: {terminationGracePeriodSeconds: 60}}}}}")
	q.WaitForCondition(t, sparkCluster, name, "Ready", metav1.ConditionTrue)
	q.orphan(sparkCluster)
	q.KeepsCPUs(2)

	release := q.SlowToStop(nil)
	require.NoError(t, plane.Client.DeleteAllOf(t.Context(), &appsv1.StatefulSet{}, client.InNamespace(q.Name)))
	q.KeepsCPUs(2)
	release()
	q.WaitUntilEmpty()
}
