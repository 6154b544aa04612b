// Package app runs the domain's decisions against the ports: observe, decide,
// save, act. It holds no rules and no state, and never waits.
//
// Call Reconcile for a resource whenever it, its pods or its claim change, and
// at the time that the last call returned. After an error, call it again with
// a capped backoff, without end. Never run two calls for one key at once.
//
// [Explainer] is the second use case. It needs only ports that read, and no running operator:
//
//	explainer := app.Explainer{Claims: quota, Warnings: events, Clock: clock}
//	report, err := explainer.Application(ctx, store, drivers, key)
package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// ErrNotFound is what Explainer returns for a resource that does not exist.
var ErrNotFound = errors.New("not found")

// reconcile is one visit to one resource.
type reconcile struct {
	Environment
	store    ports.Store
	recorder ports.EndRecorder
	resource ports.Resource

	results   plan.Results
	claim     quota.Claim
	placement quota.Placement
	// hasDefaultQueue comes from LookAtDefaultQueue.
	hasDefaultQueue bool
	// current is set once a write or a live read has shown that the resource
	// was not stale.
	current bool
}

// kind is what differs between applications and clusters. It is an argument, not
// a field of reconcile, so that all a reconcile holds stays off the heap.
type kind struct {
	decide    func() plan.Plan
	actOnPods func(context.Context, plan.Effect) error
}

// run repeats rounds until a plan has no work. It ends because no action is
// carried out twice.
func (r *reconcile) run(ctx context.Context, k kind) (plan.Plan, error) {
	r.results = plan.Results{}
	for {
		next := k.decide()
		if err := r.save(ctx, &next); err != nil {
			return plan.Plan{}, err
		}
		for _, event := range next.Events {
			r.Reporter.Publish(r.resource, event)
		}
		if len(next.Stage) == 0 {
			return next, next.Retry
		}
		if err := r.carryOut(ctx, k, next.Stage); err != nil {
			return plan.Plan{}, err
		}
	}
}

func (r *reconcile) save(ctx context.Context, next *plan.Plan) error {
	if !next.Save {
		return nil
	}
	version, err := r.store.SaveStatus(ctx, r.resource, next.Status)
	if err != nil {
		return r.report(plan.StatusUpdateFailed, fmt.Errorf("save status: %w", err))
	}
	r.resource.Version, r.resource.Status, r.current = version, next.Status, true
	return nil
}

func (r *reconcile) carryOut(ctx context.Context, k kind, stage plan.Stage) error {
	for _, effect := range stage {
		if r.results.Tried(effect.Action) {
			return fmt.Errorf("%s was planned twice in one reconcile", effect.Action)
		}
		if err := r.verify(ctx, effect.Action); err != nil {
			return err
		}
		r.results[effect.Action] = redactorOf(r.store, r.resource.Key).error(r.act(ctx, k, effect))
	}
	return nil
}

// verify keeps a stale reader from acting on an intent that has since been
// replaced, such as deleting the pods of a cluster that was resumed.
func (r *reconcile) verify(ctx context.Context, action plan.Action) error {
	checksItself := action == plan.AddFinalizer || action == plan.DropFinalizer || action == plan.RecordEnd || action == plan.ReportPodsReady ||
		action == plan.LabelQueue
	if r.current || checksItself || action.ReadOnly() {
		return nil
	}
	if err := r.store.Verify(ctx, r.resource); err != nil {
		return r.report(plan.ReconcileError, fmt.Errorf("read the resource again: %w", err))
	}
	r.current = true
	return nil
}

func (r *reconcile) act(ctx context.Context, k kind, effect plan.Effect) (err error) {
	switch action := effect.Action; action {
	case plan.AddFinalizer, plan.DropFinalizer:
		var version string
		if version, err = r.store.SetFinalizer(ctx, r.resource, action == plan.AddFinalizer); err == nil {
			r.resource.Version, r.current = version, true
		}
	case plan.RecordEnd:
		var version string
		if version, err = r.recorder.RecordEnd(ctx, r.resource, r.resource.Status.Verdict()); err == nil {
			r.resource.Version, r.current = version, true
		}
	case plan.DeleteResource:
		err = r.store.Delete(ctx, r.resource)
	case plan.LookAtClaim, plan.ConfirmClaim:
		var claim quota.Claim
		if claim, err = r.Quota.Claim(ctx, r.resource, ports.Freshness(action == plan.ConfirmClaim)); err == nil {
			r.claim = redactorOf(r.store, r.resource.Key).claim(claim)
		}
	case plan.ReadPlacement:
		// The decision was made on this claim, so it must not have changed.
		r.placement, err = r.Quota.Placement(ctx, r.resource, r.claim.Demand)
	case plan.RequestQuota:
		err = r.Quota.Request(ctx, r.resource, *effect.Demand)
	case plan.ReportPodsReady:
		err = r.Quota.ReportPodsReady(ctx, r.resource)
	case plan.LookAtDefaultQueue, plan.LabelQueue, plan.ReportIdle, plan.ReportPodsAwaited, plan.DiscardClaim:
		err = r.actOnQueue(ctx, effect)
	case plan.NoteWorker, plan.RecallClaim, plan.AdoptClaim, plan.RejectClaim:
		err = r.actAsDispatcher(ctx, action)
	case plan.YieldQuota:
		err = r.Quota.Yield(ctx, r.resource)
	case plan.FinishQuota:
		err = r.Quota.Finish(ctx, r.resource, r.resource.Status.Verdict() == lifecycle.Succeeded)
	case plan.ReleaseQuota:
		err = r.Quota.Release(ctx, r.resource)
	case plan.AssignSlots, plan.LiftGates, plan.EvictPods, plan.ChangeExtensions, plan.ReleaseExtensions:
		err = actOnSlots(ctx, r.Quota, r.resource, effect)
	default:
		err = k.actOnPods(ctx, effect)
	}
	return err
}

func (r *reconcile) report(reason string, err error) error {
	err = redactorOf(r.store, r.resource.Key).error(err)
	for _, event := range plan.FailureEvents(reason, err) {
		r.Reporter.Publish(r.resource, event)
	}
	return err
}

// nextReconcile turns the ends of a sweep and of the reconcile after it into the results of Reconcile.
func nextReconcile(swept, last plan.Plan, err error) (time.Time, error) {
	if swept.Retry != nil {
		err = errors.Join(err, fmt.Errorf("look after orphans: %w", swept.Retry))
	}
	return plan.Earliest(swept.WakeAt, last.WakeAt), err
}

func opened(key ports.Key, found bool, err error) error {
	if err == nil && !found {
		err = ErrNotFound
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", key, err)
	}
	return nil
}
