package platform_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/platform"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

const image = "sparkConf: {spark.kubernetes.container.image: team-image}\n"

func job(t *testing.T, spec string) *apache.SparkApplication {
	t.Helper()
	app := &apache.SparkApplication{}
	app.Namespace, app.Name, app.Labels = "jobs", "job", map[string]string{"team": "data", "tier": "batch"}
	require.NoError(t, yaml.Unmarshal([]byte("pyFiles: local:///job.py\nruntimeVersions: {sparkVersion: 4.1.2}\n"+spec), &app.Spec))
	return app
}

// options names the defaults d0, d1 and so on, and lists them backwards.
func options(t *testing.T, ofOperator string, specs ...string) kinds.Options {
	t.Helper()
	listed := &platform.Listed{OfOperator: platform.OperatorDefaults(config.Settings{SparkDefaults: ofOperator})}
	for i := len(specs) - 1; i >= 0; i-- {
		d := &platform.Defaults{}
		d.Namespace, d.Name = "jobs", "d"+strconv.Itoa(i)
		require.NoError(t, yaml.Unmarshal([]byte(specs[i]), &d.Spec))
		_ = d.Prepare(nil)
		listed.Add(d)
	}
	return kinds.Options{Defaults: listed}
}

func TestTheApplicationWinsThenItsNamespaceByNameThenTheOperator(t *testing.T) {
	o := options(t, `{"sparkConf": {"a": "operator", "b": "operator", "c": "operator", "d": "operator"}}`,
		"sparkConf: {a: first, b: first}", "sparkConf: {a: second, b: second, c: second}", "{selector: {matchLabels: {tier: web}}, sparkConf: {e: other}}")
	app := job(t, "sparkConf: {a: own}")
	inheritance := o.Inheritance(app)
	merged, err := inheritance.Apply(app)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"a": "own", "b": "first", "c": "second", "d": "operator"}, merged.Job(kinds.Options{}).Conf)
	assert.Equal(t, "d0,d1,(operator)", inheritance.Sources)
	assert.Equal(t, job(t, "sparkConf: {a: own}"), app)
	assert.Equal(t, app.SpecDigest(), kinds.Inspect(app, o).Digest)
}

func TestTemplatesMergeTolerationsAddUpAndLabelsPropagate(t *testing.T) {
	pod, rendering := driverOf(t, job(t, `
sparkConf: {spark.kubernetes.container.image: own-image}
driverSpec: {podTemplateSpec: {spec: {tolerations: [{key: own}, {key: both}], containers: [{name: spark, env: [{name: A, value: own}]}]}}}`), options(t, "", `
propagateLabels: [team, absent]
sparkConf: {spark.kubernetes.driver.container.image: team-image}
driverSpec: {podTemplateSpec: {spec: {tolerations: [{key: both}, {key: team}], containers: [{name: spark, env: [{name: A, value: team}, {name: B, value: team}]}]}}}`))
	driver := rendering.Templates["driver"]
	assert.Equal(t, []corev1.Toleration{{Key: "own"}, {Key: "both"}, {Key: "team"}}, driver.Spec.Tolerations)
	require.Len(t, driver.Spec.Containers, 1)
	assert.Equal(t, "own-image", driver.Spec.Containers[0].Image)
	assert.Subset(t, pod.Spec.Containers[0].Env, []corev1.EnvVar{{Name: "A", Value: "own"}, {Name: "B", Value: "team"}})
	for _, template := range rendering.Templates {
		assert.Equal(t, "data", template.Labels["team"])
		assert.NotContains(t, template.Labels, "absent")
	}
}

func TestRulesAreStoredWithTheAttemptAndAFilledInValueGivesWay(t *testing.T) {
	o := options(t, "", image+"activeDeadlineSeconds: 60\napplicationTolerations: {ttlAfterStopMillis: 1000, restartConfig: {restartPolicy: OnFailure, unlimitedRestarts: true}}")
	launched := func(spec string) application.Policy {
		app := job(t, spec)
		require.NoError(t, json.Unmarshal(app.EncodeStatus(lifecycle.Status{Inherited: kinds.Inspect(app, o).Inherited}), &app.Status))
		return app.Policy(kinds.Options{})
	}
	policy := launched("applicationTolerations: {ttlAfterStopMillis: -1, restartConfig: {maxRestartAttempts: 1}}")
	assert.Equal(t, new(time.Second), policy.Retention.Resource)
	assert.Equal(t, time.Minute, policy.Deadline)
	assert.EqualValues(t, "OnFailure", policy.Restart.When)
	assert.EqualValues(t, 1, policy.Restart.MaxAttempts)

	policy = launched("activeDeadlineSeconds: 0\napplicationTolerations: {ttlAfterStopMillis: -2}")
	assert.Nil(t, policy.Retention.Resource)
	assert.Zero(t, policy.Deadline)
}

