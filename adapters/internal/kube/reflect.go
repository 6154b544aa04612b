package kube

import (
	"context"
	"reflect"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// rewatch is quicker than client-go's default of up to a minute, during which
// the ends of jobs would go unseen after the API server has come back.
var rewatch = wait.Backoff{Duration: 500 * time.Millisecond, Factor: 2, Jitter: 1, Steps: 5, Cap: 5 * time.Second}

// open adds the store of a namespace.
func (c *Cache[T]) open(namespace string) feed {
	store := newStore(&c.source)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stores[namespace] = store
	return &namespaceFeed[T]{cache: c, store: store, namespace: namespace}
}

// namespaceFeed fills the store of one kind in one namespace.
type namespaceFeed[T client.Object] struct {
	cache     *Cache[T]
	store     *store[T]
	namespace string
}

func (f *namespaceFeed[T]) run(ctx context.Context) {
	source := &toolscache.ListWatch{ListWithContextFunc: f.list, WatchFuncWithContext: f.watch}
	options := toolscache.ReflectorOptions{Name: f.cache.source.Name + "/" + f.namespace, Backoff: new(rewatch)}
	toolscache.NewReflectorWithOptions(source, emptyObject[T](), f.store, options).RunWithContext(ctx)
}

func (f *namespaceFeed[T]) close() {
	f.cache.mu.Lock()
	delete(f.cache.stores, f.namespace)
	f.cache.mu.Unlock()
	f.store.clear()
}

func (f *namespaceFeed[T]) settled() <-chan struct{} { return f.store.settled }

func (f *namespaceFeed[T]) state() WatchState {
	f.store.mu.RLock()
	defer f.store.mu.RUnlock()
	return WatchState{Namespace: f.namespace, Kind: f.cache.source.Name, Synced: f.store.version != "", Err: f.store.failure}
}

func (f *namespaceFeed[T]) list(ctx context.Context, raw metav1.ListOptions) (runtime.Object, error) {
	list := f.emptyList()
	err := f.cache.hub.Client.List(ctx, list, f.options(raw))
	f.note(err)
	// Not after a failed watch: where lists cannot be streamed, a plain one follows.
	if err != nil {
		f.store.settle()
	}
	return list, err
}

func (f *namespaceFeed[T]) watch(ctx context.Context, raw metav1.ListOptions) (events watch.Interface, err error) {
	raw.Watch = true
	if own := f.cache.own; own != nil {
		events, err = watchJSON(ctx, own.Get().Resource(f.cache.source.Name), f.options(raw), emptyObject[T])
	} else {
		events, err = f.cache.hub.Client.Watch(ctx, f.emptyList(), f.options(raw))
	}
	f.note(err)
	return events, err
}

func (f *namespaceFeed[T]) note(err error) {
	f.store.mu.Lock()
	defer f.store.mu.Unlock()
	f.store.failure = err
}

func emptyObject[T client.Object]() runtime.Object {
	return reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T)
}

func (f *namespaceFeed[T]) emptyList() client.ObjectList {
	return f.cache.source.List.DeepCopyObject().(client.ObjectList)
}

func (f *namespaceFeed[T]) options(raw metav1.ListOptions) *client.ListOptions {
	return &client.ListOptions{
		Namespace: f.namespace, LabelSelector: f.cache.source.Selector,
		Limit: raw.Limit, Continue: raw.Continue, Raw: &raw,
	}
}
