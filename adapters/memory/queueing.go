package memory

import (
	"context"
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

func (c claims) ReportInterim(_ context.Context, resource ports.Resource, readiness quota.Readiness) error {
	return c.change("Quota.ReportInterim", resource, func(o *owner, claim quota.Claim) {
		if claim.Usable() && !claim.PodsReady && claim.Interim != readiness {
			c.w.scheduler.ReportInterim(o.workload, readiness == quota.Idle)
			c.w.claimChanged(o, ClaimUpdated, string(readiness))
		}
	})
}

func (o *owner) interim() quota.Readiness {
	switch load := o.workload; {
	case load.PodsReady:
	case load.ReadyForNow:
		return quota.Idle
	case load.Recovering:
		return quota.Awaited
	}
	return quota.Starting
}

func (c claims) HasDefaultQueue(_ context.Context, resource ports.Resource) (found bool, err error) {
	err = c.w.read(reading("Quota.HasDefaultQueue", resource, ports.Cached), func() error {
		found = c.w.options.Queues != nil && slices.ContainsFunc(c.w.options.Queues.LocalQueues, func(queue queues.LocalQueue) bool {
			return queue.Name == quota.Default && (queue.Namespace == "" || queue.Namespace == resource.Key.Namespace)
		})
		return nil
	})
	return found, err
}

func (s store) LabelQueue(_ context.Context, resource ports.Resource, queue string) (string, error) {
	return s.unchanged(writing("Store.LabelQueue", resource), resource.Version, func(o *owner) {
		policy := *o.last.policy
		policy.Demand.Queue = queue
		s.w.write(o, &policy, o.last.resource.Status, true)
		s.w.note(o, OfResource, "labelled", queue)
	})
}

// resolved returns the demand as the queue would record it for this owner.
func (w *World) resolved(o *owner, demand quota.Demand) quota.Demand {
	if o.workload != nil {
		demand.Gates = o.readClaim(ports.Live).GatesFor(demand)
	}
	if w.options.Queues != nil && demand.PriorityClass == "" {
		if _, found := w.options.Queues.PriorityClasses[demand.FallbackClass]; found {
			demand.PriorityClass = demand.FallbackClass
		}
	}
	demand.FallbackClass = ""
	return demand
}
