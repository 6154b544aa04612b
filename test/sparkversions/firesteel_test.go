//go:build sparkversions && cluster

package sparkversions_test

import (
	"encoding/json"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/cli"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/test/internal/sparkbuilders"
)

const appName, appID, namespace = "app", "app-0", "default"

func manifestOf(t *testing.T, release string, given spec) string {
	app := v1.SparkApplication{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: v1.ApplicationKind},
		ObjectMeta: metav1.ObjectMeta{Name: appName, Namespace: namespace},
		Spec: v1.ApplicationSpec{
			RuntimeVersions: v1.RuntimeVersions{SparkVersion: release}, MainClass: given.MainClass, DriverArgs: given.Args, ProxyUser: given.ProxyUser,
			SparkConf: map[string]string{"spark.app.id": appID},
		},
	}
	*map[string]*string{"java": &app.Spec.Jars, "python": &app.Spec.PyFiles, "r": &app.Spec.SparkRFiles}[given.Language] = given.Resource
	maps.Copy(app.Spec.SparkConf, given.Conf)
	roles := map[string]map[string]json.RawMessage{}
	for role, template := range given.Templates {
		roles[role+"Spec"] = map[string]json.RawMessage{"podTemplateSpec": templateJSON(t, template)}
	}
	require.NoError(t, json.Unmarshal([]byte(encode(t, roles)), &app.Spec))
	return encode(t, app)
}

func firesteel(t *testing.T, manifest string, args ...string) (ok bool, stdout, stderr string) {
	var out, errs strings.Builder
	code := cli.Run(t.Context(), append(append([]string{"firesteel"}, args...), "-f", "-"), cli.Dependencies{Stdin: strings.NewReader(manifest), Stdout: &out, Stderr: &errs})
	require.Contains(t, []int{0, 1}, code, errs.String())
	return code == 0, out.String(), errs.String()
}

func decodeAll(items []json.RawMessage) (objects []client.Object, err error) {
	for _, item := range items {
		object, err := runtime.Decode(scheme.Codecs.UniversalDeserializer(), item)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object.(client.Object))
	}
	return objects, nil
}

// submission is a driver and its dependents, whoever built them.
type submission struct {
	pod        *corev1.Pod
	dependents []client.Object
	sparkbuilders.Running
}

func rendered(t *testing.T, manifest string) (ours submission) {
	ok, stdout, stderr := firesteel(t, manifest, "render", "-o", "json")
	require.True(t, ok, stderr)
	var list struct{ Items []json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(stdout), &list))
	objects, err := decodeAll(list.Items)
	require.NoError(t, err)
	for _, object := range objects {
		object.SetOwnerReferences(nil)
		switch typed := object.(type) {
		case *corev1.Pod:
			ours.pod = typed
			continue
		case *corev1.Secret:
			ours.Properties += string(typed.Data["spark.properties"])
		case *corev1.ConfigMap:
			ours.Properties += typed.Data["spark.properties"]
			ours.Template += typed.Data["podspec-configmap-key"]
		}
		ours.dependents = append(ours.dependents, object)
	}
	for _, variable := range sparkContainer(ours.pod).Env {
		if variable.Name == "SPARK_LOCAL_DIRS" {
			ours.LocalDirs = variable.Value
		}
	}
	return ours
}

func sparkContainer(pod *corev1.Pod) *corev1.Container {
	return &pod.Spec.Containers[len(pod.Spec.Containers)-1]
}

// predicted reads from the output of validate what each pod of a role is to request.
func predicted(t *testing.T, validated, role string) corev1.ResourceList {
	match := regexp.MustCompile(`(?m)^  ` + role + ` +\d+ x +(.*)$`).FindStringSubmatch(validated)
	require.NotNil(t, match, validated)
	requests := corev1.ResourceList{}
	for part := range strings.SplitSeq(match[1], ", ") {
		amount, name, _ := strings.Cut(part, " ")
		requests[corev1.ResourceName(strings.Replace(name, "CPU", "cpu", 1))] = resource.MustParse(amount)
	}
	return requests
}
