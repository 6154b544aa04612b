package app

import (
	"context"
	"fmt"

	"github.com/firesteel-operator/firesteel/domain/orphan"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// lookIn is the reconcile of a dormant application, on the caches alone. Unless that is enough, an ordinary one must follow.
func (a *Applications) lookIn(ctx context.Context, key ports.Key) (swept, last plan.Plan, enough bool) {
	keeper, is := a.store.(ports.DormancyKeeper)
	if !is {
		return swept, last, false
	}
	kept, dormant := keeper.Dormant(key)
	if !dormant {
		return swept, last, false
	}
	pods, err := a.drivers.Pods(ctx, kept.Resource, ports.Cached)
	if err != nil {
		last.Retry = fmt.Errorf("look at the pods of %s: %w", key, err)
	}
	var claim quota.Claim
	if a.env.settings().Queueing {
		// Kueue may be missing. A cache that recovers wakes the name of each claim.
		claim, _ = a.env.Quota.Claim(ctx, kept.Resource, ports.Cached)
	}
	if !kept.Lasts(pods, claim, a.env.Clock.Now()) {
		return swept, last, false
	}
	last.WakeAt = kept.Until
	return a.sweeper.sweep(ctx, key, orphan.Resource{UID: kept.Resource.UID, CreatedAt: kept.CreatedAt, Launched: kept.Launched}), last, true
}
