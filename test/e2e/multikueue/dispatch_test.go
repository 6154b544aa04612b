//go:build cluster

package multikueue_test

import (
	"errors"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

func (f *federation) explain(name string) string {
	f.t.Helper()
	out, err := exec.Command(cluster.Path("bin", "firesteel"), "explain", name, "-n", f.Name, "--kubeconfig", manager.Admin.Kubeconfig, "-o", "json").CombinedOutput()
	require.NoError(f.t, err, string(out))
	return string(out)
}

func TestAJobRestartsOnItsWorkerAndItsOutcomeComesBackThroughKilledOperators(t *testing.T) {
	t.Parallel()
	f := federate(t, nil)
	f.run(app, "job", "spec: {applicationTolerations: {restartConfig: {restartPolicy: OnFailure, maxRestartAttempts: 1, restartBackoffMillis: 100}}}")
	assert.Contains(t, f.explain("job"), "It is on worker cluster a.")
	workload := f.a.Workload(app, "job")
	assert.Equal(t, "job", metav1.GetControllerOf(workload).Name)

	first := f.driver(f.a, "job")
	f.a.Operator.Kill()
	f.a.Set(t, first, cluster.Fail)
	f.a.Operator.Start(t)
	f.a.WaitForPod(t, "job-1-driver")
	f.a.WaitForCurrentState(t, app, "job", "RunningHealthy")
	assert.Equal(t, workload.UID, f.a.Workload(app, "job").UID, "a restart keeps the Workload")

	f.Operator.Kill()
	assert.Contains(t, f.succeed(f.a, "job").States(), "Succeeded")
	f.Workload(app, "job", queued.Is(kueue.WorkloadFinished))
	f.Operator.Start(t)
	f.leavesNothing(app, "job")
	f.ran("job", 2, 1)
	assert.Contains(t, f.Kubectl(t, "get", "sparkapplication", "job", "-o", "jsonpath={.metadata.annotations}"), `"spark.operator/ended":"Succeeded"`)
}

func TestAFailureComesBackAndOnlyTheManagerAppliesTheTimeToLive(t *testing.T) {
	t.Parallel()
	f := federate(t, nil)
	open(f.b) // Both workers admit it, and Kueue chooses.
	f.Submit(app, "job", managed, "spec: {applicationTolerations: {ttlAfterStopMillis: 1}}")
	worker := f.a
	if *f.Workload(app, "job", queued.Is(kueue.WorkloadPodsReady)).Status.ClusterName == "b" {
		worker = f.b
	}
	f.Operator.Kill()
	worker.Set(t, f.driver(worker, "job"), cluster.Fail)
	f.WaitForCondition(t, app, "job", "Failed", metav1.ConditionTrue)
	f.Operator.Start(t)
	f.WaitUntilGone(t, "job", f.Object(app, "job"))
	f.leavesNothing(app, "job")
	f.ran("job", 1, 1)
}

func TestAJobThatItsWorkerPreemptsMovesOnceItsPodsAreGone(t *testing.T) {
	t.Parallel()
	f := federate(t, nil)
	f.run(app, "job")
	open(f.b)
	stop := f.a.SlowToStop(nil)
	f.a.Submit(app, "local", queued.Label("priority-class", f.a.AddPriority(10)))
	f.waitsForItsPods(app, "job")
	assert.Contains(t, f.explain("job"), "AwaitingWorker")
	stop()

	f.runsOn(f.b, app, "job")
	f.succeed(f.b, "job")
	f.a.WaitForCurrentState(t, app, "local", "RunningHealthy")
	f.ran("job", 2, 1)
}

func TestWhatTheManagerPreemptsKeepsItsQuotaUntilItsPodsAreGone(t *testing.T) {
	t.Parallel()
	for _, kind := range []cluster.Kind{app, sparkCluster} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			f := federate(t, nil)
			f.run(kind, "job")
			hold(f.a)
			open(f.b)
			stop := f.a.SlowToStop(nil)
			f.Submit(app, "urgent", managed, queued.Label("priority-class", f.AddPriority(10)))
			f.waitsForItsPods(kind, "job")
			f.Operator.Restart(t)
			stop()

			f.runsOn(f.b, app, "urgent")
			f.succeed(f.b, "urgent")
			f.runsOn(f.b, kind, "job")
			f.ran("job", 2, 1)
			f.ran("urgent", 1, 1)
		})
	}
}

