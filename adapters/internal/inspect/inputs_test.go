package inspect_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/internal/inspect"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
)

const k = "spark.kubernetes."

// times joins count copies of a pattern with commas. Each has its number in the place of #.
func times(count int, pattern string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = strings.ReplaceAll(pattern, "#", fmt.Sprint(i))
	}
	return strings.Join(items, ",")
}

func setting(key, value string) string { return fmt.Sprintf("%q:%q", key, value) }

// application returns a valid, queued application in JSON, with more settings and more fields in its spec.
func application(conf, spec string) string {
	return resource(v1.ApplicationKind, conf, `"mainClass":"Main"`+more(spec))
}

func cluster(conf, spec string) string {
	return resource(v1.ClusterKind, conf, `"clusterTolerations":{"instanceConfig":{"initWorkers":2,"minWorkers":2,"maxWorkers":2}}`+more(spec))
}

// kubeflowApplication returns a valid application of Kubeflow's API, with more fields in its spec and in both roles.
func kubeflowApplication(spec, role string) string {
	return `{"apiVersion":"sparkoperator.k8s.io/v1beta2","kind":"SparkApplication","metadata":{"name":"job","namespace":"jobs"},"spec":{"type":"Scala",` +
		`"sparkVersion":"4.1.2","image":"spark","mainClass":"Main","mainApplicationFile":"local:///a.jar","driver":{` + role + `},"executor":{` + role + `}` + more(spec) + `}}`
}

func resource(kind, conf, spec string) string {
	if !strings.Contains(conf, k+"container.image\"") {
		conf = setting(k+"container.image", "spark") + more(conf)
	}
	if !strings.Contains(spec, "runtimeVersions") {
		spec += `,"runtimeVersions":{"sparkVersion":"4.1.2"}`
	}
	return `{"apiVersion":"spark.apache.org/v1","kind":"` + kind + `","metadata":{"name":"job","namespace":"jobs","labels":{"` + wellknown.LabelQueue + `":"q"}},` +
		`"spec":{"sparkConf":{` + conf + `},` + spec + `}}`
}

func more(members string) string {
	if members == "" {
		return ""
	}
	return "," + members
}

func driver(podSpec string) string {
	return `"driverSpec":{"podTemplateSpec":{"spec":{` + podSpec + `}}}`
}

func workers(podSpec string) string {
	return `"workerSpec":{"statefulSetSpec":{"template":{"spec":{` + podSpec + `}}}}`
}

func settings(t testing.TB) config.Settings {
	loaded, _, err := config.Load(config.Flags{Set: []string{config.Prefix + "kueue.enabled=true"}})
	require.NoError(t, err)
	return loaded
}

// validate returns the errors that the command would print.
func validate(settings config.Settings, text string) string {
	var errors []string
	inspector := inspect.Inspector{Settings: settings, Namespace: "jobs"}
	for document, err := range (manifest.File{Name: "job.yaml", Text: []byte(text)}).Documents() {
		if err != nil {
			errors = append(errors, err.Error())
			continue
		}
		for _, finding := range inspector.Inspect(document).Findings {
			if !finding.Warning {
				errors = append(errors, finding.String())
			}
		}
	}
	return strings.Join(errors, "\n")
}

// operate returns why the operator would refuse a stored resource.
func operate(settings config.Settings, stored string) string {
	pattern := settings.Logging.Redaction
	kind := apache.Applications
	if strings.Contains(stored, `"kind":"`+v1.ClusterKind+`"`) {
		kind = apache.Clusters
	} else if strings.Contains(stored, kubeflow.Applications.GroupVersion().String()) {
		kind = kubeflow.Applications
	}
	resource := kind.New()
	if err := json.Unmarshal([]byte(stored), resource); err != nil {
		if resource, err = kind.Salvage([]byte(stored)); err != nil {
			return err.Error()
		}
	}
	return kinds.Inspect(resource, kinds.OptionsFor(settings)).Redacted(redact.New(pattern, redact.Find(resource.EncodeSpec(), pattern))).Invalid
}
