package kueue

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kueuev1 "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

const deactivatedByTimeLimit = kueuev1.WorkloadDeactivated + "DueTo" + kueuev1.WorkloadMaximumExecutionTimeExceeded

// awaitsDeactivation reports whether Kueue has marked an evicted Workload for a deactivation that
// it has yet to carry out. It never removes that mark from an evicted Workload, so a yield that
// came first would leave it there to undo every reactivation.
func awaitsDeactivation(workload *kueuev1.Workload) bool {
	return claimOf(workload).OwesYield() && trueCondition(workload, kueuev1.WorkloadDeactivationTarget) != nil && !wasDeactivated(workload)
}

// wasDeactivated also covers a Workload that keeps the reason of an earlier eviction, and one
// that is active again already.
func wasDeactivated(workload *kueuev1.Workload) bool {
	claim := claimOf(workload)
	return claim.Deactivated || strings.HasPrefix(claim.Eviction, kueuev1.WorkloadDeactivated)
}

// clearReservation edits the status of an evicted Workload whose pods are gone, so that Kueue
// counts its quota as free and keeps its backoff and its age. Any other Workload is left as it is.
func clearReservation(workload *kueuev1.Workload, now time.Time) {
	evicted := trueCondition(workload, kueuev1.WorkloadEvicted)
	if evicted == nil || !reserved(workload) {
		return
	}
	status, reason, message := &workload.Status, evicted.Reason, evicted.Message

	target := trueCondition(workload, kueuev1.WorkloadDeactivationTarget)
	if reason == deactivatedByTimeLimit || target != nil && target.Reason == kueuev1.WorkloadMaximumExecutionTimeExceeded {
		// With the used-up time on record, a reactivated Workload would be deactivated at once.
		status.AccumulatedPastExecutionTimeSeconds = nil
	} else if admitted := trueCondition(workload, kueuev1.WorkloadAdmitted); admitted != nil {
		ran := int32(max(0, now.Sub(admitted.LastTransitionTime.Time).Seconds()))
		status.AccumulatedPastExecutionTimeSeconds = ptr.To(ptr.Deref(status.AccumulatedPastExecutionTimeSeconds, 0) + ran)
	}

	if wasDeactivated(workload) {
		// Kueue requeues a reactivated Workload only for the plain reason, and deactivates it
		// again if the target condition is still there.
		reason = kueuev1.WorkloadDeactivated
		meta.RemoveStatusCondition(&status.Conditions, kueuev1.WorkloadDeactivationTarget)
	}
	// After any other eviction it is Kueue that decides when the Workload may queue again.
	requeued := reason == kueuev1.WorkloadEvictedByPreemption || reason == kueuev1.WorkloadEvictedDueToNodeFailures

	status.Admission = nil
	setCondition(workload, kueuev1.WorkloadRequeued, requeued, reason, message, now)
	setCondition(workload, kueuev1.WorkloadQuotaReserved, false, "Pending", message, now)
	setCondition(workload, kueuev1.WorkloadAdmitted, false, "NoReservation", "The quota was given back", now)
	// Kueue never resets this, and a stale True would switch its timeout off for the next run.
	setCondition(workload, kueuev1.WorkloadPodsReady, false, kueuev1.WorkloadWaitForStart, "The pods were stopped", now)
}

func reserved(workload *kueuev1.Workload) bool {
	return trueCondition(workload, kueuev1.WorkloadQuotaReserved) != nil
}

// trueCondition returns the condition if its status is True.
func trueCondition(workload *kueuev1.Workload, name string) *metav1.Condition {
	if found := meta.FindStatusCondition(workload.Status.Conditions, name); found != nil && found.Status == metav1.ConditionTrue {
		return found
	}
	return nil
}

func setCondition(workload *kueuev1.Workload, name string, value bool, reason, message string, now time.Time) {
	status := metav1.ConditionFalse
	if value {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&workload.Status.Conditions, metav1.Condition{
		Type: name, Status: status, Reason: reason, Message: message,
		ObservedGeneration: workload.Generation, LastTransitionTime: metav1.NewTime(now),
	})
}
