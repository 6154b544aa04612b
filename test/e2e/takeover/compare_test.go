//go:build cluster

package takeover_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// documented matches the fields in which the two operators are meant to differ.
// Each line has its row in docs/migrate.md.
var documented = regexp.MustCompile(strings.Join([]string{
	`\.metadata\.ownerReferences\.0\.controller$`,
	`\.metadata\.annotations\.spark\.operator/(attempt|applied)$`,
	`-Dspark\.kubernetes\.operator\.|\.spark\.properties\.spark\.kubernetes\.operator\.`,
	`^StatefulSet/.*\.selector\.matchLabels\.spark\.operator/spark-cluster-name$`,
	`^StatefulSet/.*\.containers\.(master|worker)\.(command|args)\.`,
}, "|"))

func TestBothOperatorsMakeTheSameOfTheExamples(t *testing.T) {
	javaCommand(t)
	files, err := filepath.Glob(javaFiles(t, "examples/*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, files)

	theirs, ours := plane.Namespace(t), plane.Namespace(t)
	startJava(t, plane, theirs)
	startFiresteel(t, plane, ours)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, got := runExample(t, theirs, file), runExample(t, ours, file)
			var differences []string
			for _, field := range slices.Sorted(maps.Keys(union(want, got))) {
				if want[field] != got[field] && !documented.MatchString(field) {
					differences = append(differences, fmt.Sprintf("%s: Java %q, ours %q", field, want[field], got[field]))
				}
			}
			assert.Zero(t, len(differences), strings.Join(differences, "\n"))
			t.Logf("%d fields; history %s", len(want), want["history"])
		})
	}
}

func union(a, b fields) fields {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

// runExample runs a manifest to its end, and returns its history and the fields of the objects that it had.
func runExample(t *testing.T, ns *cluster.Namespace, file string) fields {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	var resource unstructured.Unstructured
	require.NoError(t, yaml.Unmarshal(text, &resource))
	kind, name := cluster.Kind(resource.GetKind()), resource.GetName()
	ns.ApplyFile(t, file)
	defer ns.Delete(t, kind, name)

	status := ns.WaitForStatus(t, kind, name, "a start or a failure", func(s cluster.Status) bool { return len(s.History) > 1 })
	found := fields{}
	switch status.States()[1] {
	case "RunningHealthy":
		found = objectsOf(t, ns, "statefulsets,services,networkpolicies,hpa,pdb", "spark.operator/spark-cluster-name="+name)
	case "DriverRequested":
		selector := "spark.operator/spark-app-name=" + name
		found = objectsOf(t, ns, "pods,configmaps,secrets,pvc,services,networkpolicies,ingresses", selector)
		driver := ns.WaitForPods(t, selector, 1)[0].Name
		ns.Set(t, driver, cluster.Ready)
		ns.WaitForState(t, kind, name, "DriverReady")
		ns.Set(t, driver, cluster.Succeed)
		status = ns.WaitForStatus(t, kind, name, "the end of the attempt", func(s cluster.Status) bool {
			return slices.Contains([]string{"ResourceReleased", "TerminatedWithoutReleaseResources", "ScheduledToRestart"}, s.Current.Name)
		})
	default:
		status.History = map[int64]cluster.State{0: status.History[0], 1: status.History[1]}
	}
	found["history"] = strings.Join(status.States(), " ")
	return found
}

// fields maps the path of each leaf of some objects to its value.
type fields map[string]string

var (
	setByServer = regexp.MustCompile(`\.(status|uid|resourceVersion|creationTimestamp|generation)$`)
	random      = regexp.MustCompile(`kube-api-access-\w{5}|spark-[0-9a-f-]{36}`)
	jvmOption   = regexp.MustCompile(`(-D[^=]+)="([^"]*)" `)
)

func objectsOf(t *testing.T, ns *cluster.Namespace, kinds, selector string) fields {
	t.Helper()
	text := strings.ReplaceAll(ns.Kubectl(t, "get", kinds, "-l", selector, "-o", "json"), ns.Name, "NAMESPACE")
	var list unstructured.UnstructuredList
	require.NoError(t, json.Unmarshal([]byte(random.ReplaceAllString(text, "RANDOM")), &list))
	require.NotEmpty(t, list.Items)
	found := fields{}
	for _, item := range list.Items {
		found.add(item.GetKind()+"/"+item.GetName(), item.Object)
	}
	return found
}

// add files list items under their names where they have one, and splits
// properties and JVM options, whose order means nothing.
func (f fields) add(path string, value any) {
	if setByServer.MatchString(path) {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			f.add(path+"."+key, member)
		}
	case []any:
		for i, item := range value {
			key := fmt.Sprint(i)
			if object, _ := item.(map[string]any); object["name"] != nil && object["uid"] == nil {
				key = fmt.Sprint(object["name"])
			}
			f.add(path+"."+key, item)
		}
	default:
		f.addText(path, fmt.Sprint(value))
	}
}

func (f fields) addText(path, text string) {
	switch {
	case strings.HasSuffix(path, "_OPTS.value"):
		for _, option := range jvmOption.FindAllStringSubmatch(text, -1) {
			f[path+"."+option[1]] = option[2]
		}
	case strings.HasSuffix(path, ".data.spark.properties"):
		for line := range strings.Lines(text) {
			if key, value, _ := strings.Cut(line, "="); !strings.HasPrefix(key, "#") {
				f[path+"."+key] = value
			}
		}
	default:
		f[path] = text
	}
}
