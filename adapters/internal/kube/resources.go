package kube

import (
	"context"
	"reflect"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// Resources holds the cached resources of one of our two kinds, and the queue
// of their passes.
type Resources[T client.Object] struct {
	*Cache[T]
	*Queue

	observers    []func(Change[T])
	withMetadata func(T, metav1.ObjectMeta) T
}

// Observe calls observer on every change, the operator's own writes included.
// It must be called before the hub runs, and observer must not block.
func (r *Resources[T]) Observe(observer func(Change[T])) {
	r.observers = append(r.observers, observer)
}

// Salvage sets what makes the best of a resource that does not fit its type, given its JSON.
// Where it fails, reading the resource gives its error. It must be called before the hub runs.
func (r *Resources[T]) Salvage(salvage func(raw []byte) (T, error)) { r.salvage = salvage }

// Patch changes the metadata or the status of a resource, and returns its new version. The patch must
// be bound to expected's version, and expected be the resource as the patch leaves it, metadata aside.
//
// The server is asked to answer with the metadata alone, since the watch brings the whole resource
// anyway. Until then, the cache holds a copy of expected with that metadata.
func (r *Resources[T]) Patch(ctx context.Context, expected T, format types.PatchType, patch []byte, subresource ...string) (string, error) {
	answer, err := r.hub.metadata.Resource(v1.GroupVersion.WithResource(r.source.Name)).Namespace(expected.GetNamespace()).
		Patch(ctx, expected.GetName(), format, patch, metav1.PatchOptions{}, subresource...)
	if err != nil {
		return "", err
	}
	// A higher generation means that a webhook changed the spec, which only the watch can show.
	if answer.Generation == expected.GetGeneration() {
		r.Record(r.withMetadata(expected, answer.ObjectMeta))
	}
	return answer.ResourceVersion, nil
}

// resourceKind is what differs between our two kinds.
type resourceKind[T client.Object] struct {
	name    string
	list    client.ObjectList
	urgency func(T) Urgency
	trim    func(T, *regexp.Regexp)
	// withMetadata returns a resource that shares its spec and status with the given one.
	withMetadata func(T, metav1.ObjectMeta) T
}

var applicationKind = resourceKind[*v1.SparkApplication]{
	name: "sparkapplications",
	list: &v1.SparkApplicationList{},
	urgency: func(app *v1.SparkApplication) Urgency {
		state := lifecycle.State(app.Status.CurrentState.Summary())
		return urgencyOf(state, state.Terminal(), app.DeletionTimestamp != nil)
	},
	trim: func(app *v1.SparkApplication, secret *regexp.Regexp) {
		// An application that has ended is never rendered again, and there may be
		// tens of thousands of them. Its secrets stay, since an error may still quote them.
		if !lifecycle.State(app.Status.CurrentState.Summary()).Terminal() {
			return
		}
		kept := v1.ApplicationSpec{ApplicationTolerations: app.Spec.ApplicationTolerations, Suspend: app.Spec.Suspend}
		if reflect.DeepEqual(&app.Spec, &kept) {
			return // A streamed list trims each item twice.
		}
		if secrets, ok := redact.Condense(&app.Spec, secret); ok {
			kept.SparkConf = secrets
			app.Spec = kept
		}
	},
	withMetadata: func(app *v1.SparkApplication, meta metav1.ObjectMeta) *v1.SparkApplication {
		return &v1.SparkApplication{ObjectMeta: meta, Spec: app.Spec, Status: app.Status}
	},
}

var clusterKind = resourceKind[*v1.SparkCluster]{
	name: "sparkclusters",
	list: &v1.SparkClusterList{},
	urgency: func(cluster *v1.SparkCluster) Urgency {
		state := lifecycle.State(cluster.Status.CurrentState.Summary())
		return urgencyOf(state, state.Ends(lifecycle.Cluster), cluster.DeletionTimestamp != nil)
	},
	trim: func(*v1.SparkCluster, *regexp.Regexp) {},
	withMetadata: func(cluster *v1.SparkCluster, meta metav1.ObjectMeta) *v1.SparkCluster {
		return &v1.SparkCluster{ObjectMeta: meta, Spec: cluster.Spec, Status: cluster.Status}
	},
}

func urgencyOf(state lifecycle.State, ended, deleting bool) Urgency {
	switch {
	case ended && !deleting:
		return Ended
	case ended || state == "" || state.Waiting():
		return Waiting
	default:
		return Running
	}
}

func newResources[T client.Object](hub *Hub, options Options, kind resourceKind[T]) *Resources[T] {
	r := &Resources[T]{withMetadata: kind.withMetadata}
	r.Cache = newCache(hub, Source[T]{
		Name:     kind.name,
		List:     kind.list,
		Selector: options.Selector,
		Trim: func(resource T) {
			delete(resource.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
			if len(resource.GetAnnotations()) == 0 {
				resource.SetAnnotations(nil)
			}
			kind.trim(resource, options.Redaction)
		},
		OnChange: func(change Change[T]) {
			for _, observer := range r.observers {
				observer(change)
			}
			if !change.Own {
				r.Wake(change.Object.GetNamespace(), change.Object.GetName())
			}
		},
	})
	r.Queue = NewQueue(options.Retry, func(key client.ObjectKey) Urgency {
		resource, found, err := r.Get(key.Namespace, key.Name)
		if err != nil || !found {
			return Waiting
		}
		return kind.urgency(resource)
	})
	hub.watches.resources = append(hub.watches.resources, r.Cache)
	return r
}
