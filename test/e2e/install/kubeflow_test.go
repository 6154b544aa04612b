//go:build cluster

package install_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func (r rendering) text() string { return strings.Join(slices.Collect(maps.Values(r)), "\n") }

func TestKubeflowsValuesChangeNothingUntilItIsEnabled(t *testing.T) {
	t.Parallel()
	plain := render(t, "")
	assert.NotContains(t, plain.text(), "sparkoperator")
	assert.Equal(t, plain, render(t, `kubeflow: {kueue: {enabled: true}, batchScheduler: {enable: true}, sentinel: {create: true}}`))
	assert.Equal(t, plain, render(t, `kubeflow: null`))
}

func TestKubeflowsValuesBecomeSettings(t *testing.T) {
	t.Parallel()
	defaults := config.Defaults().Kubeflow
	defaults.Enabled = true
	assert.Equal(t, defaults, render(t, `kubeflow: {enabled: true}`).settings(t).Kubeflow)
	assert.Equal(t, defaults, render(t, `kubeflow: {enabled: true, uiService: null, uiIngress: null, serviceAccount: null}`).settings(t).Kubeflow)

	got := render(t, `
kubeflow:
  enabled: true
  defaultTimeToLiveSeconds: 2592000
  maxTrackedExecutorPerApp: 0
  allowedConfKeys: [spark.kubernetes.container.image, spark.kubernetes.driver.container.image]
  uiIngress:
    enable: true
    urlFormat: "{{$appName}}.example.com"
    tls: [{hosts: ["*.example.com"], secretName: ui}]
    annotations: {example.com/snippet: "a \"b\" <c> \\d;\né"}
  metrics: {labels: "a,b"}`).settings(t).Kubeflow
	assert.Equal(t, 30*24*time.Hour, got.DefaultTimeToLive)
	assert.Zero(t, got.MaxTrackedExecutors())
	assert.Len(t, got.AllowedConfKeys, 2)
	assert.Equal(t, []string{"a", "b"}, got.Metrics.Labels)
	assert.Equal(t, config.UIIngress{
		Enabled: true, URLFormat: "{{$appName}}.example.com", TLS: []networkingv1.IngressTLS{{Hosts: []string{"*.example.com"}, SecretName: "ui"}},
		Annotations: map[string]string{"example.com/snippet": "a \"b\" <c> \\d;\né"},
	}, got.UIIngress)
	assert.True(t, render(t, `kubeflow: {enabled: true, uiService: {enable: false}}`).settings(t).Kubeflow.NoUIService)

	_, err := cluster.TryHelm(t, `kubeflow: {uiIngress: {enabled: true}}`, "template", cluster.Chart())
	assert.ErrorContains(t, err, "uiIngress")
}

func TestKubeflowsRightsFollowItsSettings(t *testing.T) {
	t.Parallel()
	const ours, volcano = "sparkoperator.k8s.io", "scheduling.volcano.sh"
	groups := func(values string) (all []string) {
		for _, rule := range find[rbacv1.ClusterRole](t, render(t, values), "ClusterRole /spark-operator-clusterrole").Rules {
			all = append(all, rule.APIGroups...)
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	plain := groups("")
	for values, added := range map[string][]string{
		`kubeflow: {enabled: true}`:                                                          {ours},
		`kubeflow: {enabled: true, kueue: {enabled: true}}`:                                  {ours, "kueue.x-k8s.io"},
		`kubeflow: {enabled: true, batchScheduler: {enable: true}}`:                          {ours, volcano},
		`kubeflow: {enabled: true, batchScheduler: {enable: true, kubeSchedulerNames: [a]}}`: {ours, volcano, "scheduling.x-k8s.io"},

		`operatorConfiguration: {spark-operator.properties: spark.kubernetes.operator.kubeflow.enabled=true}`: {ours},
	} {
		assert.ElementsMatch(t, slices.Concat(plain, added), groups(values), values)
	}
	all := render(t, `kubeflow: {enabled: true, serviceAccount: {name: spark}}`)
	assert.Contains(t, all, "RoleBinding ops/spark")
	assert.Contains(t, all["ClusterRole /spark-operator-clusterrole-edit"], ours)
}
