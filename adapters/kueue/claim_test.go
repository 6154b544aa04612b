package kueue

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	kueuev1 "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// running is a Workload that was admitted a minute before noon, with ready pods.
func running() *kueuev1.Workload {
	w := &kueuev1.Workload{ObjectMeta: metav1.ObjectMeta{Name: "sparkapplication-pi", Finalizers: []string{kueuev1.ResourceInUseFinalizerName}}}
	w.Spec.QueueName, w.Spec.PodSets = "spark", []kueuev1.PodSet{{Name: "executor", Count: 5}}
	w.Status.Admission = &kueuev1.Admission{ClusterQueue: "shared", PodSetAssignments: []kueuev1.PodSetAssignment{{
		Name: "executor", Count: new(int32(3)), Flavors: map[corev1.ResourceName]kueuev1.ResourceFlavorReference{"cpu": "a", "memory": "b"},
	}}}
	for _, condition := range []string{kueuev1.WorkloadQuotaReserved, kueuev1.WorkloadAdmitted, kueuev1.WorkloadPodsReady} {
		setCondition(w, condition, true, condition, "", noon.Add(-time.Minute))
	}
	return w
}

func evictedFor(reason string) *kueuev1.Workload {
	w := running()
	setCondition(w, kueuev1.WorkloadEvicted, true, reason, "evicted for "+reason, noon)
	return w
}

func TestAnAdmissionIsNotUsableOnceTheWorkloadMustStop(t *testing.T) {
	require.True(t, claimOf(running()).Usable())
	assert.Equal(t, map[string]int32{"executor": 3}, claimOf(running()).Granted)
	for name, change := range map[string]func(*kueuev1.Workload){
		"evicted":     func(w *kueuev1.Workload) { *w = *evictedFor("Preempted") },
		"deactivated": func(w *kueuev1.Workload) { w.Spec.Active = new(false) },
		"deleted":     func(w *kueuev1.Workload) { w.DeletionTimestamp = &metav1.Time{Time: noon} },
		"finished":    func(w *kueuev1.Workload) { setCondition(w, kueuev1.WorkloadFinished, true, "Failed", "", noon) },
	} {
		w := running()
		change(w)
		assert.True(t, claimOf(w).Admitted, name)
		assert.False(t, claimOf(w).Usable(), name)
	}
}

func TestYieldingRequeuesAsKueueExpectsForEachEviction(t *testing.T) {
	for eviction, want := range map[string]string{
		"Preempted":                              "True/Preempted",
		"NodeFailures":                           "True/NodeFailures",
		"PodsReadyTimeout":                       "False/PodsReadyTimeout",
		"AdmissionCheck":                         "False/AdmissionCheck",
		"ClusterQueueStopped":                    "False/ClusterQueueStopped",
		"LocalQueueStopped":                      "False/LocalQueueStopped",
		"Deactivated":                            "False/Deactivated",
		"DeactivatedDueToRequeuingLimitExceeded": "False/Deactivated",
		"DeactivatedDueToAdmissionCheck":         "False/Deactivated",
	} {
		w := evictedFor(eviction)
		w.Status.AccumulatedPastExecutionTimeSeconds = new(int32(10))
		w.Status.RequeueState = &kueuev1.RequeueState{Count: new(int32(2)), RequeueAt: &metav1.Time{Time: noon.Add(time.Hour)}}
		clearReservation(w, noon)

		requeued := meta.FindStatusCondition(w.Status.Conditions, kueuev1.WorkloadRequeued)
		assert.Equal(t, want, string(requeued.Status)+"/"+requeued.Reason)
		assert.EqualValues(t, 70, *w.Status.AccumulatedPastExecutionTimeSeconds)
		assert.Equal(t, quota.Claim{
			Exists: true, Name: w.Name, Demand: demandOf(w), Eviction: eviction, Parked: strings.HasPrefix(want, "False"),
			RequeueAt: noon.Add(time.Hour), Message: "evicted for " + eviction,
		}, claimOf(w))

		again := w.DeepCopy()
		clearReservation(again, noon.Add(time.Hour))
		assert.Equal(t, w, again, "a repeat changes nothing")
	}
}

// outOfTime is an evicted Workload that Kueue has also marked for exceeding its time limit.
func outOfTime(eviction string) *kueuev1.Workload {
	w := evictedFor(eviction)
	setCondition(w, kueuev1.WorkloadDeactivationTarget, true, kueuev1.WorkloadMaximumExecutionTimeExceeded, "", noon)
	return w
}

func TestYieldingLeavesNothingThatWouldUndoAReactivation(t *testing.T) {
	for _, eviction := range []string{deactivatedByTimeLimit, "Deactivated", "Preempted", "ClusterQueueStopped"} {
		w := outOfTime(eviction)
		w.Spec.Active = new(false)
		require.False(t, awaitsDeactivation(w), eviction)
		clearReservation(w, noon)
		assert.Nil(t, trueCondition(w, kueuev1.WorkloadDeactivationTarget), eviction)
		assert.Nil(t, w.Status.AccumulatedPastExecutionTimeSeconds, eviction)
		assert.Equal(t, kueuev1.WorkloadDeactivated, meta.FindStatusCondition(w.Status.Conditions, kueuev1.WorkloadRequeued).Reason, eviction)
	}
}

