//go:build cluster

// Package uninstall_test runs the documented commands for removing the operator. They reach across
// the cluster, so these tests are not parallel.
package uninstall_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

const (
	app = cluster.Application

	outcomeFinalizer = "spark.operator/driver-outcome"
	othersFinalizer  = "example.com/keep"
)

var plane *queued.Plane

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = queued.StartPlane(t, cluster.Options{Controllers: true})
		plane.InstallKueue(t)
	})
}

// stoppedOperator leaves a namespace with applications in several states, whose operator has stopped.
func stoppedOperator(t *testing.T, settings map[string]string) *queued.Tenant {
	t.Helper()
	q := plane.NewTenant(t, queued.Options{Settings: settings})
	q.AddQueue(q.Flavor("plain", 2, kueue.ResourceFlavorSpec{}))
	q.SetPolicy(cluster.Always(cluster.Ready))
	q.Submit(app, "queued")
	q.Submit(app, "deleted", queued.Unqueued)
	q.Submit(app, "shared", queued.Unqueued, "spec: {driverSpec: {podTemplateSpec: {spec: {}, metadata: {finalizers: ["+othersFinalizer+"]}}}}")
	q.Submit(app, "retained", queued.Unqueued, "spec: {applicationTolerations: {resourceRetainPolicy: Always}}")
	for _, name := range []string{"queued", "deleted", "shared", "retained"} {
		q.WaitForCurrentState(t, app, name, "RunningHealthy")
	}
	retained := q.Set(t, "retained-0-driver", cluster.Succeed)
	q.WaitFor(t, retained.Name, retained, func() bool { return len(retained.Finalizers) == 0 })
	q.Operator.Stop(t)

	require.NoError(t, plane.Client.Delete(t.Context(), q.WaitForPod(t, "deleted-0-driver")))
	require.Equal(t, guarded, finalizers(t, q))
	return q
}

// The finalizers of a namespace's pods, before and after the commands.
var (
	guarded = map[string][]string{
		"queued-0-driver": {outcomeFinalizer}, "deleted-0-driver": {outcomeFinalizer},
		"shared-0-driver": {othersFinalizer, outcomeFinalizer}, "retained-0-driver": nil,
	}
	freed = map[string][]string{"queued-0-driver": nil, "shared-0-driver": {othersFinalizer}, "retained-0-driver": nil}
)

func finalizers(t *testing.T, q *queued.Tenant) map[string][]string {
	t.Helper()
	byPod := map[string][]string{}
	for _, pod := range q.Pods(t, "") {
		byPod[pod.Name] = pod.Finalizers
	}
	return byPod
}

func assertFreed(t *testing.T, q *queued.Tenant) {
	t.Helper()
	q.WaitUntilGone(t, "deleted-0-driver", &corev1.Pod{})
	assert.Equal(t, freed, finalizers(t, q))
	assert.Nil(t, q.WaitForPod(t, "queued-0-driver").DeletionTimestamp, "the job runs on")
}

func TestUninstallingLeavesNoPodStuck(t *testing.T) {
	// The release's pod runs nothing here. The tenants' operators stand in for it.
	installed := plane.ExistingNamespace(t, "firesteel")
	installed.SetPolicy(cluster.Always(cluster.Ready))
	plane.Helm(t, "", "install", "spark", cluster.Chart(), "--namespace", installed.Name, "--create-namespace", "--skip-crds")
	installed.WaitForPods(t, "spark-role=operator", 1)
	ours, other := stoppedOperator(t, nil), stoppedOperator(t, map[string]string{"name": "other"})

	plane.Shell(t, cluster.Documented(t, "install.md", "Uninstall")...)
	assert.Empty(t, installed.Pods(t, ""), "an operator that still runs would put the finalizers back")
	assertFreed(t, ours)
	assert.Equal(t, guarded, finalizers(t, other))
}

