//go:build cluster

package kueue_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

func TestAQueuedApplicationCostsFourWorkloadWritesAndLeavesNothing(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 2)
	workload := q.run(app, "pi", "metadata: {labels: {team: data}, annotations: {provreq.kueue.x-k8s.io/zone: a, other: b}}")

	assert.Equal(t, map[string]int32{"driver": 1, "executor": 1}, counts(workload))
	assert.Equal(t, q.field(app, "pi", "metadata.uid"), string(metav1.GetControllerOf(workload).UID))
	assert.Equal(t, []string{kueue.ResourceInUseFinalizerName}, workload.Finalizers)
	assert.Equal(t, "data", workload.Labels["team"])
	assert.Equal(t, "a", workload.Annotations["provreq.kueue.x-k8s.io/zone"])
	assert.NotContains(t, workload.Annotations, "other")
	assert.Equal(t, "Started", condition(workload, kueue.WorkloadPodsReady).Reason)
	for _, pod := range q.WaitForPods(t, "", 2) {
		assert.Equal(t, pod.Labels["spark-role"], pod.Labels["kueue.x-k8s.io/podset"])
		assert.Equal(t, queued.Queue, pod.Labels["kueue.x-k8s.io/local-queue-name"])
		assert.Equal(t, q.Name, pod.Labels["kueue.x-k8s.io/cluster-queue-name"])
		assert.Equal(t, workload.Name, pod.Annotations["kueue.x-k8s.io/workload"])
		assert.NotContains(t, pod.Labels, "kueue.x-k8s.io/queue-name")
	}
	q.WaitForCondition(t, app, "pi", "Admitted", metav1.ConditionTrue)
	q.WaitForEvent(t, "pi", "KueueAdmitted")
	assert.Regexp(t, `(?s)QUEUE.*\s`+queued.Queue+`\s`, q.Kubectl(t, "get", "sparkapplications", "-o", "wide"))

	q.finish("pi")
	q.WaitUntilEmpty()
	var writes []string
	for _, r := range plane.Requests(t, q.Operator.Identity).Writes() {
		if r.Resource == "workloads" && r.Code < 300 {
			writes = append(writes, r.Verb+" "+r.Subresource)
		}
	}
	assert.Equal(t, []string{"create ", "patch status", "patch ", "delete "}, writes)
	// An executor costs one more, at its gate. It is deleted only because it outlives its driver here, unlike Spark's. Whether a
	// write loses a race with Kueue's is chance.
	all := plane.Requests(t, q.Operator.Identity).Writes().Where(func(r cluster.Request) bool {
		return r.Code < 300 && (r.Resource != "pods" || r.Verb == "create" || r.Name == "pi-0-driver")
	})
	assert.LessOrEqual(t, len(all), 19, "%s", all)
	t.Logf("%d writes, among:\n%s", len(all), plane.Requests(t, q.Operator.Identity).In(q.Name))
}

func TestASettledResourceLeavesItsWorkloadAlone(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind cluster.Kind) {
		q := withRoom(t, 2)
		running := q.run(kind, "running")
		q.Submit(kind, "waiting")
		q.waitsBecause(kind, "waiting", "insufficient unused quota")
		toKueue := func() cluster.Requests {
			return plane.Requests(t, q.Operator.Identity).Writes().Where(func(r cluster.Request) bool { return r.Resource == "workloads" })
		}
		q.Operator.Kill()
		before := len(toKueue())
		q.Operator.Start(t)
		q.KeepsCPUs(2)
		assert.Empty(t, toKueue()[before:])
		assert.Equal(t, running.UID, q.Workload(kind, "running", admitted).UID)
	})
}

func TestRoomForDriversOnlyRunsSomeApplicationsWhole(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 4)
	q.run(app, "a")
	q.run(app, "b")
	for _, name := range []string{"c", "d"} {
		q.Submit(app, name)
		assert.Equal(t, "Submitted", q.waitsBecause(app, name, "insufficient unused quota").Current.Name)
	}
	q.WaitForEvent(t, "c", "KueueAdmissionPending")
	assert.Len(t, q.Pods(t, "spark-role=driver"), 2)
	assert.Len(t, q.Pods(t, "spark-role=executor"), 2)
	for _, name := range []string{"a", "b", "c", "d"} {
		q.finish(name)
	}
	q.WaitUntilEmpty()
}

