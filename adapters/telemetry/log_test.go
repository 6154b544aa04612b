package telemetry

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/klog/v2"
	controllerlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/firesteel-operator/firesteel/adapters/config"
)

func newLog() (*slog.Logger, *bytes.Buffer, *config.Live) {
	out, live := new(bytes.Buffer), config.NewLive(config.Defaults())
	return NewLogger(out, live), out, live
}

func TestSecretsNeverReachTheLog(t *testing.T) {
	for name, write := range map[string]func(*slog.Logger){
		"attribute":    func(l *slog.Logger) { l.Info("m", "db.password", "hunter2") },
		"bound":        func(l *slog.Logger) { l.With("token", "hunter2").Info("m") },
		"group":        func(l *slog.Logger) { l.WithGroup("credentials").Info("m", "value", "hunter2") },
		"map":          func(l *slog.Logger) { l.Info("m", "conf", map[string]string{"fs.s3a.access.key": "hunter2"}) },
		"message":      func(l *slog.Logger) { l.Info("run with --conf spark.ssl.keyPassword=hunter2 now") },
		"nested value": func(l *slog.Logger) { l.Info("opts=-Dx.secret=hunter2") },
		"error": func(l *slog.Logger) {
			l.Info("m", "error", errors.New(`bad body {"a":"b","apiToken": "x \" hunter2"}`))
		},
		"quoted JSON": func(l *slog.Logger) { l.Info(`invalid: "{\"password\":\"a hunter2\"}"`) },
		"URL":         func(l *slog.Logger) { l.Info("m", "url", "jdbc:mysql://root:hunter2@db/x") },
		"header":      func(l *slog.Logger) { l.Info("Authorization: Bearer hunter2hunter2") },
	} {
		log, out, _ := newLog()
		write(log)
		assert.NotContains(t, out.String(), "hunter2", name)
		assert.Contains(t, out.String(), "redacted", name)
		assert.True(t, json.Valid(out.Bytes()), name)
	}
}

func TestAnErrorAboutSecretsStaysReadable(t *testing.T) {
	const refusal = `secrets "db" is forbidden: namespace=etl`
	log, out, _ := newLog()
	log.Error("pass failed", "error", errors.New(refusal))
	var line struct{ Msg, Error string }
	require.NoError(t, json.Unmarshal(out.Bytes(), &line))
	assert.Equal(t, refusal, line.Error)
}

func TestTheLevelFollowsReloads(t *testing.T) {
	log, out, live := newLog()
	log.Debug("before")
	live.Override(map[string]string{config.Prefix + "logging.level": "debug"})
	log.Debug("after")
	assert.NotContains(t, out.String(), "before")
	assert.Contains(t, out.String(), "after")
}

func TestLibraryLogsAreRedactedToo(t *testing.T) {
	log, out, _ := newLog()
	CaptureLibraryLogs(log)
	klog.Infof("from klog password=%s", "hunter2")
	controllerlog.Log.WithName("x").Info("from controller-runtime", "token", "hunter2")
	assert.Contains(t, out.String(), "from klog")
	assert.Contains(t, out.String(), "from controller-runtime")
	assert.NotContains(t, out.String(), "hunter2")
}
