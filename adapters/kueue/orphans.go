package kueue

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueuev1 "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeerr"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

const (
	// No watch follows the pods of a resource that is gone, so they are looked at again this often.
	orphanRecheck = 2 * time.Second
	// After this long, pods that do not go no longer hold the quota.
	orphanPatience = 5 * time.Minute
)

// Sweeping returns pass, extended to free the Workload of a resource that vanished without its
// clean-up, as when someone removes its finalizer. The garbage collector deletes such a Workload,
// but its own finalizer would keep it, and its quota, for ever.
func (q *Quota) Sweeping(kind lifecycle.Kind, pass kube.Pass) kube.Pass {
	return func(ctx context.Context, key client.ObjectKey) (time.Duration, error) {
		waiting, sweepErr := q.sweep(ctx, kind, key)
		after, err := pass(ctx, key)
		if waiting && (after <= 0 || after > orphanRecheck) {
			after = orphanRecheck
		}
		return after, cmp.Or(err, sweepErr)
	}
}

func (q *Quota) sweep(ctx context.Context, kind lifecycle.Kind, key client.ObjectKey) (waiting bool, err error) {
	// A cache that fails wakes the owner of each Workload once it works again.
	workload, found, _ := q.workloads.Get(key.Namespace, workloadName(kind, key.Name))
	if !found || workload.DeletionTimestamp == nil || !guarded(workload) || sparkOwner(workload) == nil {
		return false, nil
	}
	owner := &metav1.PartialObjectMetadata{}
	owner.SetGroupVersionKind(v1.GroupVersion.WithKind(string(kind)))
	if err := q.client.Get(ctx, key, owner); client.IgnoreNotFound(err) != nil || owner.UID == sparkOwner(workload).UID {
		return false, kubeerr.Wrap(err, "look for the owner of Workload %s", workload.Name)
	}
	var pods corev1.PodList
	if err := q.client.List(ctx, &pods, client.InNamespace(key.Namespace), client.HasLabels{labelPodSet}); err != nil {
		return false, kubeerr.Wrap(err, "look for the pods of Workload %s", workload.Name)
	}
	if q.clock.Now().Sub(workload.DeletionTimestamp.Time) < orphanPatience && slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool {
		return pod.Annotations[kueuev1.WorkloadAnnotation] == workload.Name
	}) {
		return true, nil
	}
	_, err = q.unguard(ctx, workload)
	return false, err
}
