package inspect_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
)

// costly is a manifest of at most 1.5 MiB that once took, or could take, seconds or gigabytes.
type costly struct {
	name, text string
	// says is a pattern for the refusal. It is empty for a valid manifest.
	says string
}

func costlyManifests() []costly {
	const version, volume = "{{SPARK_VERSION}}", k + "driver.volumes.persistentVolumeClaim.v#."
	rep, mega := strings.Repeat, 1_000_000
	selfVersion := `"runtimeVersions":{"sparkVersion":"` + rep(version, 380) + `"}`
	nested := func(depth int, core string) string { return rep("[", depth) + core + rep("]", depth) }
	return []costly{
		{"version in itself", application(setting(k+"container.image", rep(version, 380)), selfVersion), `sparkVersion: has 6460 characters, and the limit is 63`},
		{"version in a cluster", cluster(setting(k+"container.image", rep(version, 380)), selfVersion), `sparkVersion: has 6460 characters, and the limit is 63`},
		{"placeholders", application(setting(k+"driver.annotation.a", rep("{{APP_ID}}", 140_000)), ""), `annotation.a\]: .*140000 placeholders.* limit is 5000`},
		{"objects", application(times(3000, setting(k+"driver.label.l#", "v")), `"configMapSpecs":[`+times(3000, `{"name":"c#"}`)+`]`), `configMapSpecs: .*3003 objects, and the limit is 1000`},
		{"label copies", application(times(3000, setting(k+"driver.label.l#", "v")), `"configMapSpecs":[`+times(900, `{"name":"c#"}`)+`]`), `configMapSpecs: .*limit is 100000 copies`},
		{"label bytes", application(setting(k+"driver.label.l", rep("v", mega)), `"configMapSpecs":[`+times(900, `{"name":"c#"}`)+`]`), `configMapSpecs: .* 8 MiB`},
		{"most label copies", application(times(90, setting(k+"driver.label.l#", rep("v", 63))), `"driverHttpRouteList":[`+times(495, route)+`]`), ``},
		{"claims", application(times(6000, setting(volume+"mount.path", "/#")+","+setting(volume+"options.claimName", "c#")), ""), ``},
		{"files", application("", `"files":"`+times(80_000, "s3a://b/#")+`"`), `spec.files: has 80000 entries, and the limit is 10000`},
		{"longest files", application("", `"files":"`+times(10_000, "s3a://b/%20"+rep("a", 80)+"#")+`"`), ``},
		{"local files", application(setting("spark.jars", times(10_000, "/"+rep("a", 80)+"#")), ""), `(?s)spark.jars.*past the limit of 100;`},
		{"local folders", application(setting("spark.local.dir", times(4000, "/a"))+","+times(4000, setting("spark.s#", "v")), ""), `two volumes are mounted there`},
		{"more local folders", application(setting("spark.local.dir", times(400_000, "/a")), ""), `spark.local.dir\]: has 400000 entries, and the limit is 10000`},
		{"pull secrets", application(setting(k+"container.image.pullSecrets", times(400_000, "a")), ""), `pullSecrets\]: has 400000 entries`},
		{"steps", application(setting(k+"driver.pod.excludedFeatureSteps", times(10_000, "a#"))+","+setting(k+"driver.pod.featureSteps", times(10_000, "a#")), ""), ``},
		{"references", application(setting("spark.jars", rep("${spark.a}", 1000))+","+setting("spark.a", rep("${spark.b}", 1000))+","+setting("spark.b", rep("b", 1000)), ""), `spark.jars\]: .* 1 MiB for all settings`},
		{"references to blanks", application(setting(k+"executor.scheduler.name", rep("${spark.a}", 10_000))+","+setting("spark.a", rep(" ", 800_000)), ""), `scheduler.name\]: .* 1 MiB for all settings`},
		{"references to variables", application(setting(k+"driver.scheduler.name", rep("${env:A}", 10_000)), ""), ``},
		{"one resource's keys", application(setting("spark.driver.resource.r.amount", "1")+","+setting("spark.driver.resource.r.vendor", rep("v", 400_000))+","+times(10_000, setting("spark.driver.resource.r.k#", "v")), ""), `r.vendor.*not a domain`},
		{"near misses", application(times(24_000, setting(k+"executor.limit.c#", "v")), ""), ``},
		{"settings", application(times(39_000, setting("spark.s#", "v")), ""), `spec.sparkConf: takes the spec past the limit of 25000 values`},
		{"long key", application(setting(rep("k", mega), "v"), ""), `this key has 1000000 bytes, and the limit is 1024`},
		{"empty containers", application("", driver(`"containers":[`+times(480_000, "{}")+`]`)), `containers"?: takes the \w+ past the limit of \d+ (values|containers)`},
		{"most containers", application("", driver(`"containers":[`+times(1000, "{}")+`]`)), `not a valid and unique container name`},
		{"a cluster's containers", cluster("", workers(`"containers":[`+times(24_900, "{}")+`]`)), `containers: takes the pod past the limit of 1000 containers`},
		{"init containers", application("", driver(`"initContainers":[{"name":"s","image":"i","restartPolicy":"Always","resources":{"limits":{`+times(9000, `"a/r#":1`)+`}}},`+times(999, `{"name":"c#","image":"i"}`)+`]`)), ``},
		{"init containers with requests", application("", driver(`"initContainers":[{"name":"s","image":"i","restartPolicy":"Always","resources":{"limits":{`+times(9000, `"a/r#":1`)+`}}},`+times(999, `{"name":"c#","image":"i","resources":{"limits":{"cpu":1}}}`)+`]`)), ``},
		{"mounts", application("", driver(`"containers":[{"name":"`+rep("c", mega)+`","volumeMounts":[`+times(8000, `{"name":"v#"}`)+`]}]`)), `which the pod lacks`},
		{"unknown fields", application("", driver(times(24_000, `"containerz#":1`))), ``},
		{"numbers", application("", driver(`"x":[`+times(700_000, "1")+`]`)), `x"?: takes the \w+ past the limit of \d+ values`},
		{"digits", application("", driver(`"x":1,"containers":[{"name":"c","args":["`+times(14_000, rep("1", 99))+`"]}]`)), ``},
		{"exponent", application("", driver(`"overhead":{"cpu":"1e999999999`+"\u00a0"+`"}`)), `cpu: .*not a Kubernetes quantity`},
		{"depth", application("", driver(`"x":`+nested(9994, ""))), `nested deeper than the limit of 100 levels`},
		{"deep negative", application("", driver(`"x":`+nested(90, `{"a":-1,"b":"`+rep("b", mega)+`"}`))), ``},
		{"pod group", application(setting(k+"scheduler.volcano.podGroupTemplateJson", `{"spec":{"x":[`+times(400_000, "1")+`]}}`), ""), `podGroupTemplateJson\].spec.x: takes the spec past the limit of 25000 values`},
		{"workload", application(times(8000, setting(k+"node.selector.s#", rep("v", 63))), ""), `podTemplateSpec: the pods take \d+ bytes in Kueue's Workload, and the limit is 1 MiB`},
		{"a cluster's workload", cluster("", workers(`"containers":[{"name":"worker","args":["`+rep("a", 1_100_000)+`"]}]`)), `workerSpec.statefulSetSpec.template: .*Workload`},
		{"a cluster's settings", cluster(setting("spark.a", rep("$a", 700_000)), ""), `sparkConf: is over 128 KiB`},
		{"a cluster's options", cluster(setting("spark.a", rep("a", 120_000)), workers(`"containers":[{"name":"worker","env":[`+times(12_000, `{"name":"SPARK_WORKER_OPTS"}`)+`]}]`)), ``},
		{"a table in a ConfigMap", application("", `"configMapSpecs":[{"name":"c","data":{"t":"`+rep(`1,2,[3],{4:5}\n`, 60_000)+`","u":"`+rep("a, b ", 20_000)+`"}}]`), ``},
		{"a long name over a list", application("", driver(`"x":{"name":"`+rep("a", mega)+`","value":[`+times(24_000, "1")+`]}`)), ``},
		{"a long flag before a list", application("", driver(`"x":["-`+rep("a", mega)+`",[`+times(24_000, "1")+`]]`)), ``},
		{"a long key over a list", application("", driver(`"x":{"`+rep("a", mega)+`":[`+times(24_000, "1")+`]}`)), `the limit is 1024`},
		{"a long name over the longest list", application("", driver(`"x":{"name":"`+rep("a", 700_000)+`Env.a","value":[`+times(400_000, "1")+`]}`)), `past the limit of \d+ values`},
		{"overlapping secrets", application("", `"driverArgs":[`+times(150, `"`+rep(`\\\"pwd=a `, 900)+`"`)+`]`), ``},
		{"secret references", application(setting("spark.a", rep("pwd=$(A) ", 100_000)), ""), ``},
		{"a cluster's secret references", cluster(setting("spark.a", rep("pwd=$(A) ", 160_000)), ""), `sparkConf: is over 128 KiB`},
		{"secret arguments", cluster("", workers(`"containers":[{"name":"worker","command":["`+rep("a=1 ", 250_000)+`"],"args":["--token","a"]}]`)), ``},
		{"Kubeflow's empty sidecars", kubeflowApplication("", `"sidecars":[`+times(240_000, "{}")+`]`), `sidecars"?: takes the \w+ past the limit of \d+ (values|containers)`},
		{"Kubeflow's most sidecars", kubeflowApplication("", `"sidecars":[`+times(1000, `{"name":"c#","image":"i"}`)+`]`), ``},
		{"Kubeflow's ConfigMaps", kubeflowApplication("", `"configMaps":[`+times(4000, `{"name":"c#","path":"/#"}`)+`]`), ``},
		{"Kubeflow's variables", kubeflowApplication("", `"envVars":{`+times(3000, `"V#":"v"`)+`},"env":[`+times(3000, `{"name":"W#","value":"$(V#)"}`)+`]`), ``},
		{"Kubeflow's versions", kubeflowApplication("", `"image":"`+rep(version, 40_000)+`"`), `image: .*placeholders.* limit is 5000`},
		{"Kubeflow's labels", strings.Replace(kubeflowApplication("", ""), `"name"`, `"labels":{`+times(30_000, `"l#":""`)+`},"name"`, 1), `metadata.labels: .*the limit is 1000`},
		{"secrets", application(times(10_000, setting("spark.s#.password", "secret-value-#"))+","+times(200, setting(k+"driver.label.!#", rep("v", 2000))), ""), `not a valid label`},
	}
}