func TestAMissingQueueIsNamedAndAwaited(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind cluster.Kind) {
		q := newTenant(t, queued.Options{})
		q.Submit(kind, "early")
		q.waitsBecause(kind, "early", "LocalQueue spark doesn't exist")
		q.addRoom(2)
		q.Workload(kind, "early", admitted, podsReady)
	})
}

func TestExecutorsThatAreNotPodsNeedNoQuota(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 2)
	q.SetPolicy(cluster.Always(cluster.Ready))
	for name, conf := range map[string]string{
		"local":      `spark.kubernetes.driver.master: "local[*]"`,
		"standalone": `spark.master: "spark://cluster-master-svc:7077"`,
	} {
		assert.Equal(t, map[string]int32{"driver": 1}, counts(q.run(app, name, queued.Conf(conf))), name)
	}
}

func TestPriorityComesFromTheLabelThenFromThePods(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 1)
	podClass := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: q.Name}, Value: 7}
	require.NoError(t, plane.Client.Create(t.Context(), podClass))
	priority := func(value int32) func(*kueue.Workload) bool {
		return func(w *kueue.Workload) bool { return *w.Spec.Priority == value }
	}

	q.Submit(app, "pi")
	first := q.Workload(app, "pi", pending, priority(0))
	q.Change(app, "pi", "spec: {executorSpec: {podTemplateSpec: {spec: {priorityClassName: "+q.Name+"}}}}")
	assert.Equal(t, kueue.NewPodPriorityClassRef(q.Name), q.Workload(app, "pi", priority(7)).Spec.PriorityClassRef)
	class := q.AddPriority(100)
	q.Change(app, "pi", queued.Label("priority-class", class))
	assert.Equal(t, kueue.NewWorkloadPriorityClassRef(class), q.Workload(app, "pi", priority(100)).Spec.PriorityClassRef)

	q.Edit(&kueue.WorkloadPriorityClass{ObjectMeta: metav1.ObjectMeta{Name: class}}, `{"value": 200}`)
	q.Workload(app, "pi", priority(200))
	q.Change(app, "pi", queued.Label("priority-class", "null"))
	last := q.Workload(app, "pi", priority(7))
	assert.Equal(t, first.UID, last.UID, "it keeps its age in the queue")
	assert.NotContains(t, last.Labels, "kueue.x-k8s.io/priority-class")
}

// It is not parallel, because the default class applies to every namespace.
func TestPriorityFallsBackToTheGlobalDefault(t *testing.T) {
	q := withRoom(t, 1)
	fallback := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-default"}, Value: 3, GlobalDefault: true}
	named := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-named"}, Value: 1}
	for _, class := range []*schedulingv1.PriorityClass{fallback, named} {
		require.NoError(t, plane.Client.Create(t.Context(), class))
		t.Cleanup(func() { assert.NoError(t, plane.Client.Delete(context.Background(), class)) })
	}

	q.Submit(app, "plain")
	q.Submit(app, "named", "spec: {driverSpec: {podTemplateSpec: {spec: {priorityClassName: "+named.Name+"}}}}")
	for name, class := range map[string]*schedulingv1.PriorityClass{"plain": fallback, "named": named} {
		spec := q.Workload(app, name, pending).Spec
		assert.Equal(t, kueue.NewPodPriorityClassRef(class.Name), spec.PriorityClassRef, name)
		assert.Equal(t, class.Value, *spec.Priority, name)
	}
}

func TestAMissingPriorityClassIsNamedAndAwaited(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 2)
	q.Submit(app, "pi", queued.Label("priority-class", q.Name+"-5"))
	assert.Contains(t, q.WaitForEvent(t, "pi", "KueueAdmissionRequestFailed").Message, q.Name+"-5")
	q.waitsBecause(app, "pi", q.Name+"-5")
	q.AddPriority(5)
	assert.EqualValues(t, 5, *q.Workload(app, "pi", podsReady).Spec.Priority)
}

