package drivers

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podfacts"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

var _ ports.ExecutorWatcher = (*Drivers)(nil)

// sightings holds at most one executor for each application, for as long as the cache holds its driver.
type sightings struct {
	mu sync.Mutex
	of map[ports.Key]sighting
}

type sighting struct {
	lastAt, failedAt time.Time
	failed           *corev1.Pod
}

func (s *sightings) note(key ports.Key, change kube.Change[*corev1.Pod], now time.Time) {
	pod := change.Object
	isDriver := podfacts.Role(pod) == quota.Driver
	var failure lifecycle.ExecutorFailure
	if !isDriver {
		failure, _ = application.ExecutorFailure(podfacts.Pod(pod, nil), now)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	seen, hasDriver := s.of[key]
	switch {
	case isDriver && change.Gone:
		delete(s.of, key)
	case isDriver:
		s.of[key] = seen
	case hasDriver:
		if seen.lastAt = now; failure.Reason != "" && failure.At.After(seen.failedAt) {
			seen.failed, seen.failedAt = pod, failure.At
		} else if was := seen.failed; was != nil && was.UID == pod.UID && was.Status.Phase == corev1.PodPending && pod.Status.Phase == corev1.PodRunning {
			seen = sighting{lastAt: now} // Its wait is over.
		}
		s.of[key] = seen
	}
}

// Sightings implements [ports.ExecutorWatcher].
func (d *Drivers) Sightings(ctx context.Context, app ports.Resource) lifecycle.Sightings {
	d.sightings.mu.Lock()
	seen := d.sightings.of[app.Key]
	d.sightings.mu.Unlock()
	if seen.failed == nil {
		return lifecycle.Sightings{LastAt: seen.lastAt}
	}
	return lifecycle.Sightings{LastAt: seen.lastAt, Failed: podfacts.ApplicationPods([]*corev1.Pod{seen.failed}, redact.FromContext(ctx))}
}
