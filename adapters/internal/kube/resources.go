package kube

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kjson "sigs.k8s.io/json"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// Resources holds the cached resources of one of our two kinds, and the queue
// of their passes.
type Resources[T client.Object] struct {
	*Cache[T]
	*Queue

	observers []func(Change[T])
}

// Observe calls observer on every change, the operator's own writes included.
// It must be called before the hub runs, and observer must not block.
func (r *Resources[T]) Observe(observer func(Change[T])) {
	r.observers = append(r.observers, observer)
}

// Patch changes a resource or its subresource, records the answer and returns its version.
// It goes over the answer once, where the general client would do so twice.
func (r *Resources[T]) Patch(ctx context.Context, key client.ObjectKey, format types.PatchType, patch []byte, subresource ...string) (string, error) {
	result := r.own.Patch(format).Namespace(key.Namespace).Resource(r.source.Name).Name(key.Name).SubResource(subresource...).
		SetHeader("Accept", runtime.ContentTypeJSON).Body(patch).Do(ctx)
	if err := result.Error(); err != nil {
		return "", err
	}
	answer, _ := result.Raw() // its error is the one above
	written := emptyObject[T]().(T)
	if err := kjson.UnmarshalCaseSensitivePreserveInts(answer, written); err != nil {
		return "", fmt.Errorf("decode the answer: %w", err)
	}
	dropTypeMeta(written)
	version := written.GetResourceVersion()
	r.Record(written)
	return version, nil
}

// resourceKind is what differs between our two kinds.
type resourceKind[T client.Object] struct {
	name    string
	list    client.ObjectList
	urgency func(T) Urgency
	trim    func(T)
}

var applicationKind = resourceKind[*v1.SparkApplication]{
	name: "sparkapplications",
	list: &v1.SparkApplicationList{},
	urgency: func(app *v1.SparkApplication) Urgency {
		state := lifecycle.State(app.Status.CurrentState.Summary())
		return urgencyOf(state, state.Terminal(), app.DeletionTimestamp != nil)
	},
	trim: func(app *v1.SparkApplication) {
		// An application that has ended is never rendered again, and there may be
		// tens of thousands of them.
		if lifecycle.State(app.Status.CurrentState.Summary()).Terminal() {
			app.Spec = v1.ApplicationSpec{ApplicationTolerations: app.Spec.ApplicationTolerations, Suspend: app.Spec.Suspend}
		}
	},
}

var clusterKind = resourceKind[*v1.SparkCluster]{
	name: "sparkclusters",
	list: &v1.SparkClusterList{},
	urgency: func(cluster *v1.SparkCluster) Urgency {
		state := lifecycle.State(cluster.Status.CurrentState.Summary())
		return urgencyOf(state, state.Ends(lifecycle.Cluster), cluster.DeletionTimestamp != nil)
	},
	trim: func(*v1.SparkCluster) {},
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
	r := &Resources[T]{}
	r.Cache = newCache(hub, Source[T]{
		Name:     kind.name,
		List:     kind.list,
		Selector: options.Selector,
		Trim: func(resource T) {
			delete(resource.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
			if len(resource.GetAnnotations()) == 0 {
				resource.SetAnnotations(nil)
			}
			kind.trim(resource)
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
	r.own = hub.own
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
