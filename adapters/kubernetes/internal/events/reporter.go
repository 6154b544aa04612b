package events

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// Reporter implements [ports.Reporter] under the current settings.
type Reporter struct {
	publisher *Publisher
	settings  *config.Live
}

// NewReporter returns a reporter that hands its events to publisher.
func NewReporter(publisher *Publisher, settings *config.Live) *Reporter {
	return &Reporter{publisher: publisher, settings: settings}
}

// Publish implements [ports.Reporter]. The spec's own secrets are gone by now, if the store is a [ports.Redactor].
func (r *Reporter) Publish(resource ports.Resource, event plan.Event) {
	settings := r.settings.Current()
	if !settings.Events.Publishes(event.Reason) {
		return
	}
	r.publisher.Publish(Event{
		About: corev1.ObjectReference{
			APIVersion: v1.GroupVersion.String(), Kind: string(resource.Kind),
			Namespace: resource.Key.Namespace, Name: resource.Key.Name, UID: types.UID(resource.UID),
		},
		Warning: event.Warning, Reason: event.Reason, Message: redact.New(settings.Logging.Redaction).Text(event.Message),
	}, settings.Events.MinInterval)
}