func TestYieldingWaitsOnlyForADeactivationThatIsStillToCome(t *testing.T) {
	assert.True(t, awaitsDeactivation(outOfTime("Preempted")))
	assert.False(t, awaitsDeactivation(evictedFor("Preempted")))
	assert.False(t, awaitsDeactivation(outOfTime(deactivatedByTimeLimit)), "it was reactivated already")
}

func TestYieldingLeavesAWorkloadThatIsNotEvicted(t *testing.T) {
	w := running()
	clearReservation(w, noon)
	assert.Equal(t, running(), w)
}

func TestFlavorsAreMergedWithoutRepeats(t *testing.T) {
	spot := []corev1.Toleration{{Key: "spot", Operator: corev1.TolerationOpExists}}
	w := running()
	w.Status.Admission.ClusterQueue = kueuev1.ClusterQueueReference(strings.Repeat("q", 64))
	placement, err := placementOf(w, flavors{
		"a": {NodeLabels: map[string]string{"pool": "spot"}, Tolerations: spot},
		"b": {NodeLabels: map[string]string{"pool": "spot", "memory": "large"}, Tolerations: spot},
	})
	require.NoError(t, err)
	assert.Equal(t, quota.Placement{{
		Name: "executor", Count: 3,
		NodeSelector: map[string]string{"pool": "spot", "memory": "large"},
		Tolerations:  []quota.Toleration{{Key: "spot", Operator: "Exists"}},
		Labels:       map[string]string{labelPodSet: "executor", labelLocalQueue: "spark"},
		Annotations:  map[string]string{kueuev1.WorkloadAnnotation: w.Name},
	}}, placement)
}

func TestFlavorsThatDisagreeAreRejected(t *testing.T) {
	_, err := placementOf(running(), flavors{"a": {NodeLabels: map[string]string{"pool": "x"}}, "b": {NodeLabels: map[string]string{"pool": "y"}}})
	require.ErrorIs(t, err, plan.ErrRejected)
	assert.ErrorContains(t, err, `ResourceFlavor b sets the node selector pool to "y", but it is "x" already`)
}

func TestALongNameGivesAValidWorkloadNameOfItsOwn(t *testing.T) {
	assert.Equal(t, "sparkcluster-pi", workloadName(apache.Clusters, "pi"))
	long := strings.Repeat("a.", 126)
	first, second := workloadName(apache.Applications, long+"x"), workloadName(apache.Applications, long+"y")
	assert.NotEqual(t, first, second)
	assert.Empty(t, validation.IsDNS1123Subdomain(first))
	assert.Empty(t, validation.IsDNS1123Subdomain(workloadName(apache.Applications, "b"+long)))
}

func TestAWorkerThatIsOfferedAnEvictedWorkloadAgainHasLostItsCopy(t *testing.T) {
	reservation := metav1.Condition{Type: kueuev1.WorkloadQuotaReserved, Status: metav1.ConditionTrue, LastTransitionTime: metav1.Unix(100, 0)}
	workload := &kueuev1.Workload{Status: kueuev1.WorkloadStatus{
		Conditions: []metav1.Condition{reservation}, AdmissionChecks: []kueuev1.AdmissionCheckState{{State: kueuev1.CheckStatePending}},
	}}
	workload.Annotations = map[string]string{annotationWorker: "a" + sinceReservation(workload)}

	workload.Status.NominatedClusterNames = []string{"b"}
	assert.False(t, claimOf(workload).Dispatch.CopyGone(), "a is out of reach")
	workload.Status.NominatedClusterNames = []string{"a", "b"}
	assert.True(t, claimOf(workload).Dispatch.CopyGone())
	workload.Status.Conditions[0].LastTransitionTime = metav1.Unix(200, 0)
	assert.False(t, claimOf(workload).Dispatch.CopyGone(), "the note is of an earlier reservation")
}

func TestALostWorkerMayStillHaveItsCopy(t *testing.T) {
	for message, gone := range map[string]bool{"Reserving remote lost": false, "Reserving remote no longer exists or is not admitted": true} {
		w := evictedFor(quota.Recalled)
		w.Status.AdmissionChecks = []kueuev1.AdmissionCheckState{{State: kueuev1.CheckStateRetry, Message: message + `, Previously: "Ready"`}}
		assert.Equal(t, gone, claimOf(w).Dispatch.CopyGone(), message)
	}
}

func TestADispatchIsDatedByItsReservationAndItsStop(t *testing.T) {
	w := evictedFor(kueuev1.WorkloadEvictedByPreemption)
	w.Status.AdmissionChecks = []kueuev1.AdmissionCheckState{{Name: "multikueue"}}
	assert.Equal(t, quota.Dispatch{Checked: true, ReservedAt: noon.Add(-time.Minute), StoppedAt: noon}, claimOf(w).Dispatch)
	w.Annotations = map[string]string{annotationCopyGone: "2026-01-01T12:05:00Z since 2026-01-01T11:59:00Z"}
	assert.Equal(t, noon.Add(5*time.Minute), claimOf(w).Dispatch.GoneAt)
	w.Annotations[annotationCopyGone] = "2026-01-01T11:30:00Z since 2026-01-01T11:00:00Z"
	assert.Zero(t, claimOf(w).Dispatch.GoneAt, "that was under an earlier reservation")
	w.DeletionTimestamp = &metav1.Time{Time: noon.Add(time.Hour)}
	assert.Equal(t, noon.Add(time.Hour), claimOf(w).Dispatch.StoppedAt)
}