func TestSuspensionAndDeletionWaitForTheWorkersPods(t *testing.T) {
	t.Parallel()
	for _, kind := range []cluster.Kind{app, sparkCluster} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			f := federate(t, nil)
			f.run(kind, "job")
			hold(f.a)
			open(f.b)
			stop := f.a.SlowToStop(nil)
			f.Change(kind, "job", "spec: {suspend: true}")
			f.Workload(kind, "job", queued.Is(kueue.WorkloadEvicted))
			f.Change(kind, "job", "spec: {suspend: false}")
			f.waitsForItsPods(kind, "job")
			stop()
			f.runsOn(f.b, kind, "job")

			stop = f.b.SlowToStop(nil)
			f.Delete(t, kind, "job")
			f.terminates(f.b)
			f.KeepsCPUs(2)
			stop()
			f.WaitUntilGone(t, "job", f.Object(kind, "job"))
			f.leavesNothing(kind, "job")
			f.ran("job", 2, 1)
		})
	}
}

func TestACopyWhoseWorkloadIsForOtherPodsIsDispatchedAgain(t *testing.T) {
	t.Parallel()
	f := federate(t, nil)
	f.a.Operator.Kill()
	f.Submit(app, "job", managed)
	f.Workload(app, "job", queued.Is(kueue.WorkloadAdmitted))
	first := f.a.Workload(app, "job")
	f.a.Change(app, "job", queued.Conf(`spark.executor.instances: "3"`))
	f.a.Operator.Start(t)
	f.runsOn(f.a, app, "job")
	assert.NotEqual(t, first.UID, f.a.Workload(app, "job").UID)
	f.ran("job", 1, 1)
}

func TestADeactivationKeepsTheReservationAndDatesTheCopysDeletion(t *testing.T) {
	t.Parallel()
	f := federate(t, nil)
	f.run(app, "job")
	stop := f.a.SlowToStop(nil)
	defer stop()
	f.Kubectl(t, "patch", "workload", queued.WorkloadName(app, "job"), "--type=merge", "-p", `{"spec": {"active": false}}`)
	f.waitsForItsPods(app, "job")
	f.Workload(app, "job", queued.Is(kueue.WorkloadEvicted), queued.Is(kueue.WorkloadQuotaReserved), func(w *kueue.Workload) bool {
		return w.Annotations["spark.operator/copy-gone-at"] != ""
	})
}

func TestManagedByIsFixedAndNothingRunsOnTheManager(t *testing.T) {
	t.Parallel()
	q := manager.NewTenant(t, queued.Options{})
	q.AddQueue(q.Flavor("plain", 4, kueue.ResourceFlavorSpec{}))
	for _, kind := range []cluster.Kind{app, sparkCluster} {
		q.Submit(kind, "job", managed)
		q.Submit(kind, "plain", "spec: {suspend: true}")
		for name, spec := range map[string]string{"job": `{"managedBy": null}`, "plain": `{"managedBy": "kueue.x-k8s.io/multikueue"}`} {
			for _, version := range []string{"v1", "v1beta1"} {
				_, err := manager.TryKubectl(t, "", "patch", "-n", q.Name, string(kind)+"."+version+".spark.apache.org", name, "--type=merge", "-p", `{"spec": `+spec+`}`)
				assert.ErrorContains(t, err, "spec.managedBy cannot change")
			}
		}
		q.WaitForStatus(t, kind, "job", "to say that its queue has no check", func(s cluster.Status) bool {
			ready := meta.FindStatusCondition(s.Conditions, "Ready")
			return ready != nil && ready.Reason == "NotDispatched"
		})
		q.Delete(t, kind, "job")
	}
	q.WaitUntilEmpty()
	assert.Empty(t, q.Kubectl(t, "get", "pods,statefulsets", "-o", "name"))
}

