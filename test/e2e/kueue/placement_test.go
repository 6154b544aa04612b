//go:build cluster

package kueue_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

func onPool(pool string) kueue.ResourceFlavorSpec {
	return kueue.ResourceFlavorSpec{
		NodeLabels:  map[string]string{"pool": pool},
		Tolerations: []corev1.Toleration{{Key: pool, Operator: corev1.TolerationOpExists}},
	}
}

func TestEachRoleLandsOnItsOwnFlavor(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind cluster.Kind) {
		q := newTenant(t, queued.Options{})
		q.AddQueue(q.Flavor("steady", 1, onPool("steady")), q.Flavor("spot", 1, onPool("spot")))
		q.run(kind, "job")
		pools := map[string]string{"driver": "steady", "master": "steady", "executor": "spot", "worker": "spot"}
		for _, pod := range q.WaitForPods(t, "", 2) {
			want := onPool(pools[pod.Labels["spark-role"]])
			assert.Equal(t, want.NodeLabels, pod.Spec.NodeSelector, pod.Name)
			assert.Subset(t, pod.Spec.Tolerations, want.Tolerations, pod.Name)
		}
	})
}

func TestReadmissionKeepsTheUsersSelectorAndDropsTheOldFlavors(t *testing.T) {
	t.Parallel()
	q := newTenant(t, queued.Options{})
	old := onPool("old")
	old.NodeLabels["legacy"] = "true"
	q.AddQueue(q.Flavor("old", 2, old), q.Flavor("new", 2, onPool("new")))
	workload := q.run(app, "pi", queued.Conf("spark.kubernetes.node.selector.disk: ssd"))
	assert.Equal(t, map[string]string{"disk": "ssd", "pool": "old", "legacy": "true"}, q.driver("pi").Spec.NodeSelector)

	q.Edit(workload, `{"spec": {"active": false}}`)
	q.Workload(app, "pi", pending)
	q.run(sparkCluster, "squatter")
	q.Edit(workload, `{"spec": {"active": true}}`)
	q.Workload(app, "pi", podsReady)
	for _, pod := range q.WaitForPods(t, "spark.operator/spark-app-name=pi", 2) {
		assert.Equal(t, map[string]string{"disk": "ssd", "pool": "new"}, pod.Spec.NodeSelector)
		assert.NotContains(t, pod.Spec.Tolerations, old.Tolerations[0])
	}
}

func TestAnUnreadableFlavorHoldsTheStart(t *testing.T) {
	t.Parallel()
	q := newTenant(t, queued.Options{Withheld: []string{"* kueue.x-k8s.io/resourceflavors"}})
	q.AddQueue(q.Flavor("spot", 2, onPool("spot")))
	q.Submit(app, "pi")
	assert.Contains(t, q.WaitForEvent(t, "pi", "KueueResourceFlavorReadFailed").Message, q.Name+"-spot")
	q.staysWithoutPods()
	q.GrantAll()
	assert.Equal(t, "spot", q.driver("pi").Spec.NodeSelector["pool"])
}

// requireCheck makes the tenant's queue ask an admission check, whose controller the test plays.
func (q tenant) requireCheck() {
	q.t.Helper()
	check := &kueue.AdmissionCheck{ObjectMeta: metav1.ObjectMeta{Name: q.Name}, Spec: kueue.AdmissionCheckSpec{ControllerName: "test"}}
	require.NoError(q.t, plane.Client.Create(q.t.Context(), check))
	active := check.DeepCopy()
	meta.SetStatusCondition(&active.Status.Conditions, metav1.Condition{Type: kueue.AdmissionCheckActive, Status: metav1.ConditionTrue, Reason: "Active"})
	require.NoError(q.t, plane.Client.Status().Patch(q.t.Context(), active, client.MergeFrom(check)))
	q.Edit(q.ClusterQueue(), `{"spec": {"admissionChecksStrategy": {"admissionChecks": [{"name": "`+q.Name+`"}]}}}`)
	cluster.Eventually(q.t, "Kueue to see the check", func() error {
		var queue kueue.ClusterQueue
		err := plane.Client.Get(q.t.Context(), client.ObjectKey{Name: q.Name}, &queue)
		c := meta.FindStatusCondition(queue.Status.Conditions, kueue.ClusterQueueActive)
		if err == nil && (c == nil || c.Status != metav1.ConditionTrue || c.ObservedGeneration != queue.Generation) {
			err = fmt.Errorf("its condition is %v", c)
		}
		return err
	})
}

// answerCheck waits until the application's Workload holds quota and is not evicted, then answers.
func (q tenant) answerCheck(name string, state kueue.CheckState, updates ...kueue.PodSetUpdate) {
	q.t.Helper()
	cluster.Eventually(q.t, "the check's answer to be taken", func() error {
		workload := q.Workload(app, name, queued.Is(kueue.WorkloadQuotaReserved), func(w *kueue.Workload) bool {
			return len(w.Status.AdmissionChecks) == 1 && !evicted(w)
		})
		check := &workload.Status.AdmissionChecks[0]
		check.State, check.Message, check.PodSetUpdates = state, "the test says "+string(state), updates
		return plane.Client.Status().Update(q.t.Context(), workload)
	})
}

