package kube

import "sync"

// muting keeps the changes of all caches from their listeners.
type muting struct {
	// A change holds the read lock until it is announced.
	sync.RWMutex
	muted bool
}

// Mute lets the caches fill without a word to their listeners, as a standby needs. It must be called before they start.
func (w *Informers) Mute() { w.muting.muted = true }

// Unmute announces every cached object as if it had just been listed, and each change from then on.
func (w *Informers) Unmute() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.muting.Lock()
	defer w.muting.Unlock()
	if !w.muting.muted {
		return
	}
	w.muting.muted = false
	for _, watch := range w.running {
		for _, feed := range watch.feeds {
			feed.announceAll()
		}
	}
}

func (f *namespaceFeed[T]) announceAll() {
	if listener := f.cache.source.OnChange; listener != nil {
		for _, object := range f.store.appendAll(nil) {
			listener(Change[T]{Object: object, Unmuted: true})
		}
	}
}
