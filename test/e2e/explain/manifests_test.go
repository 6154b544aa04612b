//go:build cluster

package explain_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func TestValidateRefusesWhatTheAPIServerRefuses(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	for _, test := range []struct {
		manifest string
		accepted bool
	}{
		{application("a", "", "suspend: yes", "proxyUser: 2026-01-02", "files: ~"), true},
		{application("a", "", "applicationTolerations: {ttlAfterStopMillis: 1e3, restartConfig: {maxRestartAttempts: 9223372036854775807}}"), true},
		{application("a", "", "driverSpec: {podTemplateSpec: {spec: {newerField: 1}}}"), true},
		{application("a", "", "proxyUser: no"), false},
		{application("a", "", `suspend: "true"`), false},
		{application("a", "", "mainclass: Main"), false},
		{application("a", "", "driverArgs: [1]"), false},
		{application("a", "", "configMapSpecs: [{data: {a: b}}]"), false},
		{application("a", "", "applicationTolerations: {ttlAfterStopMillis: 1.5}"), false},
		{application("a", "", "applicationTolerations: {resourceRetainPolicy: always}"), false},
		{application("A", ""), false},
		{application("a", "team: two words"), false},
		{sparkCluster("a", "", "workerSpec: {networkPolicy: {metricsPort: 70000}}"), false},
	} {
		_, err := plane.TryKubectl(t, test.manifest, "create", "-n", ns.Name, "--dry-run=server", "-f", "-")
		got := firesteel(t, plane.Admin, "validate", "-f", cluster.WriteFile(t, "a.yaml", test.manifest))

		assert.Equal(t, test.accepted, err == nil, "the API server on %s%v", test.manifest, err)
		assert.Equal(t, test.accepted, got.code == 0, "validate on %s%s", test.manifest, got.stderr)
	}
}

func TestRenderPrintsTheObjectsThatTheOperatorCreates(t *testing.T) {
	ns := start(t, application("job", "", "configMapSpecs: [{name: tables, data: {a: b}}]")+"---"+sparkCluster("shared", ""))
	ns.WaitForState(t, cluster.Application, "job", "DriverRequested")
	ns.WaitForState(t, cluster.SparkCluster, "shared", "RunningHealthy")
	stored := cluster.WriteFile(t, "stored.yaml", ns.Kubectl(t, "get", "sparkapp,sparkcluster", "-o", "yaml"))

	got := firesteel(t, plane.Admin, "render", "-f", stored, "-o", "json")

	var list unstructured.UnstructuredList
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &list), got.stderr)
	var printed []string
	for _, object := range list.Items {
		live := object.DeepCopy()
		require.NoError(t, ns.Get(object.GetName(), live))
		object.SetOwnerReferences(nil) // The driver's UID is not known before it is created.
		delete(object.Object, "status")
		assertContained(t, object.GetName(), object.Object, live.Object)
		printed = append(printed, object.GetKind()+"/"+object.GetName())
	}
	created := ns.Kubectl(t, "get", "pods,services,configmaps,secrets,networkpolicies,statefulsets,pdb,hpa", "-l", "spark.operator/name",
		"-o", `jsonpath={range .items[*]}{.kind}/{.metadata.name} {end}`)
	assert.Subset(t, printed, strings.Fields(strings.NewReplacer("Pod/shared-master-0", "", "Pod/shared-worker-0", "").Replace(created)))
	assert.Contains(t, printed, "Pod/"+driver)
}

// assertContained allows for what the API server adds.
func assertContained(t *testing.T, path string, printed, live any) {
	switch printed := printed.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		for key, value := range printed {
			assertContained(t, path+"."+key, value, fields[key])
		}
	case []any:
		items, _ := live.([]any)
		require.GreaterOrEqual(t, len(items), len(printed), path)
		for i, item := range printed {
			assertContained(t, path+"[]", item, items[i])
		}
	default:
		assert.Equal(t, printed, live, path)
	}
}
