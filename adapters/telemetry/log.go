// Package telemetry makes the operator's log.
package telemetry

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	controllerlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/problem"
)

// NewLogger returns a logger that hides secrets and follows reloads of the level.
func NewLogger(w io.Writer, settings *config.Live) *slog.Logger {
	logging := settings.Current().Logging
	level := new(slog.LevelVar)
	settings.OnChange(func(s config.Settings) { level.Set(s.Logging.Level) })
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: redactor{logging.Redaction}.attr}
	if logging.JSON {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

// CaptureLibraryLogs sends what client-go, controller-runtime and the standard library log to log.
// It changes globals, so call it once, from main.
func CaptureLibraryLogs(log *slog.Logger) {
	slog.SetDefault(log)
	libraries := logr.FromSlogHandler(withoutTraces{log.Handler()})
	klog.SetLoggerWithOptions(libraries, klog.ContextualLogger(true))
	controllerlog.SetLogger(libraries)
}

// withoutTraces drops the libraries' verbose levels, which would bury the operator's own debug lines.
type withoutTraces struct{ slog.Handler }

func (h withoutTraces) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo && h.Handler.Enabled(ctx, level)
}

func (h withoutTraces) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withoutTraces{h.Handler.WithAttrs(attrs)}
}

func (h withoutTraces) WithGroup(name string) slog.Handler {
	return withoutTraces{h.Handler.WithGroup(name)}
}

// A redactor hides values, not whole lines: "secrets is forbidden" must stay readable.
type redactor struct{ secret *regexp.Regexp }

func (r redactor) attr(groups []string, a slog.Attr) slog.Attr {
	if len(groups) == 0 && (a.Key == slog.TimeKey || a.Key == slog.LevelKey) {
		return a
	}
	if a.Key != slog.MessageKey && r.secret.MatchString(strings.Join(groups, ".")+"."+a.Key) {
		return slog.String(a.Key, problem.Redacted)
	}
	switch a.Value.Kind() {
	case slog.KindString, slog.KindDuration:
		return slog.String(a.Key, problem.RedactText(a.Value.String(), r.secret))
	case slog.KindAny:
		if pairs, isMap := a.Value.Any().(map[string]string); isMap {
			// The handler passes each member of a group through attr in turn.
			members := make([]slog.Attr, 0, len(pairs))
			for key, value := range pairs {
				members = append(members, slog.String(key, value))
			}
			return slog.GroupAttrs(a.Key, members...)
		}
		return slog.String(a.Key, problem.RedactText(fmt.Sprintf("%+v", a.Value.Any()), r.secret))
	default:
		return a
	}
}
