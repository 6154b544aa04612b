package kube

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// listPatience is how long a first list may take before the urgent objects are asked for apart.
const listPatience = 250 * time.Millisecond

// previewUrgent watches the urgent objects until the first list has arrived. If it fails, as on a
// server that cannot select by those fields, they only come with the rest.
func (f *namespaceFeed[T]) previewUrgent(ctx context.Context) {
	select {
	case <-time.After(listPatience):
	case <-ctx.Done():
		return
	}
	events, err := f.watchJSON(ctx, metav1.ListOptions{Watch: true, ResourceVersion: "0", FieldSelector: f.cache.source.Urgent})
	if err != nil {
		f.cache.conn.Log.Debug("could not list the urgent resources first", "resource", f.cache.source.title(), "error", err)
		return
	}
	defer events.Stop()
	for event := range events.ResultChan() {
		// A deletion may only mean that it is urgent no more. Until the list tells, the cache is merely behind.
		if event.Type == watch.Added || event.Type == watch.Modified {
			f.store.preview(event.Object.(T))
		}
	}
}

// preview returns what is kept of an object. Before the first list is complete, it also makes that readable, if the source allows.
func (s *store[T]) preview(object T) T {
	object = s.source.kept(object)
	if s.source.Urgent == "" {
		return object
	}
	s.change(func() []Change[T] {
		held, found := s.objects[client.ObjectKeyFromObject(object)]
		if s.version != "" || s.closed || found && !newer(object.GetResourceVersion(), held.object.GetResourceVersion()) {
			return nil
		}
		return []Change[T]{s.put(entry[T]{object: object, ahead: true})}
	})
	return object
}
