package kube

import "sigs.k8s.io/controller-runtime/pkg/client"

// shares counts the busy workers of a queue, and says who may have another.
//
// Half the workers are kept for what runs. With more launches at once, a busy API server is slower
// to record a job's end; with fewer, a burst starts later. A fifth are a reserve for namespaces that
// hold none, so that one whose requests hang cannot keep the others waiting.
type shares struct {
	workers, launchers, reserve int

	busy map[client.ObjectKey]share
	held map[share]int
	// launching counts the workers that are busy with what does not run.
	launching int
}

// share is one namespace's work on what runs, or on all else.
type share struct {
	namespace string
	running   bool
}

func newShares(workers int) shares {
	return shares{
		// A reserve of two outlasts a namespace that hangs in both of its shares.
		workers: workers, launchers: max(1, workers/2), reserve: max(2, workers/5),
		busy: map[client.ObjectKey]share{}, held: map[share]int{},
	}
}

func (s *shares) heldBy(namespace string, urgency Urgency) int {
	return s.held[share{namespace, urgency == Running}]
}

func (s *shares) allows(namespace string, urgency Urgency) bool {
	if s.heldBy(namespace, urgency) > 0 {
		return s.spare(urgency)
	}
	return len(s.busy) < s.workers && (urgency == Running || s.launching < s.launchers+s.reserve)
}

// spare reports whether there is a worker outside the reserve.
func (s *shares) spare(urgency Urgency) bool {
	return len(s.busy) < s.workers-s.reserve && (urgency == Running || s.launching < s.launchers)
}

func (s *shares) take(key client.ObjectKey, urgency Urgency) {
	taken := share{key.Namespace, urgency == Running}
	s.busy[key] = taken
	s.held[taken]++
	if !taken.running {
		s.launching++
	}
}

func (s *shares) release(key client.ObjectKey) {
	taken := s.busy[key]
	delete(s.busy, key)
	if s.held[taken]--; s.held[taken] == 0 {
		delete(s.held, taken)
	}
	if !taken.running {
		s.launching--
	}
}
