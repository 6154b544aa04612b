// Package telemetry makes the operator's log.
package telemetry

import (
	"context"
	"io"
	"log/slog"
	"regexp"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	controllerlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
)

// NewLogger returns a logger that hides secrets and follows reloads of the level.
func NewLogger(w io.Writer, settings *config.Live) *slog.Logger {
	logging := settings.Current().Logging
	level := new(slog.LevelVar)
	settings.OnChange(func(s config.Settings) { level.Set(s.Logging.Level) })
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: hideSecretKeys(logging.Redaction)}
	var handler slog.Handler = slog.NewTextHandler(w, options)
	if logging.JSON {
		handler = slog.NewJSONHandler(w, options)
	}
	redactor := redact.New(logging.Redaction)
	return slog.New(redact.Handler(handler, func() *redact.Redactor { return redactor }))
}

// CaptureLibraryLogs sends what client-go, controller-runtime and the standard library log to log.
// It changes globals, so call it once, from main.
func CaptureLibraryLogs(log *slog.Logger) {
	slog.SetDefault(log)
	libraries := logr.FromSlogHandler(withoutTraces{log.Handler()})
	klog.SetLoggerWithOptions(libraries, klog.ContextualLogger(true))
	controllerlog.SetLogger(libraries)
}

// WithLibraryLog sends to log what those libraries log about calls made under the
// returned context, such as the API server's warnings.
func WithLibraryLog(ctx context.Context, log *slog.Logger) context.Context {
	return logr.NewContext(ctx, logr.FromSlogHandler(withoutTraces{log.Handler()}))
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

// hideSecretKeys hides values, not whole lines: "secrets is forbidden" must stay readable.
func hideSecretKeys(secret *regexp.Regexp) func([]string, slog.Attr) slog.Attr {
	return func(groups []string, a slog.Attr) slog.Attr {
		builtIn := len(groups) == 0 && (a.Key == slog.TimeKey || a.Key == slog.LevelKey || a.Key == slog.MessageKey)
		if !builtIn && secret.MatchString(strings.Join(groups, ".")+"."+a.Key) {
			return slog.String(a.Key, redact.Mark)
		}
		return a
	}
}
