package app

import (
	"context"
	"fmt"

	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// settingsFor returns the settings, without what the store and the queue cannot do.
func (e Environment) settingsFor(store ports.Store) plan.Settings {
	settings := e.settings()
	_, labels := store.(ports.QueueLabeller)
	_, looks := e.Quota.(ports.DefaultQueues)
	settings.DefaultQueue = settings.DefaultQueue && labels && looks
	_, settings.ReportInterim = e.Quota.(ports.InterimReporter)
	_, settings.DiscardClaims = e.Quota.(ports.Discarder)
	return settings
}

// actOnQueue carries out the effects that need the extensions which settingsFor has found.
func (r *reconcile) actOnQueue(ctx context.Context, effect plan.Effect) (err error) {
	switch effect.Action {
	case plan.LookAtDefaultQueue:
		var found bool
		found, err = r.Quota.(ports.DefaultQueues).HasDefaultQueue(ctx, r.resource)
		r.hasDefaultQueue = found && err == nil
	case plan.LabelQueue:
		var version string
		if version, err = r.store.(ports.QueueLabeller).LabelQueue(ctx, r.resource, effect.Queue); err == nil {
			r.resource.Version, r.current = version, true
		}
	case plan.ReportIdle:
		err = r.Quota.(ports.InterimReporter).ReportInterim(ctx, r.resource, quota.Idle)
	case plan.ReportPodsAwaited:
		err = r.Quota.(ports.InterimReporter).ReportInterim(ctx, r.resource, quota.Awaited)
	case plan.DiscardClaim:
		err = r.Quota.(ports.Discarder).Discard(ctx, r.resource)
	}
	return err
}

func (r *reconcile) actAsDispatcher(ctx context.Context, action plan.Action) error {
	dispatcher, is := r.Quota.(ports.Dispatcher)
	switch {
	case !is:
		return fmt.Errorf("%s needs a ports.Dispatcher, since the resource is under MultiKueue", action)
	case action == plan.NoteWorker:
		return dispatcher.NoteWorker(ctx, r.resource)
	case action == plan.RecallClaim:
		return dispatcher.Recall(ctx, r.resource)
	case action == plan.AdoptClaim:
		return dispatcher.Adopt(ctx, r.resource)
	}
	return dispatcher.Reject(ctx, r.resource)
}
