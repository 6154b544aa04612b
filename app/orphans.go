package app

import (
	"context"
	"fmt"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/orphan"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// sweeper runs the rules of package orphan for one kind. A port that is nil has nothing to sweep.
type sweeper struct {
	kind      lifecycle.Kind
	clock     ports.Clock
	finder    ports.Finder
	quota     ports.Quota
	claims    ports.Orphans
	growth    ports.OrphanedExtensions
	drivers   ports.Drivers
	custodian ports.Custodian
}

func newSweeper(kind lifecycle.Kind, store ports.Store, drivers ports.Drivers, env Environment) sweeper {
	s := sweeper{kind: kind, clock: env.Clock, drivers: drivers, quota: env.Quota}
	s.finder, _ = store.(ports.Finder)
	s.claims, _ = env.Quota.(ports.Orphans)
	s.growth, _ = env.Quota.(ports.OrphanedExtensions)
	s.custodian, _ = drivers.(ports.Custodian)
	return s
}

// bearer describes the resource that has a name. It and its spec are zero if there is none.
func bearer(resource ports.Resource, spec plan.Spec) orphan.Resource {
	return orphan.Resource{UID: resource.UID, CreatedAt: spec.CreatedAt, Launched: resource.Status.Launch != nil && !spec.Deleting}
}

// sweep returns the last plan of a reconcile of a name.
func (s sweeper) sweep(ctx context.Context, key ports.Key, resource orphan.Resource) plan.Plan {
	if s.finder == nil {
		return plan.Plan{}
	}
	policy := orphan.Policy{Resource: resource, Finalizers: s.custodian != nil, Claims: s.claims != nil, Extensions: s.growth != nil}
	observed := orphan.Observed{Results: plan.Results{}}
	for {
		next := orphan.Decide(policy, observed, s.clock.Now())
		if len(next.Stage) == 0 {
			return next
		}
		for _, effect := range next.Stage {
			observed.Results[effect.Action] = s.act(ctx, key, effect, &observed)
		}
	}
}

func (s sweeper) act(ctx context.Context, key ports.Key, effect plan.Effect, observed *orphan.Observed) (err error) {
	absent := ports.Resource{Kind: s.kind, Key: key}
	claimant := ports.Resource{Kind: s.kind, Key: key, UID: observed.Claimant.UID}
	switch effect.Action {
	case plan.LookAtPods:
		observed.Pods, err = s.drivers.Pods(ctx, absent, ports.Cached)
	case plan.LookAtClaimant:
		observed.Claimant, err = s.claims.Claimant(ctx, s.kind, key)
	case plan.ConfirmResource:
		observed.LiveUID, err = s.finder.LiveUID(ctx, key)
	case plan.DropPodFinalizers:
		err = s.custodian.DropFinalizers(ctx, absent, effect.Pods)
	case plan.ConfirmPods:
		observed.NamedPods, err = s.claims.NamedPods(ctx, s.kind, key)
	case plan.LiftGates:
		err = actOnSlots(ctx, s.quota, absent, effect)
	case plan.ConfirmExtensions:
		observed.Extensions, err = s.growth.OrphanedExtensions(ctx, claimant)
	case plan.ChangeExtensions:
		err = s.growth.ReleaseOrphanedExtensions(ctx, claimant, effect.Slots.Changes)
	case plan.ReleaseOrphan:
		err = s.claims.ReleaseOrphan(ctx, s.kind, key, observed.Claimant)
	default:
		err = fmt.Errorf("%s does not apply to an orphan", effect.Action)
	}
	return err
}
