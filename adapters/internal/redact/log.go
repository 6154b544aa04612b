package redact

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
)

// Handler returns a log handler that redacts each message and value before next sees it.
// It asks current for the redactor only when a line is written. Each line also gets
// the subject as it is, so that a password that equals a name does not hide whose line it is.
func Handler(next slog.Handler, current func() *Redactor, subject ...slog.Attr) slog.Handler {
	return handler{next, current, subject}
}

type handler struct {
	slog.Handler
	current func() *Redactor
	subject []slog.Attr
}

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	r := h.current()
	redacted := slog.NewRecord(record.Time, record.Level, r.Text(record.Message), record.PC)
	redacted.AddAttrs(h.subject...)
	for a := range record.Attrs {
		redacted.AddAttrs(r.attr(a))
	}
	return h.Handler.Handle(ctx, redacted)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(h.current().attrs(attrs)), h.current, h.subject}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.Handler.WithGroup(name), h.current, h.subject}
}

func (r *Redactor) attrs(attrs []slog.Attr) []slog.Attr {
	redacted := make([]slog.Attr, len(attrs))
	for i, a := range attrs {
		redacted[i] = r.attr(a)
	}
	return redacted
}

func (r *Redactor) attr(a slog.Attr) slog.Attr {
	switch value := a.Value.Resolve(); value.Kind() {
	case slog.KindString, slog.KindDuration:
		return slog.String(a.Key, r.Text(value.String()))
	case slog.KindGroup:
		return slog.GroupAttrs(a.Key, r.attrs(value.Group())...)
	case slog.KindAny:
		pairs, isMap := value.Any().(map[string]string)
		if !isMap {
			return slog.String(a.Key, r.Text(fmt.Sprintf("%+v", value.Any())))
		}
		// As a group, its keys can be matched too.
		var members []slog.Attr
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			members = append(members, slog.String(key, r.Text(pairs[key])))
		}
		return slog.GroupAttrs(a.Key, members...)
	default:
		return a
	}
}