func TestEditsWhileWaitingReachTheQueue(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 2)
	q.Submit(app, "pi", queued.Label("queue-name", "other"), queued.Conf(`spark.executor.instances: "5"`))
	q.waitsBecause(app, "pi", "LocalQueue other doesn't exist")
	first := q.Workload(app, "pi")
	q.Change(app, "pi", queued.Label("queue-name", queued.Queue))
	q.waitsBecause(app, "pi", "insufficient quota")
	q.Change(app, "pi", queued.Conf(`spark.executor.instances: "1"`))
	assert.Equal(t, first.UID, q.Workload(app, "pi", admitted, podsReady).UID)
	q.WaitForCPUs(2)
}

func TestRemovingTheQueueLabelWhileWaitingStartsUnqueued(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind cluster.Kind) {
		q := withRoom(t, 1)
		q.Submit(kind, "big")
		q.Workload(kind, "big", pending)
		q.Change(kind, "big", queued.Label("queue-name", "null"))
		q.WaitForPods(t, "", 2)
		q.WaitUntilEmpty()
	})
}

func TestAnAdmissionForAnOlderSpecStartsNothing(t *testing.T) {
	t.Parallel()
	q := newTenant(t, queued.Options{})
	q.Submit(app, "pi")
	q.Workload(app, "pi", pending)
	q.Operator.Kill()
	q.addRoom(2)
	small := q.Workload(app, "pi", admitted)
	q.Change(app, "pi", queued.Conf(`spark.executor.cores: "4"`))
	q.Operator.Start(t)

	q.Workload(app, "pi", otherThan(small), pending)
	q.WaitForCPUs(0)
	q.staysWithoutPods()
}

func TestSuspendWinsOverQueueing(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind cluster.Kind) {
		q := newTenant(t, queued.Options{})
		q.Submit(kind, "job", suspend)
		q.WaitForEvent(t, "job", "SuspendHeld")
		assert.True(t, apierrors.IsNotFound(q.Get(queued.WorkloadName(kind, "job"), &kueue.Workload{})))

		q.Change(kind, "job", resume)
		waiting := q.Workload(kind, "job", pending)
		q.Change(kind, "job", suspend)
		q.WaitUntilGone(t, waiting.Name, waiting)

		q.addRoom(2)
		q.Change(kind, "job", resume)
		q.Workload(kind, "job", podsReady)
		q.Change(kind, "job", suspend)
		q.WaitUntilEmpty()
		assert.Empty(t, q.Pods(t, ""))
		assert.Equal(t, "SpecSuspend", q.field(kind, "job", "status.currentState.suspendReason"))
	})
}

func TestAClusterLabelledWithAnApplicationsNameKeepsItsOwnWorkload(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 4)
	q.run(app, "same")
	ofCluster := q.run(sparkCluster, "same", "metadata: {labels: {spark.operator/spark-app-name: same}}")
	assert.Equal(t, map[string]int32{"master": 1, "worker": 1}, counts(ofCluster))

	q.finish("same")
	q.KeepsCPUs(2)
	q.Edit(ofCluster, `{"spec": {"active": false}}`)
	q.WaitForCurrentState(t, sparkCluster, "same", "Suspended")
}

// addDefaultQueue returns once Kueue puts a pod that names no queue into this one.
func (q tenant) addDefaultQueue() {
	q.t.Helper()
	q.Apply(q.t, "{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: default}, spec: {clusterQueue: "+q.Name+"}}")
	cluster.Eventually(q.t, "Kueue to claim a plain pod", func() error {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: q.Name, Name: "plain"},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "any"}}},
		}
		err := plane.Client.Create(q.t.Context(), pod, client.DryRunAll)
		if err == nil && len(pod.Spec.SchedulingGates) == 0 {
			err = errors.New("it is not gated")
		}
		return err
	})
}

