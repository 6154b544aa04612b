package render_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact/redacttest"
)

func TestWhatIsRedactedIsInNoConfigMap(t *testing.T) {
	for _, settings := range redacttest.Settings() {
		app := application(t, "", settings)
		assert.Equal(t, redact.Mark, redact.New(nil, redact.Find(&app.Spec, nil)).Text(redacttest.Secret), settings)
		assert.NotContains(t, asJSON(t, rendered(t, app).Objects()), redacttest.Secret, settings)
	}
}

func TestATokenThatSparkTakesOutOfThePropertiesNeedsNoSecret(t *testing.T) {
	attempt := rendered(t, application(t, "", conf{k + "authenticate.oauthToken": "hunter2"}))
	assert.Contains(t, names(attempt.After), "ConfigMap/app-0-spark-drv-conf-map")
}
