package events

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/problem"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/adapters/telemetry"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

var (
	releaseFailures = []string{"CleanupError", "ClusterReleaseFailed", "SuspendReleaseFailed"}
	keyAndValue     = regexp.MustCompile(`[\w.-]+=[^\s"',;]+`)
)

// Reporter implements [ports.Reporter] under the current settings.
type Reporter struct {
	publisher *Publisher
	settings  *config.Live
	metrics   *telemetry.Metrics
}

// NewReporter returns a reporter that hands its events to publisher.
func NewReporter(publisher *Publisher, settings *config.Live, metrics *telemetry.Metrics) *Reporter {
	return &Reporter{publisher: publisher, settings: settings, metrics: metrics}
}

// Publish implements [ports.Reporter].
func (r *Reporter) Publish(resource ports.Resource, event plan.Event) {
	if slices.Contains(releaseFailures, event.Reason) {
		r.metrics.CountReleaseFailure(string(resource.Kind), resource.Key.Namespace)
	}
	settings := r.settings.Current()
	if !settings.Events.Publishes(event.Reason) {
		return
	}
	r.publisher.Publish(Event{
		About: corev1.ObjectReference{
			APIVersion: v1.GroupVersion.String(), Kind: string(resource.Kind),
			Namespace: resource.Key.Namespace, Name: resource.Key.Name, UID: types.UID(resource.UID),
		},
		Warning: event.Warning, Reason: event.Reason, Message: redact(event.Message, settings.Logging.Redaction),
	}, settings.Events.MinInterval)
}

// redact adds the administrator's own secret words to those that are always hidden.
func redact(message string, secret *regexp.Regexp) string {
	return keyAndValue.ReplaceAllStringFunc(message, func(setting string) string {
		if key, _, _ := strings.Cut(setting, "="); secret.MatchString(setting) {
			return key + "=" + problem.Redacted
		}
		return setting
	})
}
