// Package readers implements the read-only ports for someone who is not the operator: with
// that user's permissions, without caches, and without the operator's name and settings.
package readers

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podfacts"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// Settings stand in for the operator's: the defaults, with every kind served.
func Settings() config.Settings {
	settings := config.Defaults()
	settings.Kubeflow.Enabled = true
	return settings
}

// Resource is one resource that has been read, and the secrets that have been seen with it.
type Resource struct {
	client  client.Client
	kind    *kinds.Kind
	stored  kinds.Resource
	secrets []redact.Secrets
}

// Of returns the readers of a resource.
func Of(server client.Client, kind *kinds.Kind, stored kinds.Resource) *Resource {
	annotations := maps.Clone(stored.GetAnnotations())
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	return &Resource{client: server, kind: kind, stored: stored, secrets: []redact.Secrets{
		redact.Find(stored.EncodeSpec(), nil), redact.Find(metav1.ObjectMeta{Labels: stored.GetLabels(), Annotations: annotations}, nil),
	}}
}

// Redactor hides the secrets that have been seen so far.
func (r *Resource) Redactor() *redact.Redactor {
	redactor := redact.New(nil, r.secrets...)
	// A user may not be able to read the defaults, and never the operator's.
	if summary := r.stored.Summary(); summary.SecretDefaults != "" || summary.LaunchedSpec != "" && summary.LaunchedSpec != r.stored.SpecDigest() {
		return redactor.Incomplete()
	}
	return redactor
}

// Redact implements [ports.Redactor].
func (r *Resource) Redact(_ ports.Key, text string) string { return r.Redactor().Text(text) }

// Application implements [ports.ApplicationReader] and [ports.PodReader].
type Application struct{ *Resource }

// Get implements [ports.ApplicationReader].
func (r Application) Get(context.Context, ports.Key) (ports.Resource, application.Policy, bool, error) {
	return kinds.Identify(r.stored), r.kind.ApplicationPolicy(r.stored.(kinds.Application), kinds.Inspect(r.stored, kinds.Options{}), kinds.Options{}), true, nil
}

// Pods implements [ports.PodReader].
func (r Application) Pods(ctx context.Context, resource ports.Resource, _ ports.Freshness) ([]lifecycle.Pod, error) {
	pods, err := kube.PodsLabelled(ctx, r.client, resource.Key.Namespace, client.MatchingLabels{r.kind.NameLabel: resource.Key.Name})
	for _, pod := range pods {
		if podfacts.Role(pod) == quota.Driver {
			r.secrets = append(r.secrets, redact.Find(pod.Spec, nil)) // It may be older than the stored spec.
		}
	}
	return podfacts.ApplicationPods(pods, r.Redactor()), kubeerr.Wrap(err, "list pods")
}

// Cluster implements [ports.ClusterReader].
type Cluster struct{ *Resource }

// Get implements [ports.ClusterReader].
func (r Cluster) Get(context.Context, ports.Key) (ports.Resource, cluster.Policy, bool, error) {
	return kinds.Identify(r.stored), r.kind.ClusterPolicy(r.stored.(kinds.Cluster), kinds.Inspect(r.stored, kinds.Options{})), true, nil
}
