//go:build sparkversions && cluster

package sparkversions_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/sparkbuilders"
)

// spark is a JVM with one release's builders.
type spark struct{ *sparkbuilders.JVM }

func startSpark(t *testing.T, release string) *spark {
	folder := cluster.CachePath("spark-builders", release)
	classpath, err := os.ReadFile(filepath.Join(folder, "classpath"))
	require.NoError(t, err, "run make test-spark-versions")
	return &spark{sparkbuilders.Start(t, folder+":"+string(classpath))}
}

// build submits a spec with the settings that docs/submission.md says the operator adds.
// If ours is given, the executor is the one that the operator's driver would create.
func (s *spark) build(t *testing.T, release string, given spec, ours *sparkbuilders.Running) sparkbuilders.Response {
	conf := map[string]string{
		"spark.app.id": appID, k + "namespace": namespace, "spark.master": "k8s://https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT",
		"spark.authenticate": "true", "spark.io.encryption.enabled": "true",
		k + "driver.annotateExitException": "true", k + "executor.useDriverPodIP": "true", k + "executor.deleteOnTermination": "false",
	}
	for _, labels := range []string{"driver.label.", "driver.service.label.", "executor.label."} {
		conf[k+labels+"spark.operator/name"], conf[k+labels+"spark.operator/spark-app-name"] = "spark-kubernetes-operator", appName
	}
	if given.Language == "java" && given.Resource != "" {
		conf["spark.jars"] = given.Resource
	} else if given.Language == "python" && !strings.HasSuffix(given.MainClass, "PythonRunner") {
		conf["spark.submit.pyFiles"] = given.Resource
	}
	maps.Copy(conf, given.Conf)
	// spark-submit adds the main jar before it calls the builder.
	if given.Language == "java" && !strings.Contains(conf["spark.jars"], given.Resource) {
		conf["spark.jars"] += "," + given.Resource
	}
	for key, value := range conf {
		conf[key] = strings.ReplaceAll(value, "{{SPARK_VERSION}}", release)
	}
	template := func(role string) string {
		if given.Templates[role] == nil {
			return ""
		}
		return `{"apiVersion": "v1", "kind": "Pod", ` + string(templateJSON(t, given.Templates[role]))[1:]
	}
	return s.Build(t, sparkbuilders.Request{
		AppID: appID, Language: given.Language, Resource: given.Resource, MainClass: given.MainClass, Args: given.Args, ProxyUser: given.ProxyUser,
		Conf: conf, DriverTemplate: template("driver"), ExecutorTemplate: template("executor"), Running: ours,
	})
}

// templateJSON leaves out what a user would: Spark keeps a name that is written as "".
func templateJSON(t *testing.T, template *corev1.PodTemplateSpec) []byte {
	return []byte(strings.NewReplacer(`"name":"",`, "", `"containers":null`, `"containers":[]`).Replace(encode(t, template)))
}

func encode[T any](t *testing.T, value T) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}
