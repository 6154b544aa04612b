//go:build cluster

// Package kubeflow_test has Kueue's own integration for Kubeflow's SparkApplication queue the
// operator's jobs. Kueue cannot have that on and know the kind as an external framework too.
package kubeflow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/kueuetest"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

const app = cluster.KubeflowApplication

var plane *queued.Plane

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = queued.StartPlane(t, cluster.Options{Controllers: true, WithoutSparkCRDs: true, KubeflowCRDs: true})
		plane.InstallKueueWith(t, kueuetest.Options{Kubeflow: kueuetest.KubeflowIntegrated})
	})
}

type tenant struct {
	*queued.Tenant
	t *testing.T
}

// newTenant has room for one job. Its flavor has node labels, so Kueue edits the spec to admit and to evict.
func newTenant(t *testing.T) tenant {
	q := tenant{plane.NewTenant(t, queued.Options{Settings: map[string]string{"kubeflow.enabled": "true", "kueue.enabled": "false"}}), t}
	q.AddQueue(q.Flavor("spot", 2, kueue.ResourceFlavorSpec{NodeLabels: map[string]string{"pool": "spot"}}))
	q.SetPolicy(cluster.Always(cluster.Ready))
	return q
}

func (q tenant) submit(name string, priority int32, account string) {
	q.Apply(q.t, fmt.Sprintf(`
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: %s
  labels: {kueue.x-k8s.io/queue-name: %s, kueue.x-k8s.io/priority-class: %s}
spec:
  type: Scala
  sparkVersion: 4.1.2
  image: spark
  mainClass: Main
  mainApplicationFile: local:///app.jar
  restartPolicy: {type: OnFailure, onSubmissionFailureRetries: 100, onSubmissionFailureRetryInterval: 1}
  driver: {coreRequest: "1", serviceAccount: %s}
  executor: {coreRequest: "1", instances: 1}`, name, queued.Queue, q.AddPriority(priority), account))
}

// runs waits for the job's driver, and returns it with an executor.
func (q tenant) runs(name string) (driver, executor *corev1.Pod) {
	q.WaitForCurrentState(q.t, app, name, "RUNNING")
	driver = q.WaitForPod(q.t, name+"-driver")
	played, err := plane.PlayDriver(driver)
	require.NoError(q.t, err)
	require.NoError(q.t, played.Add())
	executor = q.Set(q.t, played.Executors[0].Name, cluster.Ready)
	q.WaitForStatus(q.t, app, name, "to list its executor", func(s cluster.Status) bool { return s.Kubeflow.ExecutorState[executor.Name] == "RUNNING" })
	assert.Equal(q.t, "spot", driver.Spec.NodeSelector["pool"])
	assert.Equal(q.t, "spot", executor.Spec.NodeSelector["pool"])
	return driver, executor
}

// workload waits for the Workload that Kueue has made for a job to pass a check.
func (q tenant) workload(name string, check func(*kueue.Workload) bool) {
	cluster.Eventually(q.t, "the Workload of "+name, func() error { return q.workloadIs(name, check) })
}

func (q tenant) workloadIs(name string, check func(*kueue.Workload) bool) error {
	all, err := q.Workloads()
	if err == nil && !slices.ContainsFunc(all, func(w kueue.Workload) bool {
		return strings.HasPrefix(w.Name, "sparkapplication-"+name+"-") && check(&w)
	}) {
		err = fmt.Errorf("%s has no such Workload", name)
	}
	return err
}

func (q tenant) staysQueued(name string) {
	waits := func(w *kueue.Workload) bool { return !queued.Is(kueue.WorkloadQuotaReserved)(w) }
	q.workload(name, waits)
	cluster.Consistently(q.t, 3*time.Second, name+" to stay queued", func() error { return q.workloadIs(name, waits) })
	assert.Empty(q.t, q.Pods(q.t, "sparkoperator.k8s.io/app-name="+name))
}

func isExecutor(pod *corev1.Pod) bool { return pod.Labels["spark-role"] == "executor" }

func TestKueueQueuesPreemptsAndResumes(t *testing.T) {
	t.Parallel()
	q := newTenant(t)
	q.submit("low", 1, cluster.WorkloadAccount)
	first, _ := q.runs("low")

	q.SlowToStop(nil)
	q.submit("high", 2, cluster.WorkloadAccount)
	q.WaitFor(t, first.Name, first, func() bool { return first.DeletionTimestamp != nil })
	q.staysQueued("high")
	release := q.SlowToStop(isExecutor)
	q.WaitUntilGone(t, first.Name, &corev1.Pod{})
	q.staysQueued("high")
	release()

	q.runs("high")
	q.WaitForCurrentState(t, app, "low", "SUSPENDED")
	q.staysQueued("low")
	q.Set(t, "high-driver", cluster.Succeed)
	q.WaitForCurrentState(t, app, "high", "COMPLETED")

	second, _ := q.runs("low")
	assert.NotEqual(t, first.UID, second.UID)
	q.Set(t, second.Name, cluster.Succeed)
	q.WaitForCurrentState(t, app, "low", "COMPLETED")
	q.WaitForCPUs(0)
	assert.Equal(t, 3, q.DriversCreated())
	workloads, err := q.Workloads()
	require.NoError(t, err)
	assert.Len(t, workloads, 2, "only Kueue makes Workloads")
}

func TestQuotaIsHeldUntilTheExecutorsOfAnEndedJobAreGone(t *testing.T) {
	t.Parallel()
	q := newTenant(t)
	q.submit("first", 2, cluster.WorkloadAccount)
	driver, executor := q.runs("first")
	q.submit("second", 1, cluster.WorkloadAccount)

	release := q.SlowToStop(isExecutor)
	q.Set(t, driver.Name, cluster.Fail)
	q.WaitFor(t, executor.Name, executor, func() bool { return executor.DeletionTimestamp != nil })
	q.staysQueued("second")
	release()

	q.WaitForCurrentState(t, app, "first", "FAILED")
	q.runs("second")
}

// Kueue takes SUBMISSION_FAILED for the end, and would let the retry run without quota.
func TestQuotaIsHeldThroughASubmissionRetry(t *testing.T) {
	t.Parallel()
	q := newTenant(t)
	q.submit("job", 1, "late")
	q.WaitForStatus(t, app, "job", "to be submitted again", func(s cluster.Status) bool { return s.Kubeflow.SubmissionAttempts > 1 })
	q.Apply(t, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: late}}")
	q.runs("job")
	q.KeepsCPUs(2)
}
