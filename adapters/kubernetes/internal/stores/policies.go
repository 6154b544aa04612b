package stores

import (
	"context"
	"fmt"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/defaults"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/ports"
)

// Applications implements [ports.ApplicationStore] for a kind whose resources are [kinds.Application].
type Applications struct {
	*Store
	Defaults *defaults.Defaults
}

var (
	_ ports.EndRecorder       = Applications{}
	_ ports.EndForgetter      = Applications{}
	_ ports.DefaultsConfirmer = Applications{}
	_ ports.DormancyKeeper    = Applications{}
)

// Get implements [ports.ApplicationStore].
func (s Applications) Get(ctx context.Context, key ports.Key) (ports.Resource, application.Policy, bool, error) {
	app, found, err := s.kind.Whole(ctx, key)
	if !found {
		return ports.Resource{}, application.Policy{}, false, err
	}
	s.remember(app)
	resource := kinds.Identify(app)
	policy := s.kind.ApplicationPolicy(app.(kinds.Application), s.findings.of(app, resource), s.kind.Options)
	policy.Draining = s.informers.Draining(key.Namespace)
	return resource, policy, true, nil
}

// Dormant implements [ports.DormancyKeeper].
func (s Applications) Dormant(key ports.Key) (ports.DormantApplication, bool) {
	cached, _, _ := s.kind.Find(key) // Get reports a failure.
	kept, dormant := cached.(*kinds.Dormant)
	if !dormant {
		return ports.DormantApplication{}, false
	}
	return ports.DormantApplication{Resource: kinds.Identify(kept), CreatedAt: kept.CreationTimestamp.UTC(), Dormancy: kept.Dormancy}, true
}

// ConfirmDefaults implements [ports.DefaultsConfirmer].
func (s Applications) ConfirmDefaults(ctx context.Context, resource ports.Resource, digest string) error {
	app, err := s.kind.Current(resource)
	if err != nil {
		return err
	}
	return s.Defaults.Confirm(ctx, app.(kinds.Application), digest)
}

// RecordEnd implements [ports.EndRecorder].
func (s Applications) RecordEnd(ctx context.Context, resource ports.Resource, outcome lifecycle.State) (string, error) {
	if _, err := s.kind.Current(resource); err != nil {
		return "", err
	}
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"annotations":{%q:%q}}}`, resource.Version, application.EndAnnotation, outcome)
	version, err := s.patch(ctx, resource, patch)
	return version, kubeerr.Wrap(err, "record the end")
}

// ForgetEnd implements [ports.EndForgetter].
func (s Applications) ForgetEnd(ctx context.Context, resource ports.Resource) (string, error) {
	version, err := s.patch(ctx, resource, fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"annotations":{%q:null}}}`, resource.Version, application.EndAnnotation))
	return version, kubeerr.Wrap(err, "remove the annotation %s", application.EndAnnotation)
}

// Clusters implements [ports.ClusterStore] for a kind whose resources are [kinds.Cluster].
type Clusters struct{ *Store }

// Get implements [ports.ClusterStore].
func (s Clusters) Get(_ context.Context, key ports.Key) (ports.Resource, cluster.Policy, bool, error) {
	c, found, err := s.kind.Find(key)
	if !found {
		return ports.Resource{}, cluster.Policy{}, false, err
	}
	s.remember(c)
	resource := kinds.Identify(c)
	policy := s.kind.ClusterPolicy(c.(kinds.Cluster), s.findings.of(c, resource))
	policy.Draining = s.informers.Draining(key.Namespace)
	return resource, policy, true, nil
}