func TestAnAdmissionCheckHoldsTheStartAndUpdatesThePods(t *testing.T) {
	t.Parallel()
	q := withRoom(t, 2)
	q.requireCheck()
	q.Submit(app, "pi")
	q.answerCheck("pi", kueue.CheckStatePending)
	q.waitsBecause(app, "pi", "the test says Pending")
	q.staysWithoutPods()

	update := kueue.PodSetUpdate{
		Name: "executor", Labels: map[string]string{"booked": "yes"}, Annotations: map[string]string{"booking": "a b=c"},
		NodeSelector: map[string]string{"pool": "booked"}, Tolerations: onPool("booked").Tolerations,
	}
	q.answerCheck("pi", kueue.CheckStateReady, update)
	executor := q.WaitForPods(t, "spark-role=executor", 1)[0]
	assert.Equal(t, "yes", executor.Labels["booked"])
	assert.Equal(t, "a b=c", executor.Annotations["booking"])
	assert.Equal(t, update.NodeSelector, executor.Spec.NodeSelector)
	assert.Subset(t, executor.Spec.Tolerations, update.Tolerations)
	assert.Empty(t, q.driver("pi").Spec.NodeSelector)
}

func TestContradictorySelectorsFailTheStartAndFreeTheQuota(t *testing.T) {
	t.Parallel()
	for name, conf := range map[string]string{"with the flavor": "", "with the spec": "spark.kubernetes.node.selector.zone: a"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			q := newTenant(t, queued.Options{})
			q.AddQueue(q.Flavor("spot", 2, onPool("spot")))
			q.requireCheck()
			q.Submit(app, "pi", queued.Conf(conf))
			key := map[bool]string{true: "pool", false: "zone"}[conf == ""]
			q.answerCheck("pi", kueue.CheckStateReady, kueue.PodSetUpdate{Name: "driver", NodeSelector: map[string]string{key: "booked"}})
			q.WaitForState(t, app, "pi", "SchedulingFailure")
			assert.Contains(t, q.WaitForEvent(t, "pi", "SchedulingFailure").Message, key)
			q.WaitUntilEmpty()
			assert.Empty(t, q.Pods(t, ""))
		})
	}
}

// addRacks gives the tenant a queue over nodes named after their racks, with that many CPUs each.
func (q tenant) addRacks(cpus map[string]int64) {
	q.t.Helper()
	for rack, count := range cpus {
		name := q.Name + "-" + rack
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"pool": q.Name, "rack": rack, corev1.LabelHostname: name}}}
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		node.Status.Allocatable = q.Flavor("", count, kueue.ResourceFlavorSpec{}).Quota
		node.Status.Allocatable[corev1.ResourcePods] = resource.MustParse("100")
		require.NoError(q.t, plane.Client.Create(q.t.Context(), node))
		q.Edit(node, `{"spec": {"taints": null}}`)
	}
	q.Apply(q.t, `{apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: `+q.Name+`},
  spec: {levels: [{nodeLabel: rack}, {nodeLabel: kubernetes.io/hostname}]}}`)
	q.AddQueue(q.Flavor("racks", 100, kueue.ResourceFlavorSpec{
		NodeLabels: map[string]string{"pool": q.Name}, TopologyName: new(kueue.TopologyReference(q.Name)),
	}))
}

func TestExecutorsThatAskForOneRackGetIt(t *testing.T) {
	t.Parallel()
	q := newTenant(t, queued.Options{})
	q.addRacks(map[string]int64{"small": 2, "large": 4})
	workload := q.run(app, "pi", queued.Conf(`spark.executor.instances: "3"`),
		"spec: {executorSpec: {podTemplateSpec: {metadata: {annotations: {kueue.x-k8s.io/podset-required-topology: rack}}, spec: {}}}}")

	assert.Equal(t, &kueue.PodSetTopologyRequest{Required: new("rack")}, workload.Spec.PodSets[1].TopologyRequest)
	for _, executor := range q.WaitForPods(t, "spark-role=executor", 3) {
		assert.Equal(t, q.Name+"-large", executor.Spec.NodeSelector[corev1.LabelHostname])
	}
	assert.Contains(t, q.driver("pi").Spec.NodeSelector, corev1.LabelHostname, "it is placed although it did not ask")
}

func TestAClusterIsPlacedByTopologyAndEvictedWhenItsNodeFails(t *testing.T) {
	t.Parallel()
	q := newTenant(t, queued.Options{})
	q.addRacks(map[string]int64{"only": 2})
	workload := q.run(sparkCluster, "job")
	for _, pod := range q.WaitForPods(t, "", 2) {
		assert.Equal(t, q.Name+"-only", pod.Spec.NodeSelector[corev1.LabelHostname])
	}

	require.NoError(t, plane.Client.Delete(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-only"}}))
	yielded := q.Workload(sparkCluster, "job", pending, queued.Is(kueue.WorkloadRequeued))
	assert.Equal(t, workload.UID, yielded.UID)
	assert.Equal(t, "NodeFailures", condition(yielded, kueue.WorkloadRequeued).Reason)
	assert.Empty(t, q.Pods(t, ""))
}
