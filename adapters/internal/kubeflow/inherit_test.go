package kubeflow_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/platform"
)

func teamDefaults(t *testing.T, more string) kinds.Options {
	t.Helper()
	defaults := &platform.Defaults{}
	defaults.Name = "team"
	require.NoError(t, yaml.Unmarshal([]byte(`
driverSpec:
  disruptionBudget: true
  podTemplateSpec:
    spec:
      tolerations: [{key: team, operator: Exists}]
      volumes: [{name: data, emptyDir: {medium: Memory}}]
      containers: [{name: spark, env: [{name: TEAM, value: a}]}, {name: ship, image: team}]
sparkConf:
  spark.kubernetes.container.image: team
  spark.kubernetes.executor.container.image: team
  spark.kubernetes.container.image.pullPolicy: Never
  spark.kubernetes.authenticate.driver.serviceAccountName: team
  spark.kubernetes.driver.node.selector.pool: team
  spark.executor.memoryOverheadFactor: "2"
  spark.driver.cores: "3"
  spark.executor.memory: 4g
  spark.executor.instances: "5"
  spark.jars: "local:///team.jar"
`+more), &defaults.Spec))
	require.Empty(t, defaults.Prepare(nil))
	options := kinds.Options{Defaults: &platform.Listed{Objects: []*platform.Defaults{defaults}}}
	options.Kubeflow.DriverDisruptionBudget, options.Kubeflow.DefaultServiceAccount = true, "fallback"
	return options
}

func launchHeir(t *testing.T, spec string, options kinds.Options) launched {
	t.Helper()
	app := jobWith(t, spec)
	written := app.DeepCopyObject()
	heir, err := options.Inheritance(app).Apply(app)
	require.NoError(t, err)
	assert.Equal(t, written, app)
	return launch(t, heir, options)
}

func TestSparkDefaultsWinOverKubeflowsOwn(t *testing.T) {
	l := launchHeir(t, "image: null", teamDefaults(t, ""))
	assert.Subset(t, l.settings, map[string]string{
		"spark.driver.cores": "3", "spark.executor.memory": "4g", "spark.executor.instances": "5", "spark.jars": "local:///team.jar,local:///app.jar",
	})
	main := containerOf(t, l.Driver.Spec, "spark-kubernetes-driver")
	assert.Equal(t, []string{"team", "team", "a"}, []string{main.Image, l.Driver.Spec.ServiceAccountName, variablesOf(main)["TEAM"]})
	assert.Contains(t, kindsAndNames(l.Beside), "PodDisruptionBudget/app-driver")
	assert.Empty(t, l.Warnings)
}

func TestTheJobsFieldsWinOverSparkDefaults(t *testing.T) {
	l := launchHeir(t, `
imagePullPolicy: Always
memoryOverheadFactor: "0.5"
nodeSelector: {pool: own}
dynamicAllocation: {enabled: false}
driverPodDisruptionBudget: false
volumes: [{name: data, emptyDir: {}}]
executor: {instances: 1, memory: 1g}
driver:
  cores: 1
  tolerations: [{key: own, operator: Exists}]
  volumeMounts: [{name: data, mountPath: /data}]
  sidecars: [{name: ship, image: own}]
  template: {spec: {serviceAccountName: own, containers: [{name: side, image: side}, {name: spark-kubernetes-driver}]}}`,
		teamDefaults(t, "  spark.dynamicAllocation.enabled: 'true'"))
	driver, executor := l.Driver.Spec, l.executor.Spec.Containers[0]
	main := containerOf(t, driver, "spark-kubernetes-driver")
	assert.Equal(t, []string{"spark:4.1.2", "Always", "1", "a", "own", "own", "own"}, []string{
		main.Image, string(main.ImagePullPolicy), main.Resources.Requests.Cpu().String(), variablesOf(main)["TEAM"],
		driver.ServiceAccountName, driver.NodeSelector["pool"], containerOf(t, driver, "ship").Image,
	})
	assert.Equal(t, []string{"spark:4.1.2", "1536Mi"}, []string{executor.Image, executor.Resources.Requests.Memory().String()})
	assert.Len(t, driver.Containers, 3)
	assert.Len(t, driver.Tolerations, 2)
	assert.False(t, l.DynamicAllocation)
	assert.NotContains(t, kindsAndNames(l.Beside), "PodDisruptionBudget/app-driver")
}

func TestAFaultIsBlamedOnTheJobOrOnItsDefaults(t *testing.T) {
	for spec, awaits := range map[string]bool{"image: null": true, "{driver: {memory: 1g}, sparkConf: {spark.kubernetes.container.image: own}}": false} {
		rendering, err := kinds.Render(jobWith(t, spec), teamDefaults(t, "  spark.driver.memory: lots"))
		require.Error(t, err)
		assert.Equal(t, awaits, rendering.AwaitsDefaults, err)
	}
}
