package stores

import (
	"maps"
	"strings"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/ports"
)

// findings keeps each resource's last rendering, so that a reconcile of an unchanged one renders nothing.
type findings struct {
	inspect func(kinds.Resource) kinds.Findings
	options kinds.Options

	mu   sync.Mutex
	kept map[client.ObjectKey]inspection
}

type inspection struct {
	kinds.Findings

	uid, inheritance    string
	generation, attempt int64
	defaults            [2]lifecycle.Defaults
	// These say how a resource is queued, and editing them raises no generation.
	labels, annotations map[string]string
}

func newFindings(resources *kube.Resources[kinds.Resource], inspect func(kinds.Resource) kinds.Findings) *findings {
	f := &findings{inspect: inspect, kept: map[client.ObjectKey]inspection{}}
	resources.Observe(func(change kube.Change[kinds.Resource]) {
		// No reconcile follows the write that ends a resource.
		if change.Gone || kinds.Ended(change.Object) {
			f.forget(change.Object)
		}
	})
	return f
}

func (f *findings) of(object kinds.Resource, resource ports.Resource) kinds.Findings {
	if resource.Status.Ended(resource.Kind) {
		if found, suffices := kinds.InspectEnded(object, f.options); suffices {
			return found
		}
	}
	key := client.ObjectKeyFromObject(object)
	var defaults [2]lifecycle.Defaults
	if resource.Kind == lifecycle.Cluster {
		defaults = [2]lifecycle.Defaults{resource.Status.AccessDefaults(), resource.Status.RunDefaults()}
	}
	inheritance := f.options.Inheritance(object).Key()
	f.mu.Lock()
	last := f.kept[key]
	f.mu.Unlock()
	if last.uid == resource.UID && last.generation == resource.Generation && last.attempt == resource.Status.Attempt.ID &&
		last.defaults == defaults && last.inheritance == inheritance && maps.Equal(last.labels, object.GetLabels()) && maps.Equal(last.annotations, object.GetAnnotations()) {
		return last.Findings
	}

	next := inspection{
		Findings: f.inspect(object),
		uid:      resource.UID, generation: resource.Generation, attempt: resource.Status.Attempt.ID,
		defaults: defaults, inheritance: inheritance, labels: object.GetLabels(), annotations: object.GetAnnotations(),
	}
	// They may have changed in between, and could change back.
	if !strings.HasPrefix(inheritance, next.Inherited.Digest) {
		return next.Findings
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.kept[key] = next
	return next.Findings
}

func (f *findings) forget(object kinds.Resource) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.kept, client.ObjectKeyFromObject(object))
}
