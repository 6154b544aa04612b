package plan

import "errors"

// The classes of failure. An adapter wraps one of these around every error;
// an error without one counts as ErrTransient. No error ever means "absent".
var (
	// ErrConflict means that the caller's view is out of date: read and
	// decide again.
	ErrConflict = errors.New("conflict")
	// ErrTransient means that the server could not do it now, as with 429 or 500.
	ErrTransient = errors.New("temporary failure")
	// ErrUnreachable means that no answer came, as with a timeout or 502 to
	// 504. The call may have taken effect.
	ErrUnreachable = errors.New("no answer")
	// ErrDenied means that the operator lacks a right.
	ErrDenied = errors.New("missing right")
	// ErrRejected means that the same request will always be refused.
	ErrRejected = errors.New("rejected")
)
