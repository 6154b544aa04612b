//go:build cluster

package operate_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// A flight is the applications of one namespace, and every driver that was ever made for them.
type flight struct {
	ns   *cluster.Namespace
	size int

	mu      sync.Mutex
	drivers map[string]map[types.UID]bool
}

func jobName(i int) string { return fmt.Sprintf("job-%03d", i) }

// takeOff brings three fifths of the applications to RunningHealthy.
func takeOff(t *testing.T, ns *cluster.Namespace, size int) *flight {
	f := &flight{ns: ns, size: size, drivers: map[string]map[types.UID]bool{}}
	f.endDrivers(0)
	for i := range size * 3 / 5 {
		ns.Apply(t, application(jobName(i), ""))
	}
	f.waitForAll(t, size*3/5, "RunningHealthy")
	return f
}

// stir submits the rest and ends some drivers, so that a fault right after it finds applications
// that are new, launching, running and being released.
func (f *flight) stir(t *testing.T) {
	for i := f.size * 3 / 5; i < f.size; i++ {
		if i == f.size*9/10 {
			f.endDrivers(f.size * 3 / 10)
		}
		f.ns.Apply(t, application(jobName(i), ""))
	}
}

// endDrivers lets the first count applications succeed, and keeps the others running.
func (f *flight) endDrivers(count int) {
	f.ns.SetPolicy(func(pod *corev1.Pod) cluster.Step {
		name := pod.Labels["spark.operator/spark-app-name"]
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.drivers[name] == nil {
			f.drivers[name] = map[types.UID]bool{}
		}
		f.drivers[name][pod.UID] = true
		if name < jobName(count) {
			return cluster.Succeed
		}
		return cluster.Ready
	})
}

func (f *flight) waitForAll(t *testing.T, count int, state string) map[string]cluster.Status {
	t.Helper()
	statuses := map[string]cluster.Status{}
	cluster.Eventually(t, fmt.Sprintf("%d applications to be %s", count, state), func() error {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(f.ns.Object(cluster.Application, "").GroupVersionKind())
		if err := plane.Client.List(t.Context(), list, client.InNamespace(f.ns.Name)); err != nil {
			return err
		}
		tally := map[string]int{}
		for _, item := range list.Items {
			status, err := cluster.StatusOf(&item)
			require.NoError(t, err)
			statuses[item.GetName()] = status
			tally[status.Current.Name]++
		}
		if tally[state] != count {
			return fmt.Errorf("they are %v", tally)
		}
		return nil
	})
	return statuses
}

// land ends every driver, and checks that no application was lost, doubled or failed.
func (f *flight) land(t *testing.T) {
	t.Helper()
	f.endDrivers(f.size)
	statuses := f.waitForAll(t, f.size, "ResourceReleased")
	f.ns.WaitForPods(t, "", 0)
	f.mu.Lock()
	defer f.mu.Unlock()
	for name, status := range statuses {
		milestones := slices.DeleteFunc(status.States(), func(state string) bool {
			return slices.Contains([]string{"DriverStarted", "DriverReady", "RunningHealthy"}, state)
		})
		assert.Equal(t, []string{"Submitted", "DriverRequested", "Succeeded", "ResourceReleased"}, milestones, "%s: %v", name, status.History)
		assert.Len(t, f.drivers[name], 1, "drivers of %s", name)
	}
}

func TestAStandbyFinishesTheWorkOfAKilledLeader(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	r := install(t, `
operatorDeployment: {replicas: 2}
operatorRbac: {clusterRole: {create: false}, clusterRoleBinding: {create: false}, role: {create: true}, roleBinding: {create: true}}`, ns)
	leader := r.start(t, nil)
	standby := r.start(t, nil)
	f := takeOff(t, ns, 100)
	assert.Contains(t, scrape(t, standby), "\nfiresteel_leader 0\n")
	assert.NotRegexp(t, `firesteel_api_requests_total\{.*method="(PATCH|POST|DELETE)"`, scrape(t, standby))
	assert.NotRegexp(t, `\nfiresteel_(resources|transitions_total)\{`, scrape(t, standby), "only the leader counts resources")
	assert.Regexp(t, `firesteel_api_requests_total\{.*resource="sparkapplications"`, scrape(t, standby), "it loads its caches")
	requireHealthy(t, standby)

	f.stir(t)
	require.True(t, leader.Running())
	leader.Kill()
	killed := time.Now()
	f.endDrivers(f.size)
	waitForLog(t, standby, `"msg":"serving"`)
	t.Logf("the standby was serving %s after the kill", time.Since(killed).Round(100*time.Millisecond))
	f.land(t)
	waitForSample(t, standby, `firesteel_resources{kind="SparkApplication",namespace="`+ns.Name+`",state="ResourceReleased"} 100`)

	assert.Equal(t, 0, standby.Stop(t))
	var lease coordinationv1.Lease
	require.NoError(t, r.home.Get("spark-operator-lease", &lease))
	assert.Empty(t, lease.Spec.HolderIdentity, "a clean stop frees the lease")
}

func TestRevokingOneNamespaceLeavesTheOthersRunningAndLosesNothing(t *testing.T) {
	t.Parallel()
	kept, revoked := plane.Namespace(t), plane.Namespace(t)
	r := install(t, "operatorRbac: {scope: namespaces}", kept, revoked)
	operator := r.start(t, nil)
	goesOn, waits := takeOff(t, kept, 50), takeOff(t, revoked, 50)
	var binding rbacv1.RoleBinding
	require.NoError(t, revoked.Get(r.home.Name, &binding))

	goesOn.stir(t)
	waits.stir(t)
	require.NoError(t, plane.Client.Delete(t.Context(), &binding))
	goesOn.land(t)
	waits.endDrivers(waits.size)
	cluster.Eventually(t, "a refusal", func() error {
		return holds(scrape(t, operator), `firesteel_api_requests_total{code="403"`)
	})
	requireHealthy(t, operator)

	// Open watches outlive their permissions. After a restart they are refused too.
	operator.Restart(t)
	waitForSample(t, operator, watchSample(revoked, 0))
	runs(t, kept, "meanwhile")
	requireHealthy(t, operator)

	binding.ResourceVersion, binding.UID = "", ""
	require.NoError(t, plane.Client.Create(t.Context(), &binding))
	waits.land(t)
	waitForSample(t, operator, watchSample(revoked, 1))
}

// It is not parallel, because every test would feel it.
func TestRestartsOfTheAPIServerAndEtcdLoseNothing(t *testing.T) {
	ns := plane.Namespace(t)
	operator := install(t, "", ns).start(t, nil)
	f := takeOff(t, ns, 100)

	f.stir(t)
	plane.StopAPIServer(t)
	plane.StopEtcd(t)
	requireHealthy(t, operator)
	plane.StartEtcd(t)
	plane.StartAPIServer(t)

	// And etcd alone, under an API server that keeps its connections.
	f.endDrivers(f.size * 7 / 10)
	ns.WaitForState(t, cluster.Application, jobName(f.size*3/10), "Succeeded")
	plane.RestartEtcd(t)
	f.land(t)
	requireHealthy(t, operator)
}
