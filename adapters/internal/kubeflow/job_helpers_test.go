package kubeflow_test

import (
	"encoding/json"
	"slices"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/magiconair/properties"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
)

const k = "spark.kubernetes."

// jobWith returns a valid application, with YAML merged into its spec.
func jobWith(t testing.TB, spec string) *kubeflow.SparkApplication {
	t.Helper()
	text := []byte(`{"type": "Scala", "sparkVersion": "4.1.2", "image": "spark:{{SPARK_VERSION}}", "mainClass": "org.example.Main",
		"mainApplicationFile": "local:///app.jar", "driver": {}, "executor": {}}`)
	if spec != "" {
		patch, err := yaml.YAMLToJSON([]byte(spec))
		require.NoError(t, err)
		text, err = jsonpatch.MergePatch(text, patch)
		require.NoError(t, err)
	}
	app := &kubeflow.SparkApplication{}
	app.Name, app.Namespace, app.UID = "app", "jobs", "app-uid"
	require.NoError(t, yaml.UnmarshalStrict(text, &app.Spec))
	return app
}

// launched is a rendered attempt, with what its driver reads.
type launched struct {
	*render.Attempt
	settings map[string]string
	// executor is what Spark's builder makes of those settings and the shipped template.
	executor corev1.PodTemplateSpec
}

func launch(t testing.TB, app kinds.Application, options kinds.Options) launched {
	t.Helper()
	attempt, err := render.Application(app.Job(options), 0, nil, options.Options)
	require.NoError(t, err)
	return readBack(t, attempt)
}

func readBack(t testing.TB, attempt *render.Attempt) launched {
	t.Helper()
	files := map[string]string{}
	for _, object := range attempt.After {
		switch object := object.(type) {
		case *corev1.ConfigMap:
			for key, text := range object.Data {
				files[key] = text
			}
		case *corev1.Secret:
			for key, text := range object.Data {
				files[key] = string(text)
			}
		}
	}
	loaded, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes([]byte(files["spark.properties"]))
	require.NoError(t, err)
	in := submit.Input{AppID: attempt.AppID, Prefix: "again", SparkVersion: attempt.Driver.Labels["spark-version"], Conf: loaded.Map()}
	in.Entry.Language = submit.Language(in.Conf[k+"resource.type"])
	if text, shipped := files["podspec-configmap-key"]; shipped {
		in.Executor = &submit.Template{}
		require.NoError(t, json.Unmarshal([]byte(text), &in.Executor.Pod))
	}
	return launched{attempt, loaded.Map(), submit.Build(in, &problem.Report{}).Executors.Pod}
}

func refusals(t testing.TB, app kinds.Application, options kinds.Options) problem.List {
	t.Helper()
	rendering, err := kinds.Render(app, options)
	var problems problem.List
	require.ErrorAs(t, err, &problems)
	require.Empty(t, rendering.Objects)
	return problems
}

func fieldsIn(problems problem.List) (fields []string) {
	for _, p := range problems {
		fields = append(fields, p.Field.String())
	}
	return fields
}

func kindsAndNames(objects []render.Object) (names []string) {
	for _, object := range objects {
		names = append(names, object.GetObjectKind().GroupVersionKind().Kind+"/"+object.GetName())
	}
	return names
}

func containerOf(t testing.TB, pod corev1.PodSpec, name string) corev1.Container {
	t.Helper()
	i := slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == name })
	require.GreaterOrEqual(t, i, 0, "no container %s", name)
	return pod.Containers[i]
}

// variablesOf keeps the last of each name, as a kubelet does.
func variablesOf(container corev1.Container) map[string]string {
	values := map[string]string{}
	for _, variable := range container.Env {
		values[variable.Name] = variable.Value
	}
	return values
}

func requireYAML[T any](t testing.TB, expected string, actual T) {
	t.Helper()
	text, err := yaml.Marshal(actual)
	require.NoError(t, err)
	require.YAMLEq(t, expected, string(text))
}
