package kube

import "sigs.k8s.io/controller-runtime/pkg/client"

// Abridged is what [Source.Abridge] makes of an object. [Cache.Record] puts the whole one back in its place.
type Abridged interface{ Abridged() }

// IsAbridged reports whether a cached object is a stand-in.
func IsAbridged(object client.Object) bool {
	_, is := object.(Abridged)
	return is
}

// Abridge replaces a recorded object by its stand-in, if it has one. That is no change.
func (c *Cache[T]) Abridge(key client.ObjectKey) {
	if store, _ := c.storeOf(key.Namespace); store != nil {
		store.abridge(key)
	}
}

func (s *store[T]) abridge(key client.ObjectKey) {
	whole, found := s.get(key)
	if !found {
		return
	}
	if abridged, can := s.source.abridge(whole); can {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.exchange(abridged)
	}
}

// exchange holds an object in place of another form of the same version.
func (s *store[T]) exchange(object T) {
	if held, found := s.objects[client.ObjectKeyFromObject(object)]; found && held.object.GetResourceVersion() == object.GetResourceVersion() {
		s.put(entry[T]{object: object, ahead: held.ahead})
	}
}

func (s *Source[T]) abridge(object T) (_ T, can bool) {
	if s.Abridge == nil || IsAbridged(object) || decodingError(object) != nil {
		return object, false
	}
	return s.Abridge(object)
}

// kept returns what a store holds of an object that a list or a watch has brought.
func (s *Source[T]) kept(object T) T {
	if abridged, can := s.abridge(object); can {
		return abridged
	}
	s.trim(object)
	return object
}

func (s *Source[T]) trim(object T) {
	if IsAbridged(object) {
		return
	}
	object.SetManagedFields(nil)
	if s.Trim != nil && decodingError(object) == nil {
		s.Trim(object)
	}
}
