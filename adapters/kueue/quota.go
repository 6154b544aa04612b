// Package kueue is the Quota port on Kueue. A claim is a Workload that is named after its resource
// and belongs to it by owner reference, never by label.
//
// Every change is a merge patch that names the resource version: a stale reader then changes
// nothing, and fields of a newer Kueue survive.
package kueue

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
	kueuev1 "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// Quota implements [ports.Quota] for one kind.
type Quota struct {
	kind      *kinds.Served
	client    client.Client
	workloads *kube.Cache[*kueuev1.Workload]
	queues    *kube.Cache[*kueuev1.LocalQueue]
	clock     ports.Clock
}

var _ ports.Quota = (*Quota)(nil)

// Claim implements [ports.Quota].
func (q *Quota) Claim(ctx context.Context, resource ports.Resource, freshness ports.Freshness) (quota.Claim, error) {
	// What is dormant is too much to read live while the cache fails.
	if key := q.keyOf(resource.Key); freshness == ports.Cached && q.kind.IsDormant(resource.Key) {
		if _, _, err := q.workloads.Get(key.Namespace, key.Name); err != nil {
			return quota.Claim{}, kubeerr.Wrap(err, "look for Workload %s", key.Name)
		}
	}
	workload, err := q.find(ctx, resource, freshness)
	if err != nil {
		return quota.Claim{}, err
	}
	var claim quota.Claim
	if workload != nil {
		claim = claimOf(workload)
	}
	claim.Foreign = q.foreign(resource)
	if claim.Extensions, err = q.extensions(ctx, resource, freshness); err != nil {
		return quota.Claim{}, err
	}
	return claim, nil
}

// ReportPodsReady implements [ports.Quota].
func (q *Quota) ReportPodsReady(ctx context.Context, resource ports.Resource) error {
	workload, err := q.find(ctx, resource, ports.Cached)
	if workload == nil || !claimOf(workload).Usable() {
		return err
	}
	return q.reportReady(ctx, workload)
}

func (q *Quota) reportReady(ctx context.Context, workload *kueuev1.Workload) error {
	return q.editStatus(ctx, workload, "report ready pods to", func(w *kueuev1.Workload) {
		setCondition(w, kueuev1.WorkloadPodsReady, true, kueuev1.WorkloadStarted, "Enough pods are ready", q.clock.Now())
	})
}

// Yield implements [ports.Quota].
func (q *Quota) Yield(ctx context.Context, resource ports.Resource) error {
	workload, err := q.find(ctx, resource, ports.Live)
	if workload == nil {
		return err
	}
	if awaitsDeactivation(workload) {
		return fault(plan.ErrConflict, "Kueue is about to deactivate Workload %s", workload.Name)
	}
	return q.editStatus(ctx, workload, "give back the quota of", func(w *kueuev1.Workload) { clearReservation(w, q.clock.Now()) })
}

// Finish implements [ports.Quota].
func (q *Quota) Finish(ctx context.Context, resource ports.Resource, succeeded bool) error {
	workload, err := q.find(ctx, resource, ports.Live)
	if workload == nil {
		return err
	}
	// The finalizer goes first, because a claim that reads as finished gets no second call.
	workload, err = q.unguard(ctx, workload)
	if err != nil || claimOf(workload).Spent() {
		return err
	}
	reason := kueuev1.WorkloadFinishedReasonFailed
	if succeeded {
		reason = kueuev1.WorkloadFinishedReasonSucceeded
	}
	return q.editStatus(ctx, workload, "finish", func(w *kueuev1.Workload) {
		setCondition(w, kueuev1.WorkloadFinished, true, reason, "The "+q.kind.Kind.Kind+" has ended", q.clock.Now())
	})
}

// Release implements [ports.Quota].
func (q *Quota) Release(ctx context.Context, resource ports.Resource) error {
	workload, err := q.find(ctx, resource, ports.Live)
	if workload == nil {
		return err
	}
	return q.remove(ctx, workload)
}

func (q *Quota) remove(ctx context.Context, workload *kueuev1.Workload) (err error) {
	if workload, err = q.unguard(ctx, workload); err != nil {
		return err
	}
	return q.delete(ctx, workload)
}

func (q *Quota) delete(ctx context.Context, workload *kueuev1.Workload) error {
	if workload.DeletionTimestamp != nil {
		return nil
	}
	err := q.client.Delete(ctx, workload, client.Preconditions{UID: &workload.UID})
	return kubeerr.Wrap(kubeerr.IgnoreGone(err), "delete Workload %s", workload.Name)
}