func TestAJobWaitsForAFaultOfItsDefaultsAndFailsForItsOwn(t *testing.T) {
	for _, c := range []struct {
		own, ofOperator, defaults, says string
		waits                           bool
	}{
		{"", "", "sparkConf: {spark.kubernetes.container.image: i, spark.driver.memory: lots}", "(with SparkDefaults d0)", true},
		{"sparkConf: {spark.kubernetes.executor.limit.cores: '1'}", "", "sparkConf: {spark.kubernetes.container.image: i, spark.kubernetes.executor.request.cores: '2'}", "limit.cores", true},
		{"", "", "sparkConf: {spark.kubernetes.container.image: ''}", "image", true},
		{image, "", "selector: {matchExpressions: [{key: a, operator: in}]}", "SparkDefaults d0 is invalid: spec.selector", true},
		{image, "", "propagateLabels: [kueue.x-k8s.io/queue-name]", "spec.propagateLabels[0]", true},
		{image, `{"sparkconf": {}}`, "{}", "(operator) is invalid: spec.sparkconf", true},
		{image, `{"applicationTolerations": {"restartConfig": {"restartPolicy": "always"}}}`, "{}", "restartPolicy", true},
		{image + "driverSpec: {podTemplateSpec: {spec: {volumes: [{name: {}}]}}}", "", "driverSpec: {podTemplateSpec: {spec: {volumes: [{name: {}}]}}}", "cannot be merged", true},
		{"sparkConf: {spark.driver.memory: lots}", "", image, "spark.driver.memory", false},
		{"executorSpec: {podTemplateSpec: {spec: {nodeSelector: []}}}", "", image, "nodeSelector", false},
		{"", "", "{}", "image", false},
	} {
		findings := kinds.Inspect(job(t, c.own), options(t, c.ofOperator, c.defaults))
		assert.Contains(t, findings.Invalid, c.says)
		assert.Equal(t, c.waits, findings.AwaitsDefaults, findings.Invalid)
	}
}

func driverOf(t *testing.T, app *apache.SparkApplication, o kinds.Options) (*corev1.Pod, kinds.Rendering) {
	t.Helper()
	rendering, err := kinds.Render(app, o)
	require.NoError(t, err)
	return rendering.Objects[slices.IndexFunc(rendering.Objects, func(o render.Object) bool { return o.GetName() == "job-0-driver" })].(*corev1.Pod), rendering
}

func TestNoDefaultSettingBeatsTheApplicationsTemplate(t *testing.T) {
	driver, rendering := driverOf(t, job(t, `driverSpec: {podTemplateSpec: {metadata: {labels: {a: own}, annotations: {b: own}},
  spec: {serviceAccountName: own, schedulerName: own, nodeSelector: {pool: own}, containers: [{name: main, image: own}]}}}`), options(t, "", `
propagateLabels: [team]
sparkConf:
  spark.kubernetes.container.image: team
  spark.kubernetes.authenticate.driver.serviceAccountName: team
  spark.kubernetes.scheduler.name: team
  spark.kubernetes.node.selector.pool: team
  spark.kubernetes.driver.label.a: team
  spark.kubernetes.driver.label.team: team
  spark.kubernetes.driver.annotation.b: team`))
	spec, executor := driver.Spec, rendering.Templates["executor"].Spec
	for _, value := range []string{driver.Labels["a"], driver.Annotations["b"], spec.ServiceAccountName, spec.SchedulerName, spec.NodeSelector["pool"], spec.Containers[0].Image} {
		assert.Equal(t, "own", value)
	}
	assert.Equal(t, "data", driver.Labels["team"])
	assert.Equal(t, "team", executor.NodeSelector["pool"])
	assert.Equal(t, "team", executor.Containers[0].Image)
}

func TestSparksContainerMergesUnderAnyNameAndADeletionReachesEveryLayer(t *testing.T) {
	o := options(t, "", "driverSpec: {podTemplateSpec: {spec: {priorityClassName: low}}}", image+`driverSpec: {podTemplateSpec: {spec: {
  volumes: [{name: events, emptyDir: {}}], containers: [{name: team, env: [{name: A, value: team}]}, {name: agent, image: agent}]}}}`)
	for _, container := range []string{"{name: own, workingDir: /own}", "{workingDir: /own}"} {
		driver, _ := driverOf(t, job(t, "driverSpec: {podTemplateSpec: {spec: {volumes: [{name: events, $patch: delete}], containers: ["+container+"]}}}"), o)
		require.Len(t, driver.Spec.Containers, 2)
		spark := driver.Spec.Containers[1]
		assert.Equal(t, "/own", spark.WorkingDir)
		assert.Contains(t, spark.Env, corev1.EnvVar{Name: "A", Value: "team"})
		assert.False(t, slices.ContainsFunc(driver.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == "events" }))
	}
}

func TestNoDefaultVoidsWhatTheApplicationAsksFor(t *testing.T) {
	o := options(t, "", `
sparkConf: {spark.executor.instances: "2"}
applicationTolerations: {instanceConfig: {initExecutors: 2}, restartConfig: {restartPolicy: OnFailure, maxRestartOnFailure: 1}}`)
	merged := func(spec string) kinds.Application {
		app, err := o.Inheritance(job(t, spec)).Apply(job(t, spec))
		require.NoError(t, err)
		return app
	}
	assert.Zero(t, merged("sparkConf: {spark.executor.instances: '1'}").Policy(kinds.Options{}).Executors.Initial)
	assert.Equal(t, "5", merged("applicationTolerations: {instanceConfig: {initExecutors: 5}}").Job(kinds.Options{}).Conf["spark.executor.instances"])
	assert.Nil(t, merged("applicationTolerations: {restartConfig: {unlimitedRestarts: true}}").Policy(kinds.Options{}).Restart.MaxOnFailure)
	assert.EqualValues(t, "Never", merged("applicationTolerations: {resourceRetainPolicy: Always}").Policy(kinds.Options{}).Restart.When)
}

func TestAJobThatHasRunTakesNoNewDeadline(t *testing.T) {
	policy := application.DefaultPolicy()
	policy.Finalizer, policy.Suspend, policy.Inherited = true, true, lifecycle.Inherited{Digest: "new", Deadline: time.Hour}
	for ran, deadline := range map[time.Duration]time.Duration{0: time.Hour, 48 * time.Hour: 0} {
		next := application.Decide(policy, lifecycle.Status{RunTime: ran}, application.Observed{Results: plan.Results{plan.LookAtPods: nil}}, time.Now())
		assert.Equal(t, lifecycle.Inherited{Digest: "new", Deadline: deadline}, next.Status.Inherited)
	}
}
