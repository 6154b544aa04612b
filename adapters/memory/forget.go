package memory

import "slices"

// Forget drops every trace of a name, so that a long run need not hold all that has ended. It does nothing, and
// returns false, while anything is left that a resource of that name owned.
func (w *World) Forget(ref Ref) bool {
	s := w.slotOf(ref)
	if s == nil || slices.ContainsFunc(s.owners, (*owner).leftSomething) {
		return false
	}
	delete(w.slots, ref)
	w.recent, s.owners = nil, nil
	s.stored = feed[*record]{sent: s.stored.sent, seen: s.stored.sent}
	return true
}