const route = `{"serviceMetadata":{"name":"s#"},"serviceSpec":{"ports":[{"port":80}]},"httpRouteMetadata":{"name":"r#"},"httpRouteSpec":{"parentRefs":[{"name":"g"}]}}`

func TestACostlyManifestIsValidOrRefusedByFieldAndLimit(t *testing.T) {
	settings := settings(t)
	for _, c := range costlyManifests() {
		require.Less(t, len(c.text), 3<<19, "%s must fit into etcd", c.name)
		for who, said := range map[string]string{"validate": validate(settings, c.text), "the operator": operate(settings, c.text)} {
			assert.Less(t, len(said), 64<<10, "%s on %s", who, c.name)
			if said = said[:min(len(said), 64<<10)]; c.says == "" {
				assert.Empty(t, said, "%s on %s", who, c.name)
			} else {
				assert.Regexp(t, c.says, said, "%s on %s", who, c.name)
			}
		}
	}
}

func TestMarksInsideYAMLStringsAreNoValues(t *testing.T) {
	data := func(value string) string {
		return "apiVersion: spark.apache.org/v1\nkind: SparkApplication\nmetadata: {name: job}\nspec:\n  mainClass: Main\n  runtimeVersions: {sparkVersion: 4.1.2}\n" +
			"  sparkConf: {" + k + "container.image: spark}\n  configMapSpecs:\n  - name: c\n    data:\n      t: " + value + "\n"
	}
	settings, many := settings(t), 45_000
	for _, value := range []string{
		"|\n" + strings.Repeat("       - 1\n", many), ">-\n\n" + strings.Repeat("       a,\n", many), times(many, "a"), "'" + times(many, "''") + "'",
		`"` + times(many, `\"`) + `"`, "a\n" + strings.Repeat("       b,\n", many), "a # " + times(many, "a"),
	} {
		assert.Empty(t, validate(settings, data(value)), value[:20])
	}
	for _, value := range []string{"\n" + strings.Repeat("      - 1\n", many), "[" + times(many, "a") + "]", "[\n" + strings.Repeat("       a,\n", many) + "]"} {
		assert.Contains(t, validate(settings, data(value)), `"t": takes the resource past the limit of 40000 values`, value[:20])
	}
}

