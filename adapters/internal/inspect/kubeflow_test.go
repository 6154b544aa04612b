package inspect_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/inspect"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
)

// findingsIn inspects Kubeflow's applications and servers in a text, and counts them.
func findingsIn(t *testing.T, settings config.Settings, text string) (errors, warnings []string, count int) {
	t.Helper()
	inspector := inspect.Inspector{Settings: settings, Namespace: "jobs"}
	for document, err := range (manifest.File{Name: "job.yaml", Text: []byte(text)}).Documents() {
		require.NoError(t, err)
		if document.Kind != "SparkApplication" && document.Kind != "SparkConnect" {
			continue
		}
		result := inspector.Inspect(document)
		require.True(t, result.Ours)
		require.Equal(t, result.Refused(), len(result.Objects) == 0)
		count++
		for _, finding := range result.Findings {
			if finding.Warning {
				warnings = append(warnings, finding.String())
			} else {
				errors = append(errors, finding.String())
			}
		}
	}
	return errors, warnings, count
}

func textsIn(t *testing.T, folder string) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	texts := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		texts[filepath.Base(path)] = string(text)
	}
	return texts
}

func TestOurKubeflowExamplesAreValidWithoutAWarning(t *testing.T) {
	for name, text := range textsIn(t, "../../../examples/kubeflow") {
		errors, warnings, _ := findingsIn(t, config.Defaults(), text)
		assert.Empty(t, append(errors, warnings...), name)
	}
}

func TestKubeflowsExamplesAreValid(t *testing.T) {
	folder := os.Getenv("JAVA_OPERATOR_FILES")
	if folder == "" {
		t.Skip("set JAVA_OPERATOR_FILES to a folder with Kubeflow's examples in kubeflow/examples")
	}
	batching := config.Defaults()
	batching.Kubeflow.BatchScheduler = config.BatchScheduler{Enabled: true, KubeSchedulerNames: []string{"kube-scheduler"}}
	placeholder, total := regexp.MustCompile(`\{[A-Z_]+\}`), 0
	for name, text := range textsIn(t, filepath.Join(folder, "kubeflow", "examples")) {
		for _, settings := range []config.Settings{config.Defaults(), batching} {
			errors, _, count := findingsIn(t, settings, placeholder.ReplaceAllString(text, "example"))
			assert.Empty(t, errors, name)
			total += count
		}
	}
	assert.NotZero(t, total)
}

func TestAnExportOfALiveClusterShowsWhatATakeoverWouldRefuse(t *testing.T) {
	exported := func(name, spec, state string) string {
		metadata := `"name":"` + name + `","uid":"1","resourceVersion":"7","generation":2,"creationTimestamp":"2026-01-01T00:00:00Z","labels":{"kueue.x-k8s.io/queue-name":"q"},` +
			`"managedFields":[{"manager":"spark-operator","operation":"Update","subresource":"status","fieldsType":"FieldsV1","fieldsV1":{"f:status":{}}}]`
		text := kubeflowApplication(`"deps":{},"restartPolicy":{"type":"Never"}`+more(spec), `"cores":1,"template":{"metadata":{"creationTimestamp":null},"spec":{"containers":null}}`)
		return strings.TrimSuffix(strings.Replace(text, `"name":"job"`, metadata, 1), "}") +
			`,"status":{"applicationState":{"state":"` + state + `"},"driverInfo":{"podName":"a-driver"},"executorState":{"a-exec-1":"RUNNING"},"terminationTime":null}}`
	}
	errors, warnings, count := findingsIn(t, config.Defaults(), `{"apiVersion":"v1","kind":"List","metadata":{"resourceVersion":""},"items":[`+
		exported("runs", `"dynamicAllocation":{"enabled":true}`, "RUNNING")+","+exported("ended", "", "COMPLETED")+","+exported("refused", `"mode":"client"`, "RUNNING")+"]}")
	assert.Equal(t, 3, count)
	assert.Empty(t, warnings)
	assert.Equal(t, []string{`spec.mode: "client": client mode is not supported; remove the field, or write cluster`}, errors)
}

func TestASecretInAnyOfKubeflowsMapsIsRedacted(t *testing.T) {
	const application = `{"apiVersion":"sparkoperator.k8s.io/v1beta2","kind":"SparkApplication","metadata":{"name":"job"},"spec":SPEC}`
	const schedule = `{"apiVersion":"sparkoperator.k8s.io/v1beta2","kind":"ScheduledSparkApplication","metadata":{"name":"job"},"spec":{"schedule":"@daily","template":SPEC}}`
	for _, fields := range []string{
		`"hadoopConf":{"fs.s3a.encryption.key":"hunter2hunter2"},"driver":{}`,
		`"hadoopConf":{"fs.azure.sas.data.store":"hunter2hunter2"},"driver":{}`,
		`"driver":{"envVars":{"DB_PASS":"hunter2hunter2"}}`,
		`"sparkConf":{"spark.redaction.regex":"mine"},"driver":{"serviceAnnotations":{"mine":"hunter2hunter2"}}`,
	} {
		spec := `{"type":"Python","sparkVersion":"4.1.2","image":"spark","mainApplicationFile":"local:///a.py","executor":{"memory":"hunter2hunter2"},` + fields + "}"
		for _, text := range []string{application, schedule} {
			for document, err := range (manifest.File{Name: "job.json", Text: []byte(strings.Replace(text, "SPEC", spec, 1))}).Documents() {
				require.NoError(t, err)
				findings := fmt.Sprint((&inspect.Inspector{Settings: config.Defaults()}).Inspect(document).Findings)
				assert.Contains(t, findings, `executor.memory: "<redacted>"`, document.Kind, fields)
			}
		}
	}
}
