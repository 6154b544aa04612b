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
	sweeper sweeper
}

// NewApplications returns a reconciler on the given ports.
func NewApplications(store ports.ApplicationStore, drivers ports.Drivers, env Environment) *Applications {
	env = env.withDefaults()
	return &Applications{store: store, drivers: drivers, env: env, sweeper: newSweeper(lifecycle.Application, store, drivers, env)}
}

// Reconcile runs once, and returns when the next is due: zero for never,
// a time that has passed for at once. The time also holds beside an error.
func (a *Applications) Reconcile(ctx context.Context, key ports.Key) (time.Time, error) {
	if swept, last, enough := a.lookIn(ctx, key); enough {
		return nextReconcile(swept, last, last.Retry)
	}
	resource, policy, found, err := a.store.Get(ctx, key)
	if err != nil {
		return time.Time{}, opened(key, found, err)
	}
	swept := a.sweeper.sweep(ctx, key, bearer(resource, policy.Spec))
	var last plan.Plan
	if found {
		last, err = a.visit(ctx, resource, policy)
	}
	return nextReconcile(swept, last, err)
}

func (a *Applications) visit(ctx context.Context, resource ports.Resource, policy application.Policy) (plan.Plan, error) {
	r := reconcile{Environment: a.env, store: a.store, resource: resource}
	policy.Name, policy.UID, policy.Settings = resource.Key.Name, resource.UID, a.env.settingsFor(a.store)
	policy.Namespace = resource.Key.Namespace
	r.recorder, policy.Settings.RecordEnds = a.store.(ports.EndRecorder)
	_, policy.Settings.AbandonLaunches = a.drivers.(ports.Abandoner)
	_, policy.Settings.ReadLogs = a.drivers.(ports.LogReader)
	confirmer, confirms := a.store.(ports.DefaultsConfirmer)
	policy.Settings.ConfirmDefaults = confirms
	var observed application.Observed
	return r.run(ctx, kind{
		decide: func() plan.Plan {
			observed.HasDefaultQueue = r.hasDefaultQueue
			observed.Results, observed.Claim, observed.Placement = r.results, r.claim, r.placement
			return application.Decide(policy, r.resource.Status, observed, r.Clock.Now())
		},
		actOnPods: func(ctx context.Context, effect plan.Effect) error {
			if effect.Action == plan.ConfirmDefaults {
				return confirmer.ConfirmDefaults(ctx, r.resource, policy.Inherited.Digest)
			}
			if effect.Action == plan.ForgetEnd {
				return a.forgetEnd(ctx, &r)
			}
			return a.act(ctx, r.resource, effect, &observed)
		},
	})
}

func (a *Applications) act(ctx context.Context, resource ports.Resource, effect plan.Effect, observed *application.Observed) (err error) {
	switch action := effect.Action; action {
	case plan.LookAtPods, plan.ConfirmPods:
		var pods []lifecycle.Pod
		if pods, err = a.drivers.Pods(ctx, resource, ports.Freshness(action == plan.ConfirmPods)); err == nil {
			observed.Pods = pods
		}
		if watcher, is := a.drivers.(ports.ExecutorWatcher); is && len(pods) > 0 {
			observed.Sightings = watcher.Sightings(ctx, resource)
		}
	case plan.ReadLog:
		observed.Log, err = a.drivers.(ports.LogReader).Log(ctx, resource, effect.Pods[0], effect.Container)
	case plan.LaunchDriver:
		observed.Launched, err = a.drivers.Launch(ctx, resource)
	case plan.FinishLaunch:
		err = a.drivers.FinishLaunch(ctx, resource, lifecycle.Driver{Name: effect.Pods[0].Name, UID: effect.Pods[0].UID})
	case plan.AbandonLaunch:
		err = a.drivers.(ports.Abandoner).AbandonLaunch(ctx, resource)
	case plan.DeletePods, plan.ForceDeletePods:
		err = a.drivers.DeletePods(ctx, resource, effect.Pods, action == plan.ForceDeletePods)
	case plan.Expose, plan.Withdraw:
		exposer, is := a.drivers.(ports.Exposer)
		switch {
		case !is:
			err = fmt.Errorf("%s needs a ports.Exposer, since the policy has such objects", action)
		case action == plan.Expose:
			observed.Exposure, err = exposer.Expose(ctx, resource)
		default:
			err = exposer.Withdraw(ctx, resource)
		}
	case plan.AdoptDriver, plan.DropPodFinalizers:
		err = a.actAsCustodian(ctx, resource, effect)
	default:
		err = fmt.Errorf("%s does not apply to an application", action)
	}
	return err
}

func (a *Applications) forgetEnd(ctx context.Context, r *reconcile) error {
	forgetter, is := a.store.(ports.EndForgetter)
	if !is {
		return fmt.Errorf("%s needs a ports.EndForgetter, since the store records ends", plan.ForgetEnd)
	}
	version, err := forgetter.ForgetEnd(ctx, r.resource)
	if err == nil {
		r.resource.Version = version
	}
	return err
}

func (a *Applications) actAsCustodian(ctx context.Context, resource ports.Resource, effect plan.Effect) error {
	custodian, is := a.drivers.(ports.Custodian)
	switch {
	case !is:
		return fmt.Errorf("%s needs a ports.Custodian, since pods have Metadata", effect.Action)
	case effect.Action == plan.AdoptDriver:
		return custodian.Adopt(ctx, resource, effect.Pods[0])
	}
	return custodian.DropFinalizers(ctx, resource, effect.Pods)
}
