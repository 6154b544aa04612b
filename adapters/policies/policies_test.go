package policies_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/policies"
	"github.com/firesteel-operator/firesteel/ports"
)

const shared = `---
apiVersion: spark.apache.org/v1
kind: SparkCluster
metadata: {generateName: shared-, labels: {kueue.x-k8s.io/queue-name: team}}
spec:
  runtimeVersions: {sparkVersion: 4.1.2}
  sparkConf: {spark.kubernetes.container.image: spark}
  clusterTolerations: {instanceConfig: {initWorkers: 2, minWorkers: 2, maxWorkers: 2}}
`

func read(text string, options policies.Options) ([]policies.Resource, error) {
	return policies.Read("in.yaml", strings.NewReader(text), options)
}

func TestEachResourceGetsThePolicyOfItsRules(t *testing.T) {
	found, err := read("\ufeff"+etl+"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}\n"+shared, policies.Options{Namespace: "jobs"})
	require.NoError(t, err)
	require.Len(t, found, 2)
	assert.Equal(t, []ports.Key{{Namespace: "jobs", Name: "etl"}, {Namespace: "jobs", Name: "shared"}}, []ports.Key{found[0].Key, found[1].Key})
	assert.Nil(t, found[0].Cluster)
	assert.Nil(t, found[1].Application)
	assert.True(t, found[0].Application.Settings.Queueing, "rules that are called directly must ask for quota")
	assert.Empty(t, found[1].Cluster.Invalid)
	assert.EqualValues(t, 2, found[1].Cluster.Demand.PodSets[1].Count)
}

func TestDefaultsInTheTextAndTheSettingsApply(t *testing.T) {
	settings := config.Defaults()
	settings.KueueEnabled, settings.Reconciler.Interval = true, time.Hour
	found, err := read(etl+`---
apiVersion: firesteel-operator.github.io/v1alpha1
kind: SparkDefaults
metadata: {name: default}
spec:
  sparkConf: {spark.executor.cores: "4"}
  activeDeadlineSeconds: 60
`, policies.Options{Settings: &settings})
	require.NoError(t, err)
	policy := found[0].Application
	assert.EqualValues(t, 4000, policy.Demand.PodSets[1].Footprint["cpu"])
	assert.EqualValues(t, time.Minute, policy.Deadline)
	assert.Equal(t, time.Hour, policy.Settings.Interval)
}

func TestAProblemNamesItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(etl, "10g", "lots", 1):           "in.yaml:14: SparkApplication etl: spec.sparkConf[spark.executor.memory]",
		strings.Replace(etl, "mainClass", "mainClas", 1): "in.yaml:8: SparkApplication etl: spec.mainClas",
		etl + "---\na: [\n":                              "in.yaml:16: ",
		"\x00\x01":                                       "in.yaml",
		"":                                               "in.yaml: holds no SparkApplication",
	} {
		found, err := read(text, policies.Options{})
		assert.ErrorContains(t, err, want)
		assert.Nil(t, found)
	}
}
