//go:build cluster

// Package secrets_test has admission policies and drivers quote a spec's secret, and
// looks for it in all that the real operator and explain say.
package secrets_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const secret = "Zq7hunter2Xk"

var plane *cluster.Cluster

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) { plane = cluster.Start(t, cluster.Options{}) })
}

// tenant is a namespace with an operator of its own, whose log is about nothing else.
type tenant struct {
	*cluster.Namespace
	operator *cluster.Operator
}

func newTenant(t *testing.T) tenant {
	t.Parallel()
	ns := plane.Namespace(t)
	return tenant{ns, plane.StartOperator(t, cluster.OperatorOptions{
		Namespaces: []string{ns.Name}, Settings: map[string]string{"logging.level": "debug"},
	})}
}

// submit creates an application with more settings, in which SECRET stands for the secret, and more lines of spec.
func (ns tenant) submit(t *testing.T, name, conf string, spec ...string) {
	t.Helper()
	ns.Apply(t, fmt.Sprintf(`
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata: {name: %s}
spec:
  runtimeVersions: {sparkVersion: "4.1.2"}
  mainClass: Main
  jars: local:///app.jar
  sparkConf: {spark.kubernetes.container.image: spark, %s}
  %s
`, name, strings.ReplaceAll(conf, "SECRET", secret), strings.Join(spec, "\n  ")))
}

type channel string

const (
	status  channel = "the status"
	events  channel = "the events"
	log     channel = "the log"
	explain channel = "explain"
)

func (ns tenant) read(t *testing.T, name string, from channel) string {
	t.Helper()
	var said strings.Builder
	switch from {
	case status:
		object := ns.Object(cluster.Application, name)
		require.NoError(t, ns.Get(name, object))
		encoder := json.NewEncoder(&said)
		encoder.SetEscapeHTML(false)
		require.NoError(t, encoder.Encode(object.Object["status"]))
	case events:
		for _, event := range ns.Events(t, name) {
			fmt.Fprintln(&said, event.Message)
		}
	case log:
		return ns.operator.Log()
	case explain:
		command := exec.CommandContext(t.Context(), cluster.Program(t, "firesteel"), "explain", name, "-n", ns.Name, "-o", "json")
		command.Env = append(os.Environ(), "KUBECONFIG="+plane.Admin.Kubeconfig)
		command.Stdout, command.Stderr = &said, &said
		require.NoError(t, command.Run(), &said)
	}
	return said.String()
}

// expect waits for a text in some channels, and then checks that none holds the secret.
func (ns tenant) expect(t *testing.T, name, text string, in ...channel) {
	t.Helper()
	for _, from := range in {
		cluster.Eventually(t, fmt.Sprintf("%q in %s", text, from), func() error {
			if said := ns.read(t, name, from); !strings.Contains(said, text) && !strings.Contains(said, secret) {
				return fmt.Errorf("it has:\n%s", said)
			}
			return nil
		})
	}
	for _, from := range []channel{status, events, log, explain} {
		assert.NotContains(t, ns.read(t, name, from), secret, from)
	}
}
