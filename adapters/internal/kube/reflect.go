package kube

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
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
	store := newStore(&c.source, &c.conn.Informers.muting)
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
	if f.cache.source.Optional && !f.awaitInstallation(ctx) {
		return
	}
	if f.cache.source.Urgent != "" {
		listing, listed := context.WithCancel(ctx)
		var previewing sync.WaitGroup
		previewing.Go(func() { f.previewUrgent(listing) })
		previewing.Go(func() {
			_ = awaitSettled(ctx, []feed{f})
			listed()
		})
		defer previewing.Wait()
	}
	source := &toolscache.ListWatch{ListWithContextFunc: f.list, WatchFuncWithContext: f.watch}
	options := toolscache.ReflectorOptions{Name: f.cache.source.title() + "/" + f.namespace, Backoff: new(rewatch)}
	toolscache.NewReflectorWithOptions(source, f.cache.source.New(), f.store, options).RunWithContext(ctx)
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
	if errors.Is(f.store.failure, ErrNotInstalled) {
		return WatchState{Namespace: f.namespace, Kind: f.cache.source.title(), Synced: true}
	}
	return WatchState{Namespace: f.namespace, Kind: f.cache.source.title(), Synced: f.store.version != "", Err: f.store.failure}
}

func (f *namespaceFeed[T]) idle() bool {
	holds := f.cache.source.Holds
	unknown := f.store.unusable()
	return holds == nil || meta.IsNoMatchError(unknown) || errors.Is(unknown, ErrNotInstalled) ||
		unknown == nil && !slices.ContainsFunc(f.store.appendAll(nil), holds)
}

func (f *namespaceFeed[T]) list(ctx context.Context, raw metav1.ListOptions) (list runtime.Object, err error) {
	body, err := f.getJSON(ctx, raw)
	if err == nil {
		defer body.Close()
		list, err = decodeList(body, f.decodeKept)
	}
	f.note(err)
	// Not after a failed watch: where lists cannot be streamed, a plain one follows.
	if err != nil {
		f.store.settle()
		return nil, err
	}
	return list, nil
}

func (f *namespaceFeed[T]) decodeKept(raw []byte) (runtime.Object, error) {
	object, err := f.cache.decode(raw)
	if err != nil {
		return nil, err
	}
	return f.store.preview(object.(T)), nil
}

func (f *namespaceFeed[T]) watch(ctx context.Context, raw metav1.ListOptions) (events watch.Interface, err error) {
	defer func() { f.note(err) }()
	raw.Watch = true
	// A built-in kind always fits its type, and is cheaper in protobuf.
	if f.cache.source.List != nil {
		return f.cache.conn.Client.Watch(ctx, f.cache.source.List.DeepCopyObject().(client.ObjectList), f.options(raw))
	}
	return f.watchJSON(ctx, raw)
}

func (f *namespaceFeed[T]) watchJSON(ctx context.Context, raw metav1.ListOptions) (watch.Interface, error) {
	body, err := f.getJSON(ctx, raw)
	if err != nil {
		return nil, err
	}
	return watch.NewStreamWatcher(newEventDecoder(body, f.cache.decode),
		apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")), nil
}

// getJSON sends a list or a watch, and leaves the decoding to its caller.
func (f *namespaceFeed[T]) getJSON(ctx context.Context, raw metav1.ListOptions) (io.ReadCloser, error) {
	server, err := f.cache.server()
	if err != nil {
		return nil, err
	}
	// Callers tell by this error that another project is not installed.
	if f.cache.source.Kind.Empty() {
		kind, _ := f.cache.kind() // The server has been made for it.
		if _, err := f.cache.conn.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); err != nil {
			return nil, err
		}
	}
	return server.Get().NamespaceIfScoped(f.namespace, f.namespace != "").Resource(f.cache.source.Name).
		VersionedParams(f.options(raw).AsListOptions(), metav1.ParameterCodec).
		SetHeader("Accept", runtime.ContentTypeJSON).Stream(ctx)
}

func (f *namespaceFeed[T]) note(err error) {
	f.store.mu.Lock()
	defer f.store.mu.Unlock()
	f.store.failure = err
}

func (f *namespaceFeed[T]) options(raw metav1.ListOptions) *client.ListOptions {
	return &client.ListOptions{
		Namespace: f.namespace, LabelSelector: f.cache.source.Selector,
		Limit: raw.Limit, Continue: raw.Continue, Raw: &raw,
	}
}
