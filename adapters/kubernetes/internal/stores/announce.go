package stores

import (
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// Reporter returns the kind's reporter. A [kinds.Announcer] tells of each saved status itself, in place of the rules.
func (s *Store) Reporter(events ports.Reporter) ports.Reporter {
	if _, announces := s.kind.New().(kinds.Announcer); !announces {
		return events
	}
	s.announcements = events
	return withoutStates{events}
}

func (s *Store) announce(resource ports.Resource, before, after kinds.Resource) {
	if announcer, is := after.(kinds.Announcer); is && s.announcements != nil {
		for _, event := range announcer.Announce(before) {
			// It may quote what another operator stored.
			event.Message = s.Redact(resource.Key, event.Message)
			s.announcements.Publish(resource, event)
		}
	}
}

type withoutStates struct{ ports.Reporter }

func (r withoutStates) Publish(resource ports.Resource, event plan.Event) {
	if !lifecycle.State(event.Reason).Known() {
		r.Reporter.Publish(resource, event)
	}
}