// collection is a list or a map of a manifest, with the size that a large real one has.
type collection struct {
	name  string
	usual int
	with  func(count int) string
}

func collections() []collection {
	conf := func(key, value string) func(int) string {
		return func(n int) string { return application(times(n, setting(key, value)), "") }
	}
	joined := func(key, item string) func(int) string {
		return func(n int) string { return application(setting(key, times(n, item)), "") }
	}
	field := func(build func(conf, spec string) string, frame, item string) func(int) string {
		return func(n int) string { return build("", strings.Replace(frame, "@", times(n, item), 1)) }
	}
	const claim = k + "driver.volumes.persistentVolumeClaim.v#."
	all := []collection{
		{"settings", 300, conf("spark.hadoop.s#", "value")},
		{"labels", 30, conf(k+"driver.label.l#", "v")},
		{"annotations", 30, conf(k+"executor.annotation.a#", "{{APP_ID}}")},
		{"selectors", 30, conf(k+"node.selector.s#", "v")},
		{"variables", 100, conf(k+"driverEnv.V#", "v")},
		{"secret variables", 30, conf(k+"driver.secretKeyRef.V#", "s:k")},
		{"secrets", 30, conf(k+"driver.secrets.s#", "/s#")},
		{"resources", 5, conf("spark.executor.resource.r#.amount", "0")},
		{"jars", 300, joined("spark.jars", "s3a://bucket/#.jar")},
		{"references", 30, joined("spark.jars", "s3a://${spark.app.id}/#.jar")},
		{"local folders", 30, joined("spark.local.dir", "/d#")},
		{"pull secrets", 10, joined(k+"container.image.pullSecrets", "s#")},
		{"claims", 30, func(n int) string {
			return application(times(n, setting(claim+"mount.path", "/#")+","+setting(claim+"options.claimName", "c#")+","+
				setting(claim+"options.sizeLimit", "1Gi")+","+setting(claim+"options.storageClass", "s")), "")
		}},
		{"files", 300, field(application, `"files":"@"`, "s3a://bucket/#")},
		{"arguments", 100, field(application, `"driverArgs":[@]`, `"a#"`)},
		{"ConfigMaps", 50, field(application, `"configMapSpecs":[@]`, `{"name":"c#","data":{"a":"b"}}`)},
		{"ConfigMap keys", 100, field(application, `"configMapSpecs":[{"name":"c","data":{@}}]`, `"k#":"v"`)},
		{"Ingresses", 10, field(application, `"driverServiceIngressList":[@]`, `{"serviceMetadata":{"name":"s#"},"serviceSpec":{"ports":[{"port":80}]},"ingressMetadata":{"name":"i#"}}`)},
		{"HTTP routes", 10, field(application, `"driverHttpRouteList":[@]`, route)},
		{"gRPC routes", 10, field(application, `"driverGrpcRouteList":[@]`, strings.ReplaceAll(route, "httpRoute", "grpcRoute"))},
		{"cluster settings", 300, func(n int) string { return cluster(times(n, setting("spark.s#", "v")), "") }},
		{"cluster ports", 10, field(cluster, `"masterSpec":{"serviceSpec":{"ports":[@]}}`, `{"name":"p#","port":1#}`)},
		{"cluster rules", 30, field(cluster, `"workerSpec":{"networkPolicy":{"ingress":[@]}}`, `{"from":[{"podSelector":{"matchLabels":{"a":"v#"}}}]}`)},
	}
	for _, list := range []struct {
		name        string
		usual       int
		frame, item string
	}{
		{"containers", 10, `"containers":[@]`, `{"name":"c#","image":"i"}`},
		{"init containers", 10, `"initContainers":[@]`, `{"name":"c#","image":"i","resources":{"limits":{"a/r#":1}}}`},
		{"variables", 100, `"initContainers":[{"name":"c","image":"i","env":[@]}]`, `{"name":"V#","value":"v"}`},
		{"volumes", 30, `"volumes":[@]`, `{"name":"v#","emptyDir":{}}`},
		{"tolerations", 30, `"tolerations":[@]`, `{"key":"t#","operator":"Exists"}`},
	} {
		all = append(all,
			collection{"driver " + list.name, list.usual, field(application, driver(list.frame), list.item)},
			collection{"executor " + list.name, list.usual, field(application, strings.Replace(driver(list.frame), "driver", "executor", 1), list.item)},
			collection{"worker " + list.name, list.usual, field(cluster, workers(list.frame), list.item)})
	}
	return all
}