func (q tenant) assertPodsAreQueuedOnce(count int) {
	q.t.Helper()
	for _, pod := range q.WaitForPods(q.t, "", count) {
		assert.NotContains(q.t, pod.Labels, "kueue.x-k8s.io/managed")
	}
	workloads, err := q.Workloads()
	require.NoError(q.t, err)
	isExtension := func(workload kueue.Workload) bool { return workload.Annotations["spark.operator/extension"] != "" }
	assert.Len(q.t, slices.DeleteFunc(workloads, isExtension), 1)
}

func TestPodsAreNotQueuedASecondTimeByTheDefaultQueue(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind cluster.Kind) {
		q := withRoom(t, 3)
		q.addDefaultQueue()
		q.run(kind, "job")
		q.assertPodsAreQueuedOnce(2)
	})
}

func TestAnotherOwnersWorkloadIsLeftAlone(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 2)
	// With our label and no owner, it would be an orphan of ours.
	owner := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: q.Name, Name: "owner"}}
	require.NoError(t, plane.Client.Create(t.Context(), owner))
	q.Apply(t, `{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload,
  metadata: {name: sparkapplication-pi, labels: {spark.operator/spark-app-name: pi},
    ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: `+string(owner.UID)+`}]},
  spec: {queueName: spark, podSets: [{name: driver, count: 1, template: {spec: {containers: [{name: main}]}}}]}}`)
	foreign := q.Workload(app, "pi", admitted)
	q.Submit(app, "pi")
	q.waitsBecause(app, "pi", "sparkapplication-pi")
	q.staysWithoutPods()

	require.NoError(t, plane.Client.Delete(t.Context(), foreign), "it must still exist")
	q.Workload(app, "pi", otherThan(foreign), podsReady)
}

func TestAWorkloadOfTheJavaOperatorIsAdopted(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 2)
	q.Operator.Kill()
	q.Submit(app, "pi")
	// It has no finalizer, and none of this operator's annotations.
	set := "count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: 1, memory: 896Mi}}}]}}"
	q.Apply(t, fmt.Sprintf(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: sparkapplication-pi,
  ownerReferences: [{apiVersion: spark.apache.org/v1, kind: SparkApplication, name: pi, uid: %q, controller: true}]},
  spec: {queueName: spark, podSets: [{name: driver, %[2]s}, {name: executor, %[2]s}]}}`, q.field(app, "pi", "metadata.uid"), set))
	java := q.Workload(app, "pi", admitted)
	q.Operator.Start(t)

	assert.Equal(t, java.UID, q.Workload(app, "pi", podsReady).UID)
	q.finish("pi")
	q.WaitUntilEmpty()
}

func TestTurningKueueOnLeavesARunningClusterAloneUntilItsNextStart(t *testing.T) {
	t.Parallel()
	q := newTenant(t, queued.Options{Settings: map[string]string{"kueue.enabled": "false"}})
	q.addRoom(2)
	q.Submit(sparkCluster, "job", "spec: {masterSpec: null, workerSpec: null}")
	q.WaitForCondition(t, sparkCluster, "job", "Ready", metav1.ConditionTrue)

	q.Operator.Kill()
	// The budget is applied after the StatefulSets, so its return shows that they were looked at.
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: q.Name, Name: "job-worker-pdb"}}
	require.NoError(t, plane.Client.Delete(t.Context(), budget))
	plane.StartOperator(t, cluster.OperatorOptions{
		Identity: q.Operator.Identity, Namespaces: []string{q.Name}, Settings: map[string]string{"kueue.enabled": "true"},
	})
	q.WaitFor(t, budget.Name, budget, nil)
	for _, name := range []string{"job-master", "job-worker"} {
		var set appsv1.StatefulSet
		require.NoError(t, q.Get(name, &set))
		require.EqualValues(t, 1, set.Generation, name)
	}
	q.WaitUntilEmpty()

	q.Change(sparkCluster, "job", suspend)
	q.WaitForPods(t, "", 0)
	q.Change(sparkCluster, "job", resume)
	q.Workload(sparkCluster, "job", podsReady)
	for _, pod := range q.WaitForPods(t, "", 2) {
		assert.EqualValues(t, 1, pod.Spec.Containers[0].Resources.Requests.Cpu().Value(), pod.Name)
	}
}
