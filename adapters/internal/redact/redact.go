// Package redact hides secrets in text that the operator did not write itself: errors,
// warnings, what pods and queues say, and the values that a problem quotes.
//
// [Find] collects the secret values of a spec, and [New] makes a [Redactor] of them.
// [Redactor.Text] is the one function that status, events, logs and the command line
// rely on. Call it before shortening a text, and before comparing it with a stored one.
package redact

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Mark stands in for a secret.
const Mark = "<redacted>"

const (
	ellipsis = "..."
	// maxText bounds the work for one text. It is many times what a status or an event keeps.
	maxText = 32 << 10
)

// Redactor hides the secrets of one resource. It is safe for concurrent use.
// A nil one knows no values, and hides only what looks like a secret.
type Redactor struct {
	keys keys
	// index is made at the first text, which most resources never have.
	index func() *index
	// unbounded is set if a spec has too many secrets to look for.
	unbounded, incomplete bool
}

// New returns a redactor for the secrets of some specs. The operator's pattern, which may be nil,
// names keys that are secret beside the usual ones.
func New(pattern *regexp.Regexp, specs ...Secrets) *Redactor {
	r := &Redactor{keys: keys{configured: pattern}}
	if len(specs) == 0 {
		return r
	}
	var values [][]string
	for _, spec := range specs {
		values = append(values, spec.values)
		r.unbounded = r.unbounded || spec.unbounded
		if spec.own != nil && spec.own.size <= maxSizeForText && r.keys.own == nil {
			r.keys.own = spec.own
		}
	}
	r.index = sync.OnceValue(func() *index { return newIndex(slices.Concat(values...)) })
	return r
}

// Incomplete returns a redactor like r for a resource whose pods were made from a spec that is no longer known.
func (r *Redactor) Incomplete() *Redactor {
	next := *r
	next.incomplete = true
	return &next
}

// Text hides the known secret values in a text, and whatever looks like a secret, and leaves the rest.
// It drops all beyond 32 KiB.
func (r *Redactor) Text(text string) string {
	switch {
	case text == "":
		return ""
	case r == nil:
		r = &Redactor{}
	case r.unbounded:
		return Mark + " (the spec holds too many secrets to look for)"
	}
	if len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText-len(ellipsis)], "") + ellipsis
	}
	// Both look at the text as it came: either could break up what the other would find.
	hidden := &mask{text: text}
	hideByShape(hidden, r.keys)
	if r.index != nil {
		r.index().hide(hidden)
	}
	return hidden.String()
}

// Output is Text for what a container wrote, which may quote any value that it was started with.
func (r *Redactor) Output(text string) string {
	if r != nil && r.incomplete && text != "" {
		return Mark + " (the spec was edited since the launch, and its earlier secrets are not known)"
	}
	return r.Text(text)
}

// Error returns an error that wraps err and has its redacted text. It keeps nil.
func (r *Redactor) Error(err error) error {
	if err == nil {
		return nil
	}
	return reworded{text: r.Text(err.Error()), cause: err}
}

type reworded struct {
	text  string
	cause error
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.cause }

type contextKey struct{}

// NewContext returns a context for work on one resource. It takes a function, since the spec may be edited meanwhile.
func NewContext(ctx context.Context, current func() *Redactor) context.Context {
	return context.WithValue(ctx, contextKey{}, current)
}

// FromContext returns the redactor of the resource that is being worked on, or nil.
func FromContext(ctx context.Context) *Redactor {
	if current, found := ctx.Value(contextKey{}).(func() *Redactor); found {
		return current()
	}
	return nil
}

// mask records which bytes of a text are hidden.
type mask struct {
	text   string
	hidden []bool
}

func (m *mask) hide(start, end int) {
	if m.hidden == nil {
		m.hidden = make([]bool, len(m.text))
	}
	for i := start; i < end; i++ {
		m.hidden[i] = true
	}
}

// String puts one Mark in place of each hidden stretch.
func (m *mask) String() string {
	if m.hidden == nil {
		return m.text
	}
	// A mark from an earlier redaction stays whole, whatever matched within it.
	for at := range occurrences(m.text, Mark) {
		m.hide(at, at+len(Mark))
	}
	var out strings.Builder
	for i, hiding := 0, false; i < len(m.text); {
		_, size := utf8.DecodeRuneInString(m.text[i:])
		hide := slices.Contains(m.hidden[i:i+size], true)
		if !hide {
			out.WriteString(m.text[i : i+size])
		} else if !hiding {
			out.WriteString(Mark)
		}
		i, hiding = i+size, hide
	}
	return out.String()
}
