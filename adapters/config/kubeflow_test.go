package config

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
)

func kubeflowFlags(t *testing.T, pairs ...string) Flags {
	flags := Flags{File: file(t, "")}
	for _, pair := range pairs {
		flags.Set = append(flags.Set, kubeflowPrefix+pair)
	}
	return flags
}

func TestTheZeroKubeflowGivesTheDefaults(t *testing.T) {
	defaults, zero := Defaults().Kubeflow, Kubeflow{}
	assert.Equal(t, defaults.MaxTrackedExecutors(), zero.MaxTrackedExecutors())
	assert.Equal(t, defaults.TimestampPrecision(), zero.TimestampPrecision())
	assert.Equal(t, []string{"app_type"}, defaults.Metrics.Labels)
	defaults.trackedExecutors, defaults.precision, defaults.Metrics = nil, 0, KubeflowMetrics{}
	assert.Equal(t, zero, defaults)
}

func TestKubeflowSettingsAreTyped(t *testing.T) {
	s, warnings, err := Load(kubeflowFlags(t, "kueue.enabled=true", "maxTrackedExecutorPerApp=0", "scheduledSparkApplicationTimestampPrecision=minutes",
		"uiIngress.enable=true", "uiIngress.urlFormat={{ $appName }}.example.com/{{$appId}}", `uiIngress.tls=[{"hosts":["a"],"secretName":"b"}]`,
		`uiIngress.annotations={"a/b":"c=d"}`, "batchScheduler.kubeSchedulerNames=gangs", "batchScheduler.default=gangs",
		"metrics.prefix=my-", "metrics.labels=cost-centre, namespace"))
	require.NoError(t, err)
	require.Empty(t, warnings)
	k := s.Kubeflow
	assert.True(t, s.KueueEnabled)
	assert.Zero(t, k.MaxTrackedExecutors())
	assert.Equal(t, time.Minute, k.TimestampPrecision())
	assert.Equal(t, []networkingv1.IngressTLS{{Hosts: []string{"a"}, SecretName: "b"}}, k.UIIngress.TLS)
	assert.Equal(t, map[string]string{"a/b": "c=d"}, k.UIIngress.Annotations)
	assert.Equal(t, "my_", k.Metrics.Prefix)
	assert.Equal(t, []string{"cost_centre", "namespace"}, k.Metrics.Labels)
}

func TestBadKubeflowSettingsAreNamed(t *testing.T) {
	for name, values := range map[string][]string{
		"allowedConfKeys":          {"spark.master"},
		"defaultServiceAccount":    {"A b"},
		"maxTrackedExecutorPerApp": {"-1", "many"},
		"uiIngress.enable":         {"true"},
		"uiIngress.urlFormat":      {"{{appName}}.example.com", "a b/c", "Under_score.example.com"},
		"uiIngress.tls":            {`[{"secret":"a"}]`, "{"},
		"uiIngress.annotations":    {`["a"]`, `{"a b":"c"}`},
		"batchScheduler.default":   {"slurm"},
		"metrics.prefix":           {"1a", "a.b"},
		"metrics.labels":           {"example.com/team", "le", "quantile", "a-b,a_b", "__name__"},

		"metrics.jobStartLatencyBuckets":              {"2,1", "1,1", "NaN", ","},
		"scheduledSparkApplicationTimestampPrecision": {"hours"},
	} {
		for _, value := range values {
			_, _, err := Load(kubeflowFlags(t, name+"="+value))
			assert.ErrorContains(t, err, "setting "+kubeflowPrefix+name+" ", value)
		}
	}
	_, _, err := Load(kubeflowFlags(t, "uiIngress.enable=true", "uiIngress.urlFormat=a", "uiService.enable=false"))
	assert.ErrorContains(t, err, keyUIService)
	_, _, err = Load(Flags{File: file(t, keyKueue+"=false\n"+keyKubeflowKueue+"=true")})
	assert.ErrorContains(t, err, keyKubeflowKueue)
}