func TestTenTimesTheUsualSizeIsValid(t *testing.T) {
	settings := settings(t)
	for _, c := range collections() {
		text := c.with(10 * c.usual)
		asYAML, err := yaml.JSONToYAML([]byte(text))
		require.NoError(t, err)
		assert.Empty(t, validate(settings, string(asYAML)), c.name)
		assert.Empty(t, operate(settings, text), c.name)
	}
}

func TestABadValueInAStoredResourceIsNamedAndNeverReadAsZero(t *testing.T) {
	stored := application("", `"applicationTolerations":{"ttlAfterStopMillis":"never","resourceRetainPolicy":"Always"}`)
	assert.Contains(t, operate(settings(t), stored), "cannot be read: spec.applicationTolerations.ttlAfterStopMillis must be a whole number")
	app, err := apache.Applications.Salvage([]byte(stored))
	require.NoError(t, err)
	assert.Equal(t, &v1.ApplicationTolerations{ResourceRetainPolicy: "Always"}, app.(*apache.SparkApplication).Spec.ApplicationTolerations)

	_, err = apache.Clusters.Salvage([]byte(`{"metadata":{"name":"a"},"status":{"launch":5}}`))
	require.ErrorContains(t, err, "status.launch must be a mapping")
	_, err = apache.Clusters.Salvage([]byte(`{"metadata":{"name":"a","deletionTimestamp":"2026-01-01T00:00:00Z"},"status":{"launch":5}}`))
	assert.NoError(t, err, "it can still be deleted")
}
