package kube

import (
	"cmp"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// store holds what one watch delivers. It stands in for client-go's informer
// store because it also takes objects ahead of the watch: see [Cache.Record].
type store[T client.Object] struct {
	source *Source[T]
	muting *muting
	// settled is closed once the first list has arrived or failed.
	settled chan struct{}
	settle  func()

	mu        sync.RWMutex
	objects   map[client.ObjectKey]entry[T]
	groups    map[client.ObjectKey]map[string]T
	forgotten map[client.ObjectKey]types.UID // gone, and the watch has yet to say so
	version   string                         // how far the watch has come; empty before the first list
	failure   error                          // of the last request
	closed    bool                           // a list that was given up may still be read
}

type entry[T client.Object] struct {
	object T
	ahead  bool // recorded or previewed, and not yet delivered by the watch
}

var _ toolscache.TransformingStore = (*store[client.Object])(nil)

func newStore[T client.Object](source *Source[T], muting *muting) *store[T] {
	settled := make(chan struct{})
	return &store[T]{
		source:    source,
		muting:    muting,
		settled:   settled,
		settle:    sync.OnceFunc(func() { close(settled) }),
		objects:   map[client.ObjectKey]entry[T]{},
		groups:    map[client.ObjectKey]map[string]T{},
		forgotten: map[client.ObjectKey]types.UID{},
	}
}

// newer reports whether resource version a is known to follow b.
func newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}

func (s *store[T]) get(key client.ObjectKey) (T, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	held, found := s.objects[key]
	return held.object, found
}

func (s *store[T]) group(key client.ObjectKey) []T {
	s.mu.RLock()
	defer s.mu.RUnlock()
	members := make([]T, 0, len(s.groups[key]))
	for _, member := range s.groups[key] {
		members = append(members, member)
	}
	return members
}

func (s *store[T]) appendAll(all []T) []T {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, held := range s.objects {
		all = append(all, held.object)
	}
	return all
}

// unusable says why there is nothing to read yet. A watch that fails later
// leaves a stale store, which is safe: whatever matters is confirmed live.
func (s *store[T]) unusable() error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.version != "" {
		return nil
	}
	return cmp.Or(s.failure, ErrNotListed)
}

func (s *store[T]) record(object T) {
	s.source.trim(object)
	s.change(func() []Change[T] {
		held, found := s.objects[client.ObjectKeyFromObject(object)]
		version := object.GetResourceVersion()
		if found && IsAbridged(held.object) {
			s.exchange(object)
		}
		// Behind the watch, an object that is not held has been deleted since.
		previewed := found && s.version == ""
		if !previewed && !newer(version, s.version) || found && !newer(version, held.object.GetResourceVersion()) {
			return nil
		}
		own := s.put(entry[T]{object: object, ahead: true})
		own.Own = true
		return []Change[T]{own}
	})
}

func (s *store[T]) forget(object T) {
	s.change(func() []Change[T] {
		key := client.ObjectKeyFromObject(object)
		if held, found := s.objects[key]; !found || held.object.GetUID() != object.GetUID() {
			return nil
		}
		s.forgotten[key] = object.GetUID()
		return []Change[T]{s.remove(key)}
	})
}

// Add, Update, Delete, Replace, Resync and Transformer are called by the reflector.

func (s *store[T]) Add(item any) error { return s.Update(item) }

func (s *store[T]) Update(item any) error {
	object := item.(T)
	kept := s.source.kept(object)
	s.change(func() []Change[T] {
		s.version = object.GetResourceVersion()
		changes := s.deliver(kept)
		if len(changes) > 0 {
			changes[0].Object = object // Listeners may want what is not kept.
		}
		return changes
	})
	return nil
}

func (s *store[T]) Delete(item any) error {
	object := item.(T)
	s.change(func() []Change[T] {
		s.version = object.GetResourceVersion()
		delete(s.forgotten, client.ObjectKeyFromObject(object))
		return s.vanish(client.ObjectKeyFromObject(object))
	})
	return nil
}

// Replace must not change its items: preview has trimmed them, and may have handed them to readers.
func (s *store[T]) Replace(items []any, version string) error {
	listed := make(map[client.ObjectKey]bool, len(items))
	for _, item := range items {
		listed[client.ObjectKeyFromObject(item.(T))] = true
	}
	s.change(func() (changes []Change[T]) {
		s.version = version
		clear(s.forgotten)
		for key := range s.objects {
			if !listed[key] {
				changes = append(changes, s.vanish(key)...)
			}
		}
		for _, item := range items {
			changes = append(changes, s.deliver(item.(T))...)
		}
		return changes
	})
	s.settle()
	return nil
}

func (s *store[T]) Resync() error { return nil }

func (s *store[T]) Transformer() toolscache.TransformFunc {
	return func(item any) (any, error) { return s.preview(item.(T)), nil }
}

// clear empties the store of a namespace that is no longer watched.
func (s *store[T]) clear() {
	s.change(func() (changes []Change[T]) {
		s.closed = true
		for key := range s.objects {
			changes = append(changes, s.remove(key))
		}
		return changes
	})
}

// change runs apply under the lock and announces its changes outside it, so
// that listeners can read the cache.
func (s *store[T]) change(apply func() []Change[T]) {
	s.muting.RLock()
	defer s.muting.RUnlock()
	s.mu.Lock()
	changes := apply()
	s.mu.Unlock()
	if s.source.OnChange != nil && !s.muting.muted {
		for _, change := range changes {
			s.source.OnChange(change)
		}
	}
}

func (s *store[T]) deliver(object T) []Change[T] {
	key := client.ObjectKeyFromObject(object)
	held, found := s.objects[key]
	switch uid, forgotten := s.forgotten[key]; {
	case forgotten && uid == object.GetUID():
		return nil
	case found && held.object.GetResourceVersion() == object.GetResourceVersion():
		held.ahead = false
		s.objects[key] = held
		return nil
	case held.ahead && newer(held.object.GetResourceVersion(), object.GetResourceVersion()):
		return nil
	}
	return []Change[T]{s.put(entry[T]{object: object})}
}

func (s *store[T]) vanish(key client.ObjectKey) []Change[T] {
	held, found := s.objects[key]
	if !found || held.ahead && newer(held.object.GetResourceVersion(), s.version) {
		return nil
	}
	return []Change[T]{s.remove(key)}
}

func (s *store[T]) put(next entry[T]) Change[T] {
	key := client.ObjectKeyFromObject(next.object)
	old, found := s.objects[key]
	if found {
		s.remove(key)
	}
	s.objects[key] = next
	if group, grouped := s.groupOf(next.object); grouped {
		if s.groups[group] == nil {
			s.groups[group] = map[string]T{}
		}
		s.groups[group][key.Name] = next.object
	}
	return Change[T]{Object: next.object, Old: old.object}
}

func (s *store[T]) remove(key client.ObjectKey) Change[T] {
	object := s.objects[key].object
	delete(s.objects, key)
	if group, grouped := s.groupOf(object); grouped {
		delete(s.groups[group], key.Name)
		if len(s.groups[group]) == 0 {
			delete(s.groups, group)
		}
	}
	return Change[T]{Object: object, Old: object, Gone: true}
}

func (s *store[T]) groupOf(object T) (client.ObjectKey, bool) {
	if s.source.Group == nil {
		return client.ObjectKey{}, false
	}
	name := s.source.Group(object)
	return client.ObjectKey{Namespace: object.GetNamespace(), Name: name}, name != ""
}
