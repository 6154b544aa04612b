package kube

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
)

// ErrNotWatched means that the namespace is not, or no longer, watched.
var ErrNotWatched = errors.New("the namespace is not watched")

// ErrNotListed means that the watch is still starting, and has not failed.
var ErrNotListed = errors.New("the first list has not arrived")

// Source says what a [Cache] holds.
type Source[T client.Object] struct {
	// Name is the plural of the kind, as the API's paths have it.
	Name string
	// List is an empty list of a built-in kind, which is watched in protobuf.
	List client.ObjectList
	// Kind and New stand in for the client's scheme, for a kind that is known to be installed.
	Kind schema.GroupVersionKind
	New  func() T
	// Optional says that the Kind's CRD may be missing. Reads then fail with [ErrNotInstalled], until it appears.
	Optional bool
	// Holds reports whether an object still waits for the operator to let it go. Optional.
	Holds func(T) bool
	// Salvage makes the best of an object that does not fit its type, given its JSON.
	// Where it fails, reading the object gives its error. Optional.
	Salvage func(raw []byte) (T, error)
	// Selector keeps other people's objects out. Nil takes all.
	Selector labels.Selector
	// Trim drops, in place, the fields that nobody reads. It may see an object
	// again. Managed fields are always dropped. Optional.
	Trim func(T)
	// Abridge returns a stand-in for an object that need not be held whole. It must be [Abridged], and change nothing. Optional.
	Abridge func(T) (_ T, can bool)
	// Urgent is a field selector for the objects that must not wait for a long first list. With
	// it, [Cache.Get] returns each object as soon as that has arrived. Optional.
	Urgent string
	// Group names the group that [Cache.Group] finds an object in, usually after
	// its owner. An empty name is no group. Optional.
	Group func(T) string
	// OnChange is called after each change, and must not block. Optional.
	OnChange func(Change[T])
}

func (s *Source[T]) title() string { return wellknown.Qualified(s.Name, s.Kind.Group) }

// Change describes one change to a cache.
type Change[T client.Object] struct {
	// Object is the new version, or the last one if Gone. It and Old may be [Abridged].
	Object T
	// Old is the version before. It is nil for an object seen for the first time.
	Old T
	// Gone means deleted, no longer selected, or no longer watched.
	Gone bool
	// Own marks a change made by [Cache.Record]. The watch does not repeat it.
	Own bool
	// Unmuted marks one from [Informers.Unmute], which goes on to wake every resource.
	Unmuted bool
}

// Cache holds the objects of one kind in all watched namespaces. The objects
// that it returns are shared: copy one before changing it.
type Cache[T client.Object] struct {
	conn   *Connection
	source Source[T]
	// server is for requests whose responses the cache decodes itself.
	server       func() (rest.Interface, error)
	installation installation

	mu     sync.RWMutex
	stores map[string]*store[T] // by namespace; metav1.NamespaceAll stands for all
}

// Watch adds a cache to the informers. It must be called before they start.
//
// In each namespace, reconciles begin once every cache has either synced or failed.
// A cache that may not list a namespace returns that error for reads there, and
// holds nothing else up.
func Watch[T client.Object](conn *Connection, source Source[T]) *Cache[T] {
	cache := Unwatched(conn, source)
	conn.Informers.dependents = append(conn.Informers.dependents, cache)
	return cache
}

// Unwatched returns a cache that nothing fills, so that each read of it fails with [ErrNotWatched].
func Unwatched[T client.Object](conn *Connection, source Source[T]) *Cache[T] {
	if source.Selector == nil {
		source.Selector = labels.Everything()
	}
	if source.New == nil {
		source.New = func() T { return reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T) }
	}
	cache := &Cache[T]{conn: conn, source: source, stores: map[string]*store[T]{}}
	cache.server = sync.OnceValues(func() (rest.Interface, error) {
		kind, err := cache.kind()
		if err != nil {
			return nil, err
		}
		return apiutil.RESTClientForGVK(kind, true, false, conn.Config, serializer.NewCodecFactory(conn.Client.Scheme()), conn.HTTP)
	})
	return cache
}

func (c *Cache[T]) kind() (schema.GroupVersionKind, error) {
	if !c.source.Kind.Empty() {
		return c.source.Kind, nil
	}
	return c.conn.Client.GroupVersionKindFor(c.source.New())
}

// Get returns a cached object. An error means unknown, never absent.
func (c *Cache[T]) Get(namespace, name string) (object T, found bool, err error) {
	store, unlisted := c.storeOf(namespace)
	if store != nil {
		object, found = store.get(client.ObjectKey{Namespace: namespace, Name: name})
	}
	if !found {
		return object, false, unlisted
	}
	if err := decodingError(object); err != nil {
		var none T
		return none, false, fmt.Errorf("decode %s %s/%s: %w", c.source.title(), namespace, name, err)
	}
	return object, found, nil
}

// Group returns the cached objects of a group, in no order.
func (c *Cache[T]) Group(namespace, group string) ([]T, error) {
	store, err := c.storeOf(namespace)
	if err != nil {
		return nil, err
	}
	return store.group(client.ObjectKey{Namespace: namespace, Name: group}), nil
}

// All returns every cached object, in no order. One that cannot be decoded has only its metadata.
func (c *Cache[T]) All() []T {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var all []T
	for _, store := range c.stores {
		all = store.appendAll(all)
	}
	return all
}

// Record takes the result of a write or a live read, so that later
// reads see it without waiting for the watch. The cache keeps and trims object.
func (c *Cache[T]) Record(object T) {
	if store, _ := c.storeOf(object.GetNamespace()); store != nil && c.source.Selector.Matches(labels.Set(object.GetLabels())) {
		store.record(object)
	}
}

// Forget drops an object that a response has shown to be gone. The write that
// removes an object gives it no new version, so [Cache.Record] cannot tell.
func (c *Cache[T]) Forget(object T) {
	if store, err := c.storeOf(object.GetNamespace()); err == nil {
		store.forget(object)
	}
}

// storeOf returns the store of a watched namespace even if it is incomplete, beside the reason for that.
func (c *Cache[T]) storeOf(namespace string) (*store[T], error) {
	c.mu.RLock()
	store, watched := c.stores[namespace]
	if !watched {
		store, watched = c.stores[metav1.NamespaceAll]
	}
	c.mu.RUnlock()

	err := ErrNotWatched
	if watched {
		err = store.unusable()
	}
	if err != nil {
		return store, fmt.Errorf("watch %s in namespace %s: %w", c.source.title(), namespace, err)
	}
	return store, nil
}
