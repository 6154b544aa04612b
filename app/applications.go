package app

import (
	"context"
	"fmt"
	"time"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// Applications reconciles SparkApplications.
type Applications struct {
	store   ports.ApplicationStore
	drivers ports.Drivers
	env     Environment
}

// NewApplications returns a reconciler on the given ports.
func NewApplications(store ports.ApplicationStore, drivers ports.Drivers, env Environment) *Applications {
	return &Applications{store: store, drivers: drivers, env: env}
}

// Reconcile makes one pass, and returns when the next is due: zero for never,
// a time that has passed for at once. The time also holds beside an error.
func (a *Applications) Reconcile(ctx context.Context, key ports.Key) (time.Time, error) {
	return nextPass(a.visit(ctx, key, toAct))
}

// Preview returns what a pass would decide, and changes nothing.
func (a *Applications) Preview(ctx context.Context, key ports.Key) (plan.Plan, error) {
	return a.visit(ctx, key, toPreview)
}

func (a *Applications) visit(ctx context.Context, key ports.Key, why purpose) (plan.Plan, error) {
	resource, policy, found, err := a.store.Get(ctx, key)
	if err := opened(key, found, err); err != nil {
		return plan.Plan{}, err
	}
	policy.Settings = a.env.settings()
	p := pass{Environment: a.env, store: a.store, resource: resource, demand: policy.Demand}
	var observed application.Observed
	return p.finish(ctx, kind{
		decide: func() plan.Plan {
			observed.Results, observed.Claim, observed.Placement = p.results, p.claim, p.placement
			return application.Decide(policy, p.resource.Status, observed, p.Clock.Now())
		},
		actOnPods: func(ctx context.Context, effect plan.Effect) error {
			return a.act(ctx, p.resource, effect, &observed)
		},
	}, why)
}

func (a *Applications) act(ctx context.Context, resource ports.Resource, effect plan.Effect, observed *application.Observed) (err error) {
	switch action := effect.Action; action {
	case plan.LookAtPods, plan.ConfirmPods:
		var pods []lifecycle.Pod
		if pods, err = a.drivers.Pods(ctx, resource, ports.Freshness(action == plan.ConfirmPods)); err == nil {
			observed.Pods = pods
		}
	case plan.LaunchDriver:
		observed.Launched, err = a.drivers.Launch(ctx, resource)
	case plan.FinishLaunch:
		err = a.drivers.FinishLaunch(ctx, resource, lifecycle.Driver{Name: effect.Pods[0].Name, UID: effect.Pods[0].UID})
	case plan.DeletePods, plan.ForceDeletePods:
		err = a.drivers.DeletePods(ctx, resource, effect.Pods, action == plan.ForceDeletePods)
	default:
		err = fmt.Errorf("%s does not apply to an application", action)
	}
	return err
}
