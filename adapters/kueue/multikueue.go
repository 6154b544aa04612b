package kueue

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	kueuev1 "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

var (
	_ ports.Dispatcher = (*Quota)(nil)
	_ ports.Discarder  = (*Quota)(nil)
)

// annotationWorker outlasts an eviction, which clears the worker's name from the status.
const annotationWorker = "spark.operator/dispatched-to"

// annotationCopyGone says when Kueue was seen to be done with that worker's copy.
const annotationCopyGone = "spark.operator/copy-gone-at"

// workerLost begins the message of a check whose worker is out of reach. Nothing else tells that from a copy that is gone.
const workerLost = "Reserving remote lost"

// prebuilt reports whether MultiKueue has made a Workload for a resource that it may yet create. It is no orphan.
func prebuilt(workload *kueuev1.Workload) bool {
	return len(workload.OwnerReferences) == 0 && workload.Labels[kueuev1.MultiKueueOriginLabel] != "" && !guarded(workload)
}

func dispatchOf(workload *kueuev1.Workload) quota.Dispatch {
	if len(workload.Status.AdmissionChecks) == 0 {
		return quota.Dispatch{}
	}
	dispatch := quota.Dispatch{
		Checked: true, Worker: ptr.Deref(workload.Status.ClusterName, ""), Offered: workload.Status.NominatedClusterNames, ReservedAt: reservedAt(workload),
		Retry: slices.ContainsFunc(workload.Status.AdmissionChecks, func(check kueuev1.AdmissionCheckState) bool {
			return check.State == kueuev1.CheckStateRetry && !strings.HasPrefix(check.Message, workerLost)
		}),
	}
	if worker, current := strings.CutSuffix(workload.Annotations[annotationWorker], sinceReservation(workload)); current {
		dispatch.Noted = worker
	}
	if at, current := strings.CutSuffix(workload.Annotations[annotationCopyGone], sinceReservation(workload)); current {
		dispatch.GoneAt, _ = time.Parse(time.RFC3339, at) // One that cannot be read is noted again.
	}
	if evicted := trueCondition(workload, kueuev1.WorkloadEvicted); evicted != nil {
		dispatch.StoppedAt = evicted.LastTransitionTime.Time
	}
	if deleted := workload.DeletionTimestamp; deleted != nil {
		dispatch.StoppedAt = deleted.Time
	}
	if finished := trueCondition(workload, kueuev1.WorkloadFinished); finished != nil {
		dispatch.Succeeded = finished.Reason == kueuev1.WorkloadFinishedReasonSucceeded
	}
	return dispatch
}

func reservedAt(workload *kueuev1.Workload) time.Time {
	return cmp.Or(trueCondition(workload, kueuev1.WorkloadQuotaReserved), &metav1.Condition{}).LastTransitionTime.UTC()
}

// sinceReservation ends a note, and so ties it to one reservation.
func sinceReservation(workload *kueuev1.Workload) string {
	return " since " + reservedAt(workload).Format(time.RFC3339)
}

// NoteWorker implements [ports.Dispatcher].
func (q *Quota) NoteWorker(ctx context.Context, resource ports.Resource) error {
	workload, err := q.find(ctx, resource, ports.Cached)
	if workload == nil {
		return err
	}
	_, err = q.edit(ctx, workload, "note the worker of", func(w *kueuev1.Workload) {
		dispatch := dispatchOf(w)
		if dispatch.Worker != "" {
			metav1.SetMetaDataAnnotation(&w.ObjectMeta, annotationWorker, dispatch.Worker+sinceReservation(w))
		}
		if dispatch.CopyGone() && dispatch.GoneAt.IsZero() {
			metav1.SetMetaDataAnnotation(&w.ObjectMeta, annotationCopyGone, q.clock.Now().UTC().Format(time.RFC3339)+sinceReservation(w))
		}
	})
	return err
}

// Adopt implements [ports.Dispatcher].
func (q *Quota) Adopt(ctx context.Context, resource ports.Resource) error {
	workload, err := q.read(ctx, q.keyOf(resource.Key), ports.Live)
	if workload == nil || !prebuilt(workload) || workload.DeletionTimestamp != nil {
		return err
	}
	// Kueue deletes a copy whose spec differs from the manager's, so only the metadata changes.
	_, err = q.edit(ctx, workload, "adopt", func(w *kueuev1.Workload) {
		owner := q.kind.Controller(resource)
		owner.BlockOwnerDeletion = nil
		w.OwnerReferences = []metav1.OwnerReference{owner}
		controllerutil.AddFinalizer(w, kueuev1.ResourceInUseFinalizerName)
	})
	return err
}

// Reject implements [ports.Dispatcher].
func (q *Quota) Reject(ctx context.Context, resource ports.Resource) error {
	return q.setOnReserved(ctx, resource, "reject", kueuev1.WorkloadFinished, kueuev1.WorkloadFinishedReasonOutOfSync,
		"The Workload is for other pods than the "+q.kind.Kind.Kind+" needs on this cluster")
}

// Recall implements [ports.Dispatcher]. Kueue deactivates the copy of an evicted Workload, and goes on copying the status.
func (q *Quota) Recall(ctx context.Context, resource ports.Resource) error {
	return q.setOnReserved(ctx, resource, "recall", kueuev1.WorkloadEvicted, quota.Recalled,
		"The "+q.kind.Kind.Kind+" was suspended, edited or deleted")
}

// Discard implements [ports.Discarder].
func (q *Quota) Discard(ctx context.Context, resource ports.Resource) error {
	workload, err := q.find(ctx, resource, ports.Live)
	if workload == nil {
		return err
	}
	return q.delete(ctx, workload)
}

// setOnReserved makes a condition true on a Workload that has a reservation, and has not lost it.
func (q *Quota) setOnReserved(ctx context.Context, resource ports.Resource, verb, condition, reason, message string) error {
	workload, err := q.find(ctx, resource, ports.Live)
	if workload == nil || !reserved(workload) || claimOf(workload).Lost() {
		return err
	}
	return q.editStatus(ctx, workload, verb, func(w *kueuev1.Workload) { setCondition(w, condition, true, reason, message, q.clock.Now()) })
}
