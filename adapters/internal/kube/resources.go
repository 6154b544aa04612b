package kube

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Resources holds the cached resources of a kind that the operator serves, and their work queue.
type Resources[T client.Object] struct {
	*Cache[T]
	*Queue

	observers []func(Change[T])
}

// Serve is [Watch] for such a kind. A change that is not the operator's own wakes the resource.
func Serve[T client.Object](conn *Connection, source Source[T], retry Backoff, urgency func(T) Urgency) *Resources[T] {
	r := &Resources[T]{}
	source.OnChange = func(change Change[T]) {
		for _, observer := range r.observers {
			observer(change)
		}
		if !change.Own {
			r.Wake(change.Object.GetNamespace(), change.Object.GetName())
		}
	}
	r.Cache = Unwatched(conn, source)
	r.Queue = NewQueue(retry, func(key client.ObjectKey) Urgency {
		resource, found, err := r.Get(key.Namespace, key.Name)
		if err != nil || !found {
			return Waiting
		}
		return urgency(resource)
	})
	conn.Informers.resources = append(conn.Informers.resources, r.Cache)
	return r
}

// Observe calls observer on every change, the operator's own writes included.
// It must be called before the informers start, and observer must not block.
func (r *Resources[T]) Observe(observer func(Change[T])) {
	r.observers = append(r.observers, observer)
}

// WakeAll wakes the cached resources of a namespace that match.
func (r *Resources[T]) WakeAll(namespace string, match func(T) bool) {
	store, _ := r.storeOf(namespace) // Any others are woken as they arrive.
	if store == nil {
		return
	}
	for _, resource := range store.appendAll(nil) {
		if resource.GetNamespace() == namespace && match(resource) {
			r.Wake(namespace, resource.GetName())
		}
	}
}

// Create stores a new resource, and returns the result. It does not record that.
func (r *Resources[T]) Create(ctx context.Context, resource T) (none T, _ error) {
	body, err := json.Marshal(resource)
	if err != nil {
		return none, err
	}
	return r.send(ctx, client.ObjectKey{Namespace: resource.GetNamespace()}, func(server rest.Interface) *rest.Request {
		return server.Post().SetHeader("Content-Type", "application/json").Body(body)
	})
}

// StatusPatch is a JSON patch that checks the version. Unlike a merge patch, it replaces the status whole, so dropped entries go.
func StatusPatch(version string, status json.RawMessage) []byte {
	return fmt.Appendf(nil, `[{"op":"replace","path":"/metadata/resourceVersion","value":%q},{"op":"add","path":"/status","value":%s}]`, version, status)
}

// Read returns a resource live and whole.
func (r *Resources[T]) Read(ctx context.Context, key client.ObjectKey) (T, error) {
	resource, err := r.send(ctx, key, rest.Interface.Get)
	if err == nil {
		err = decodingError(resource)
	}
	return resource, err
}

// Patch changes a resource, and returns the result. It does not record that.
func (r *Resources[T]) Patch(ctx context.Context, key client.ObjectKey, format types.PatchType, patch []byte, subresource ...string) (T, error) {
	return r.send(ctx, key, func(server rest.Interface) *rest.Request {
		return server.Patch(format).SubResource(subresource...).Body(patch)
	})
}

// send decodes the response as the watch does, so that a spec which does not fit its type fails no write.
func (r *Resources[T]) send(ctx context.Context, key client.ObjectKey, request func(rest.Interface) *rest.Request) (none T, _ error) {
	server, err := r.server()
	if err != nil {
		return none, err
	}
	addressed := request(server).Namespace(key.Namespace).Resource(r.source.Name)
	if key.Name != "" {
		addressed.Name(key.Name)
	}
	response := addressed.Do(ctx)
	if err := response.Error(); err != nil {
		return none, err
	}
	raw, _ := response.Raw() // Its error is the one above.
	resource, err := r.decode(raw)
	if err != nil {
		return none, err
	}
	return resource.(T), nil
}
