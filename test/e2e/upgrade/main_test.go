//go:build cluster

// Package upgrade_test starts today's operator on what a released one stored. To add a case, write
// a test that calls storedBy, and record it as docs/testing.md says.
package upgrade_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

const (
	// release is the version that stored the objects in testdata.
	release = "4c172ec"
	// recordVariable names that version's binary, in a run that records.
	recordVariable = "RELEASED_OPERATOR"

	app          = cluster.Application
	sparkCluster = cluster.SparkCluster
	// name is that of the resource in every test.
	name = "pi"

	// quietPeriod is how long a test watches for something that must not happen.
	quietPeriod = 2 * time.Second
)

var plane *queued.Plane

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = queued.StartPlane(t, cluster.Options{Controllers: true})
		plane.InstallKueue(t)
	})
}

// tenant is one test's namespace, its operator, and a queue with room for one resource.
type tenant struct {
	*queued.Tenant
	t *testing.T
}

// storedBy marks the test as parallel, and fills a namespace with what the released operator had
// stored once stage returned. No operator runs until the test calls upgrade.
//
// Only a run that records calls stage. Each test needs a scene of its own.
func storedBy(t *testing.T, scene string, stage func(tenant)) tenant {
	t.Helper()
	t.Parallel()
	released := os.Getenv(recordVariable)
	// Stored properties and digests hold the namespace's name, so it must be the same in every run.
	q := tenant{plane.NewTenant(t, queued.Options{Namespace: scene, Program: released}), t}
	q.AddQueue(q.Flavor("plain", 2, kueue.ResourceFlavorSpec{}))
	path := filepath.Join("testdata", release, scene+".jsonl")
	if released != "" {
		version, err := exec.Command(released, "version").Output()
		require.NoError(t, err)
		require.Contains(t, string(version), release, recordVariable)
		stage(q)
		time.Sleep(quietPeriod)
		q.Operator.Stop(t)
		q.record(path)
		t.Skipf("recorded %s; run without %s to test it", path, recordVariable)
	}
	q.Operator.Kill()
	q.load(path)
	return q
}

// upgrade starts today's operator.
func (q tenant) upgrade() {
	q.t.Helper()
	q.Operator.Start(q.t)
}

// upgradeUndisturbed starts today's operator, and checks that it replaces or stops no pod, adds
// nothing to the history, and leaves the Workload as it is.
func (q tenant) upgradeUndisturbed(kind cluster.Kind) {
	t := q.t
	t.Helper()
	before, err := q.Status(kind, name)
	require.NoError(t, err)
	pods, workloads := q.livePods(), q.workloadVersions()
	q.upgrade()
	time.Sleep(2 * quietPeriod)

	after, err := q.Status(kind, name)
	require.NoError(t, err)
	assert.Equal(t, before.History, after.History)
	assert.Equal(t, pods, q.livePods())
	assert.Equal(t, workloads, q.workloadVersions())
	assert.Zero(t, q.DriversCreated())
}

func (q tenant) livePods() map[string]types.UID {
	q.t.Helper()
	uids := map[string]types.UID{}
	for _, pod := range q.Pods(q.t, "") {
		if pod.DeletionTimestamp == nil {
			uids[pod.Name] = pod.UID
		}
	}
	return uids
}

// workloadVersions maps the UID of each Workload to its generation.
func (q tenant) workloadVersions() map[types.UID]int64 {
	q.t.Helper()
	workloads, err := q.Workloads()
	require.NoError(q.t, err)
	versions := map[types.UID]int64{}
	for _, workload := range workloads {
		versions[workload.UID] = workload.Generation
	}
	return versions
}

// runs makes a driver ready, and waits until the operator has seen that.
func (q tenant) runs(driver string) *corev1.Pod {
	q.t.Helper()
	pod := q.Set(q.t, driver, cluster.Ready)
	q.WaitForCurrentState(q.t, app, name, "RunningHealthy")
	return pod
}
