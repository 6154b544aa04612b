package app

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// Environment is what all kinds share. Any field may be left out.
type Environment struct {
	// Quota turns queueing on. Under Settings with ReleaseOnly, it only releases what was claimed before.
	Quota ports.Quota
	// Reporter is nil if nobody wants the events.
	Reporter ports.Reporter
	// Clock defaults to the system's.
	Clock ports.Clock
	// Settings is called once in a reconcile, and defaults to plan.DefaultSettings. Their Queueing field follows Quota.
	Settings func() plan.Settings
}

func (e Environment) withDefaults() Environment {
	if e.Reporter == nil {
		e.Reporter = silence{}
	}
	if e.Settings == nil {
		e.Settings = plan.DefaultSettings
	}
	e.Clock = orSystem(e.Clock)
	return e
}

func (e Environment) settings() plan.Settings {
	settings := e.Settings()
	settings.Queueing, settings.ReleaseClaims = e.Quota != nil && !settings.ReleaseOnly, e.Quota != nil
	_, gates := e.Quota.(ports.Gatekeeper)
	settings.Gating = settings.Gating && gates
	return settings
}

func orSystem(clock ports.Clock) ports.Clock {
	if clock == nil {
		return systemClock{}
	}
	return clock
}

type systemClock struct{}

func (systemClock) Now() time.Time { return time.Now() }

type silence struct{}

func (silence) Publish(ports.Resource, plan.Event) {}
