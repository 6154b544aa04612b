package kube

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// WatchState is the health of the watch of one kind in one namespace.
type WatchState struct {
	// Namespace is empty for a watch of all namespaces.
	Namespace string
	// Kind is the plural name, such as "pods". Kubeflow's end in their group.
	Kind string
	// Synced means that the first list has arrived.
	Synced bool
	// Err is the failure of the last request, if it failed.
	Err error
}

// openable is a [Cache] of any kind.
type openable interface{ open(namespace string) feed }

// feed is a [namespaceFeed] of any kind.
type feed interface {
	run(ctx context.Context)
	close()
	settled() <-chan struct{}
	state() WatchState
	idle() bool
	announceAll()
}

// Informers fill the caches of a connection, namespace by namespace.
type Informers struct {
	dependents, resources []openable

	draining atomic.Pointer[sets.Set[string]]
	muting   muting

	mu      sync.Mutex
	running map[string]*namespaceWatch
}

type namespaceWatch struct {
	feeds  []feed
	cancel context.CancelFunc
	done   sync.WaitGroup
}

// SetNamespaces starts and stops watches until exactly these namespaces are
// watched. The name "*" or "" stands for all, and no names stop every watch.
// It does not wait for the new watches to sync.
func (w *Informers) SetNamespaces(namespaces []string) {
	if slices.Contains(namespaces, "*") || slices.Contains(namespaces, metav1.NamespaceAll) {
		namespaces = []string{metav1.NamespaceAll}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for namespace, watch := range w.running {
		if !slices.Contains(namespaces, namespace) {
			watch.stop()
			delete(w.running, namespace)
		}
	}
	if w.running == nil {
		w.running = map[string]*namespaceWatch{}
	}
	for _, namespace := range namespaces {
		if w.running[namespace] == nil {
			w.running[namespace] = w.start(namespace)
		}
	}
}

// SetDraining says which namespaces are watched only to see out what is there.
func (w *Informers) SetDraining(namespaces sets.Set[string]) { w.draining.Store(&namespaces) }

// Draining reports whether a namespace is one of those.
func (w *Informers) Draining(namespace string) bool {
	draining := w.draining.Load()
	return draining != nil && draining.Has(namespace)
}

// Idle reports whether the caches of a namespace show that nothing there waits for the operator.
func (w *Informers) Idle(namespace string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	watch := w.running[namespace]
	return watch != nil && !slices.ContainsFunc(watch.feeds, func(f feed) bool { return !f.idle() })
}

// Watches reports on every watch, ordered by namespace.
func (w *Informers) Watches() []WatchState {
	var states []WatchState
	for _, feed := range w.feeds() {
		states = append(states, feed.state())
	}
	return states
}

// AwaitWatches waits until the first list of every current watch has arrived or
// failed. It fails only when ctx ends.
func (w *Informers) AwaitWatches(ctx context.Context) error {
	return awaitSettled(ctx, w.feeds())
}

func (w *Informers) feeds() []feed {
	w.mu.Lock()
	defer w.mu.Unlock()
	var feeds []feed
	for _, namespace := range slices.Sorted(maps.Keys(w.running)) {
		feeds = append(feeds, w.running[namespace].feeds...)
	}
	return feeds
}

func (w *Informers) start(namespace string) *namespaceWatch {
	ctx, cancel := context.WithCancel(context.Background())
	watch := &namespaceWatch{cancel: cancel}
	for _, cache := range w.dependents {
		feed := cache.open(namespace)
		watch.feeds = append(watch.feeds, feed)
		watch.done.Go(func() { feed.run(ctx) })
	}
	// Resources come last: each is reconciled as it arrives, which reads the rest.
	dependents := slices.Clone(watch.feeds)
	for _, cache := range w.resources {
		feed := cache.open(namespace)
		watch.feeds = append(watch.feeds, feed)
		watch.done.Go(func() {
			if awaitSettled(ctx, dependents) == nil {
				feed.run(ctx)
			}
		})
	}
	return watch
}

func (n *namespaceWatch) stop() {
	n.cancel()
	n.done.Wait()
	for _, feed := range slices.Backward(n.feeds) {
		feed.close()
	}
}

func awaitSettled(ctx context.Context, feeds []feed) error {
	for _, feed := range feeds {
		select {
		case <-feed.settled():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
