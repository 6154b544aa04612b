//go:build cluster

package commands_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

type usage struct {
	RunSeconds int
	Requested  struct{ CoreSeconds, GiBSeconds float64 }
}

type listed struct {
	Name, Value, State, Outcome, Reason, Message string
	Running, Waiting, Failed                     int
	Usage                                        usage
}

func listJSON(t *testing.T, ns *cluster.Namespace, args ...string) []listed {
	var list struct{ Items []listed }
	require.NoError(t, json.Unmarshal([]byte(succeeds(t, ns, append([]string{"list", "-o", "json"}, args...)...)), &list))
	return list.Items
}

func TestListShowsReasonsAndSumsUsage(t *testing.T) {
	ns := start(t)
	assert.Equal(t, outcome{"", "No resources found in namespace " + ns.Name + ".\n", 0}, firesteel(t, ns, "list"))
	assert.JSONEq(t, `{"items": []}`, succeeds(t, ns, "list", "-o", "json"))
	ours := "test: " + ns.Name // Across namespaces, other tests' resources show too.
	ns.Apply(t, strings.Join([]string{
		application("name: a, labels: {team: ml, " + ours + "}"), application("name: b, labels: {team: ml, " + ours + "}"),
		application("name: held, labels: {team: etl}", "suspend: true"), sparkCluster("shared", "suspend: true"),
		application(`name: probe, labels: {spark.operator/sentinel: "true"}`),
	}, "---"))
	plane.Namespace(t).Apply(t, application("name: far, labels: {team: ml, unserved: x, "+ours+"}"))
	ns.Set(t, "a-0-driver", cluster.Ready)
	ns.Set(t, "b-0-driver", cluster.Ready)
	cluster.Eventually(t, "usage to grow while they run", func() error {
		if items := listJSON(t, ns, "-l", "team=ml"); items[0].Usage.RunSeconds < 2 || items[0].Usage.Requested.CoreSeconds < 2 || items[1].Usage.RunSeconds < 2 {
			return fmt.Errorf("%+v", items)
		}
		return nil
	})
	assert.Regexp(t, `^TEAM +RUNNING +WAITING .*\n<none> +0 +1 .*\netl +0 +1 .*\nml +2 +0 +0 +0 +\d+s +0\.\d*[1-9]`, succeeds(t, ns, "list", "--by", "team"))
	ns.Set(t, "a-0-driver", cluster.Succeed)
	ns.Set(t, "b-0-driver", cluster.ExitContainer("spark-kubernetes-driver", 137, "OOMKilled"))
	ns.WaitForState(t, cluster.Application, "a", "ResourceReleased")
	ns.WaitForState(t, cluster.Application, "b", "ResourceReleased")

	assert.Regexp(t, `^NAME +KIND +STATE +REASON .*AGE\na +SparkApplication +Succeeded +- .*\nb +SparkApplication +Failed +OOMKilled .*\n`+
		`held +SparkApplication +Submitted +Held .*\nshared +SparkCluster +Submitted +Held .*\n$`, succeeds(t, ns, "list"))
	assert.Regexp(t, `^shared [^\n]*\n$`, succeeds(t, ns, "list", "sparkclusters", "--no-headers"))
	assert.Regexp(t, `^NAMESPACE +NAME .*MESSAGE\n`+ns.Name+` +a .*\n.* b .*ran out of memory.*\n(.*\n)*test-\d+ +far +SparkApplication +- +Unseen`,
		succeeds(t, ns, "list", "-A", "-l", "test="+ns.Name, "-o", "wide"))

	each, sum := listJSON(t, ns, "-l", "team=ml"), listJSON(t, ns, "-l", "team=ml", "--by", "team")
	require.Len(t, sum, 1)
	assert.Equal(t, listed{Value: "ml", Failed: 1, Usage: sum[0].Usage}, sum[0])
	assert.InDelta(t, each[0].Usage.Requested.GiBSeconds+each[1].Usage.Requested.GiBSeconds, sum[0].Usage.Requested.GiBSeconds, 0.001)
	assert.Equal(t, each[0].Usage.RunSeconds+each[1].Usage.RunSeconds, sum[0].Usage.RunSeconds)
}

func TestAStatusThatAnotherOperatorStoredIsRedactedAndCannotSteerTheTerminal(t *testing.T) {
	ns := start(t, application("name: job, labels: {unserved: x}"))
	failed := `{"currentStateSummary": "Failed", "message": "\u001b[2J\u009b\u007f no login with ` + secret + `"}`
	released := `{"currentStateSummary": "ResourceReleased"}`
	ns.Kubectl(t, "patch", "sparkapp", "job", "--subresource=status", "--type=merge", "-p",
		`{"status": {"currentState": `+released+`, "stateTransitionHistory": {"0": `+failed+`, "1": `+released+`}}}`)

	for _, args := range [][]string{{"list", "-o", "wide"}, {"list", "-o", "json"}, {"logs", "job"}} {
		text := succeeds(t, ns, args...)
		assert.Regexp(t, `(?s)Failed.*no login with <redacted>`, text)
		assert.False(t, strings.ContainsAny(text, "\x1b\u009b\x7f"), text)
	}
}
