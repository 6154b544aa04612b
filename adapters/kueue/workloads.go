package kueue

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	kueuev1 "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// workloadName is the Java operator's name for a Workload, shortened only where that is too long.
func workloadName(kind *kinds.Kind, owner string) string {
	name := cmp.Or(kind.WorkloadPrefix, strings.ToLower(kind.Kind)) + "-" + owner
	if len(name) <= validation.DNS1123SubdomainMaxLength {
		return name
	}
	digest := sha256.Sum256([]byte(name))
	suffix := "-" + hex.EncodeToString(digest[:8])
	return strings.TrimRight(name[:validation.DNS1123SubdomainMaxLength-len(suffix)], ".-") + suffix
}

func (q *Quota) keyOf(owner ports.Key) client.ObjectKey {
	return client.ObjectKey{Namespace: owner.Namespace, Name: workloadName(q.kind.Kind, owner.Name)}
}

// controllerOf returns the Workload's controller if that is of this kind.
func controllerOf(kind *kinds.Kind, workload *kueuev1.Workload) *metav1.OwnerReference {
	if owner := metav1.GetControllerOfNoCopy(workload); owner != nil && kind.Is(*owner) {
		return owner
	}
	return nil
}

func guarded(workload *kueuev1.Workload) bool {
	return controllerutil.ContainsFinalizer(workload, kueuev1.ResourceInUseFinalizerName)
}

// isClaimOf is false for a Workload that was released, and that only others' finalizers still keep.
func isClaimOf(kind *kinds.Kind, workload *kueuev1.Workload, resource ports.Resource) bool {
	owner := controllerOf(kind, workload)
	return owner != nil && string(owner.UID) == resource.UID && (workload.DeletionTimestamp == nil || guarded(workload))
}

// trim keeps the cache small: it also holds other people's Workloads, and the finished ones.
func trim(workload *kueuev1.Workload, served []*kinds.Served) {
	ours := slices.ContainsFunc(served, func(kind *kinds.Served) bool {
		_, made := madeFor(kind.Kind, workload)
		return made
	})
	switch {
	case !ours:
		*workload = kueuev1.Workload{ObjectMeta: metav1.ObjectMeta{
			Namespace: workload.Namespace, Name: workload.Name, UID: workload.UID, ResourceVersion: workload.ResourceVersion,
		}}
	case len(workload.OwnerReferences) > 0 && trueCondition(workload, kueuev1.WorkloadFinished) != nil:
		workload.Spec.PodSets, workload.Status.Admission = nil, nil
	}
}

// find returns the resource's Workload, or nil if it has none. The result must not be written to.
func (q *Quota) find(ctx context.Context, resource ports.Resource, freshness ports.Freshness) (*kueuev1.Workload, error) {
	workload, err := q.read(ctx, q.keyOf(resource.Key), freshness)
	if workload == nil || !isClaimOf(q.kind.Kind, workload, resource) {
		return nil, err
	}
	return workload, nil
}

// read returns a Workload of any owner, or nil.
func (q *Quota) read(ctx context.Context, key client.ObjectKey, freshness ports.Freshness) (*kueuev1.Workload, error) {
	if freshness == ports.Cached {
		if workload, _, err := q.workloads.Get(key.Namespace, key.Name); err == nil || absent(err) {
			return workload, nil
		}
	}
	workload := &kueuev1.Workload{}
	if err := q.client.Get(ctx, key, workload); absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, kubeerr.Wrap(err, "read Workload %s", key.Name)
	}
	q.workloads.Record(workload.DeepCopy())
	return workload, nil
}

// edit writes what change does to the metadata and spec, if anything, and returns the result.
func (q *Quota) edit(ctx context.Context, workload *kueuev1.Workload, verb string, change func(*kueuev1.Workload)) (*kueuev1.Workload, error) {
	return q.patch(workload, verb, change, func(next client.Object, patch client.Patch) error {
		return q.client.Patch(ctx, next, patch)
	})
}

func (q *Quota) editStatus(ctx context.Context, workload *kueuev1.Workload, verb string, change func(*kueuev1.Workload)) error {
	_, err := q.patch(workload, verb, change, func(next client.Object, patch client.Patch) error {
		return q.client.Status().Patch(ctx, next, patch)
	})
	return err
}

func (q *Quota) patch(workload *kueuev1.Workload, verb string, change func(*kueuev1.Workload),
	send func(client.Object, client.Patch) error) (*kueuev1.Workload, error) {
	next := workload.DeepCopy()
	change(next)
	if equality.Semantic.DeepEqual(workload, next) {
		return workload, nil
	}
	err := send(next, client.MergeFromWithOptions(workload, client.MergeFromWithOptimisticLock{}))
	if apierrors.IsNotFound(err) {
		return nil, fault(plan.ErrConflict, "Workload %s is gone", workload.Name)
	} else if err != nil {
		return nil, kubeerr.Wrap(err, "%s Workload %s", verb, workload.Name)
	}
	q.workloads.Record(next.DeepCopy())
	return next, nil
}

// unguard drops the finalizer, which Kueue leaves to the owner.
func (q *Quota) unguard(ctx context.Context, workload *kueuev1.Workload) (*kueuev1.Workload, error) {
	return q.edit(ctx, workload, "drop the finalizer of", func(w *kueuev1.Workload) {
		controllerutil.RemoveFinalizer(w, kueuev1.ResourceInUseFinalizerName)
	})
}