func TestACopysExecutorsPassTheGateWithinWhatTheManagerHasReserved(t *testing.T) {
	t.Parallel()
	f := federate(t, nil)
	// The worker has room to grow into.
	f.a.Edit(f.a.ClusterQueue(), `{"spec": {"resourceGroups": [{"coveredResources": ["cpu", "memory"], "flavors": [{"name": "`+f.Name+`-plain",
		"resources": [{"name": "cpu", "nominalQuota": 9}, {"name": "memory", "nominalQuota": "1Ti"}]}]}]}}`)
	f.Submit(app, "job", managed, queued.Conf(`spark.dynamicAllocation.enabled: "true", spark.dynamicAllocation.maxExecutors: "1"`))
	f.runsOn(f.a, app, "job")
	driver, err := workers["a"].PlayDriver(f.a.WaitForPod(t, f.driver(f.a, "job")))
	require.NoError(t, err)
	require.NoError(t, driver.Scale(2))
	first, surplus := driver.Executors[0], driver.Executors[1]
	f.a.WaitFor(t, first.Name, first, func() bool { return first.Status.Phase == corev1.PodRunning })
	assert.Contains(t, f.a.WaitForEvent(t, "job", "KueueQuotaExceeded").Message, "Only 1 are reserved")
	f.a.KeepsCPUs(2)
	assert.NotEmpty(t, f.a.WaitForPod(t, surplus.Name).Spec.SchedulingGates)
	for _, tenant := range []*queued.Tenant{f.Tenant, f.a} {
		workloads, err := tenant.Workloads()
		require.NoError(t, err)
		assert.Len(t, workloads, 1, "there is no extension")
	}
	f.succeed(f.a, "job")
	f.leavesNothing(app, "job")
}

func TestAKillOnTheManagerEndsTheJobOnceItsPodsAreGone(t *testing.T) {
	t.Parallel()
	f := federate(t, nil)
	f.run(app, "job", "spec: {applicationTolerations: {restartConfig: {restartPolicy: Always}}}")
	report := f.Kubectl(t, "get", "sparkapplications.spark.apache.org", "job", "-o", "jsonpath={.status}")
	open(f.b)
	stop := f.a.SlowToStop(nil)
	f.Change(app, "job", `metadata: {annotations: {spark.operator/kill: "true"}}`)
	f.waitsForItsPods(app, "job")
	stop()
	killed := func() error {
		status, err := f.Status(app, "job")
		if failed := meta.FindStatusCondition(status.Conditions, "Failed"); err == nil && (failed == nil || failed.Reason != "Killed") {
			err = errors.New("it is " + status.Current.Name)
		}
		return err
	}
	// Where Kueue has deleted the copy before its report, this takes two minutes more.
	cluster.EventuallyWithin(t, cluster.Patience+2*time.Minute, "the job to end as killed", killed)
	f.leavesNothing(app, "job")

	// Kueue checks no version, so now and then it copies a report over the end.
	f.Kubectl(t, "patch", "sparkapplications.spark.apache.org", "job", "--subresource=status", "--type=json",
		"-p", `[{"op": "replace", "path": "/status", "value": `+report+`}]`)
	cluster.Eventually(t, "the job to end as killed again", killed)
	// If it has read the status before the end, its patch leaves the last entry and the outcome.
	f.Kubectl(t, "patch", "sparkapplications.spark.apache.org", "job", "--subresource=status", "--type=merge", "-p", `{"status": `+report+`}`)
	cluster.Eventually(t, "the job to end as killed once more", killed)
	f.WaitForCurrentState(t, app, "job", "ResourceReleased")
	f.ran("job", 1, 1)
}
