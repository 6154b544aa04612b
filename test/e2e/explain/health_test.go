//go:build cluster

package explain_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// health is what kstatus and Argo CD make of a resource.
type health struct {
	kstatus kstatus.Status
	argoCD  string
}

var (
	inProgress = health{kstatus.InProgressStatus, "Progressing"}
	held       = health{kstatus.InProgressStatus, "Suspended"}
	current    = health{kstatus.CurrentStatus, "Healthy"}
	failed     = health{kstatus.FailedStatus, "Degraded"}
)

func fetch(t *testing.T, ns *cluster.Namespace, kind cluster.Kind, name string) *unstructured.Unstructured {
	object := ns.Object(kind, name)
	require.NoError(t, ns.Get(name, object))
	return object
}

func expectHealth(t *testing.T, ns *cluster.Namespace, kind cluster.Kind, name string, want health) {
	t.Helper()
	cluster.Eventually(t, "the health of "+name, func() error {
		object := fetch(t, ns, kind, name)
		result, err := kstatus.Compute(object)
		require.NoError(t, err)
		if got := (health{result.Status, argoHealth(t, object)}); got != want {
			return fmt.Errorf("got %v, want %v, for status %v", got, want, object.Object["status"])
		}
		return nil
	})
}

// argoHealth runs the shipped check in Argo CD's interpreter, with no library
// but the base one, since Argo CD opens few.
func argoHealth(t *testing.T, object *unstructured.Unstructured) string {
	t.Helper()
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", toLua(state, object.Object))
	require.NoError(t, state.DoFile(cluster.Path("deploy", "integrations", "argocd", strings.ToLower(object.GetKind())+".lua")))
	result := state.CheckTable(state.GetTop())
	assert.NotEmpty(t, lua.LVAsString(result.RawGetString("message")))
	return lua.LVAsString(result.RawGetString("status"))
}

func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case nil:
		return lua.LNil
	case string:
		return lua.LString(value)
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case float64:
		return lua.LNumber(value)
	case []any:
		for _, item := range value {
			table.Append(toLua(state, item))
		}
	case map[string]any:
		for key, item := range value {
			table.RawSetString(key, toLua(state, item))
		}
	}
	return table
}

func TestArgoCDReadsTheHistoryOfWhatEndedUnderTheJavaOperator(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		kind         cluster.Kind
		states, want string
	}{
		{cluster.Application, "RunningHealthy Succeeded ResourceReleased", "Healthy"},
		{cluster.Application, "Succeeded TerminatedWithoutReleaseResources ResourceReleased", "Healthy"},
		{cluster.Application, "Failed ScheduledToRestart Succeeded ResourceReleased", "Healthy"},
		{cluster.Application, "Succeeded ScheduledToRestart DriverEvicted ResourceReleased", "Degraded"},
		{cluster.Application, "Failed TerminatedWithoutReleaseResources", "Degraded"},
		{cluster.Application, "ResourceReleased", "Degraded"},
		{cluster.Application, "RunningHealthy Failed", "Progressing"}, // It may yet restart.
		{cluster.SparkCluster, "SchedulingFailure Failed", "Degraded"},
		{cluster.SparkCluster, "SchedulingFailure ResourceReleased", "Degraded"},
		{cluster.SparkCluster, "Submitted RunningHealthy", "Progressing"},
	} {
		object := &unstructured.Unstructured{}
		object.SetKind(string(c.kind))
		object.SetGeneration(1)
		for i, state := range strings.Fields(c.states) {
			// The keys pass from 9 to 10, where text sorts wrongly.
			for _, place := range [][]string{{"status", "currentState"}, {"status", "stateTransitionHistory", strconv.Itoa(8 + i)}} {
				require.NoError(t, unstructured.SetNestedStringMap(object.Object, map[string]string{"currentStateSummary": state}, place...))
			}
		}
		assert.Equal(t, c.want, argoHealth(t, object), "%s: %s", c.kind, c.states)
	}
}

func TestTheArgoCDComponentAddsBothChecksAndKeepsOtherSettings(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder+"/firesteel", os.DirFS(cluster.Path("deploy", "integrations", "argocd"))))
	require.NoError(t, os.WriteFile(folder+"/kustomization.yaml", []byte("resources: [cm.yaml]\ncomponents: [firesteel]"), 0o600))
	require.NoError(t, os.WriteFile(folder+"/cm.yaml", []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {kept: it}}"), 0o600))

	built := plane.Kubectl(t, "kustomize", folder)

	assert.Contains(t, built, "name: argocd-cm\n")
	assert.Contains(t, built, "kept: it")
	assert.Regexp(t, `health.spark.apache.org_SparkApplication: \|\s+-- Argo CD health of a SparkApplication`, built)
	assert.Regexp(t, `health.spark.apache.org_SparkCluster: \|\s+-- Argo CD health of a SparkCluster`, built)
}
