package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/schedule"
	"github.com/firesteel-operator/firesteel/ports"
)

// Schedules reconciles schedules. Call Reconcile also when one of their runs changes.
type Schedules struct {
	store ports.Schedules
	env   Environment
}

// NewSchedules returns a reconciler on the given ports. It uses only the environment's Reporter and Clock.
func NewSchedules(store ports.Schedules, env Environment) *Schedules {
	return &Schedules{store: store, env: env.withDefaults()}
}

// Reconcile is as that of [Applications].
func (s *Schedules) Reconcile(ctx context.Context, key ports.Key) (time.Time, error) {
	stored, policy, found, err := s.store.Get(ctx, key)
	if err != nil {
		return time.Time{}, opened(key, found, err)
	}
	if !found {
		return time.Time{}, nil
	}
	policy.Name = key.Name
	secrets, now, current := redactorOf(s.store, key), s.env.Clock.Now(), false
	observed := schedule.Observed{Results: plan.Results{}}
	publish := func(events []plan.Event) {
		for _, event := range events {
			s.env.Reporter.Publish(ports.Resource{Key: key, UID: stored.UID}, event)
		}
	}
	for {
		next := schedule.Decide(policy, stored.Status, observed, now)
		if next.Save {
			if stored.Version, err = s.store.SaveStatus(ctx, stored, next.Status); err != nil {
				err = secrets.error(fmt.Errorf("save status: %w", err))
				publish(plan.FailureEvents(plan.StatusUpdateFailed, err))
				return time.Time{}, err
			}
			stored.Status, current = next.Status, true
		}
		publish(next.Events)
		switch {
		case next.Action == "":
			return next.WakeAt, next.Retry
		case observed.Results.Tried(next.Action):
			return time.Time{}, fmt.Errorf("%s was planned twice in one reconcile", next.Action)
		// What a stale reader creates is never confirmed, and what it confirms was recorded. Only a deletion can do harm.
		case next.Action == schedule.DeleteRuns && !current:
			if err := s.store.Verify(ctx, stored); err != nil {
				return time.Time{}, secrets.error(fmt.Errorf("read the schedule again: %w", err))
			}
		}
		observed.Results[next.Action] = secrets.error(s.act(ctx, stored, next, &observed))
	}
}

func (s *Schedules) act(ctx context.Context, stored ports.Schedule, next schedule.Plan, observed *schedule.Observed) (err error) {
	switch next.Action {
	case schedule.CreateRun:
		var run schedule.Run
		if run, err = s.store.CreateRun(ctx, stored, next.Due); err == nil {
			observed.Runs = append(slices.Clip(observed.Runs), run)
		}
	case schedule.ReleaseRun:
		err = s.store.ReleaseRun(ctx, stored, next.Runs[0])
	case schedule.DeleteRuns:
		for _, run := range next.Runs {
			err = errors.Join(err, s.store.DeleteRun(ctx, stored, run))
		}
	default:
		observed.Runs, err = s.store.Runs(ctx, stored, ports.Freshness(next.Action == schedule.ConfirmRuns))
	}
	return err
}