func TestGoingBackLeavesNoPodOrWorkloadStuck(t *testing.T) {
	ours, other := stoppedOperator(t, nil), stoppedOperator(t, map[string]string{"name": "other"})
	ours.Edit(ours.Workload(app, "queued"), `{"metadata":{"finalizers":["`+othersFinalizer+`","`+kueue.ResourceInUseFinalizerName+`"]}}`)
	ours.Apply(t, `{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: foreign, finalizers: [`+kueue.ResourceInUseFinalizerName+`]},
  spec: {podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main}]}}}]}}`)

	// The first block needs the Java operator's chart and release.
	blocks := cluster.Documented(t, "migrate.md", "Go back")[1:]
	plane.Shell(t, blocks...)
	assertFreed(t, ours)
	assert.Equal(t, guarded, finalizers(t, other))
	assert.Equal(t, []string{othersFinalizer}, ours.Workload(app, "queued").Finalizers)
	var foreign kueue.Workload
	require.NoError(t, ours.Get("foreign", &foreign))
	assert.NotEmpty(t, foreign.Finalizers)

	// Whoever was interrupted starts again.
	plane.Shell(t, blocks...)
	assert.Equal(t, []string{othersFinalizer}, ours.Workload(app, "queued").Finalizers)
}

func TestWithoutTheOperatorNoPodStaysGated(t *testing.T) {
	q := plane.NewTenant(t, queued.Options{})
	q.AddQueue(q.Flavor("plain", 4, kueue.ResourceFlavorSpec{}))
	q.SetPolicy(cluster.Always(cluster.Ready))
	q.Submit(app, "pi", queued.Conf(`spark.dynamicAllocation.enabled: "true"`))
	q.Submit(cluster.SparkCluster, "shared", "spec: {clusterTolerations: {instanceConfig: {maxWorkers: 4}}}")
	q.WaitForCurrentState(t, app, "pi", "RunningHealthy")
	q.WaitForCurrentState(t, cluster.SparkCluster, "shared", "RunningHealthy")
	q.Operator.Stop(t)
	driver, err := plane.PlayDriver(q.WaitForPod(t, "pi-0-driver"))
	require.NoError(t, err)
	require.NoError(t, driver.Add())
	require.NotEmpty(t, driver.Executors[0].Spec.SchedulingGates)

	blocks := cluster.Documented(t, "elastic-quota.md", "Without the operator")
	plane.Shell(t, blocks[0])
	var workers appsv1.StatefulSet
	require.NoError(t, q.Get("shared-worker", &workers))
	assert.Empty(t, workers.Spec.Template.Spec.SchedulingGates)
	cluster.StartProcess(t, "bash", []string{"-c", blocks[1]}, plane.ShellEnv(t)...)
	for range 2 {
		require.NoError(t, driver.Add())
		for _, executor := range driver.Executors {
			q.WaitFor(t, executor.Name, executor, func() bool { return executor.Status.Phase == corev1.PodRunning })
		}
	}
}

func TestWithoutTheOperatorEachExtensionGoesAfterItsPods(t *testing.T) {
	q := plane.NewTenant(t, queued.Options{})
	q.AddQueue(q.Flavor("plain", 3, kueue.ResourceFlavorSpec{}))
	q.SetPolicy(cluster.Always(cluster.Ready))
	q.Submit(app, "pi", queued.Conf(`spark.dynamicAllocation.enabled: "true"`))
	q.WaitForCurrentState(t, app, "pi", "RunningHealthy")
	driver, err := plane.PlayDriver(q.WaitForPod(t, "pi-0-driver"))
	require.NoError(t, err)
	require.NoError(t, driver.Scale(3))
	q.WaitForEvent(t, "pi", "KueueGrowthPending")
	second := driver.Executors[1]
	q.WaitFor(t, second.Name, second, func() bool { return second.Status.Phase == corev1.PodRunning })
	workloads := func() []kueue.Workload {
		all, err := q.Workloads()
		require.NoError(t, err)
		return all
	}
	q.WaitFor(t, second.Name, second, func() bool { return len(workloads()) == 3 })
	q.Operator.Stop(t)

	release := cluster.Documented(t, "elastic-quota.md", "Without the operator")[2]
	plane.Shell(t, release)
	assert.Len(t, workloads(), 2, "only the one that waited has gone")
	q.KeepsCPUs(3)

	require.NoError(t, driver.Scale(0))
	q.WaitForPods(t, "spark-role=executor", 0)
	plane.Shell(t, release)
	require.Len(t, workloads(), 1)
	assert.Equal(t, queued.WorkloadName(app, "pi"), workloads()[0].Name)
	q.WaitForCPUs(2)
}
