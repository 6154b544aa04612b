//go:build airflow && cluster

// Package airflow_test runs Airflow's own code against the operator and real Spark.
package airflow_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

var plane *cluster.Cluster

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = cluster.Start(t, cluster.Options{Controllers: true, Scheduler: true, Pods: cluster.RealPods, KubeflowCRDs: true})
		plane.StartOperator(t, cluster.OperatorOptions{Settings: map[string]string{"kubeflow.enabled": "true"}})
	})
}

func installed(parts ...string) string {
	return filepath.Join(cmp.Or(os.Getenv("FIRESTEEL_CACHE"), cluster.Path(".cache")), "airflow", filepath.Join(parts...))
}

type rights []rbacv1.PolicyRule

// What the manual asks for.
var apacheRights = rights{cluster.Rule("spark.apache.org", "sparkapplications", "create", "get"), cluster.Rule("", "pods/log", "get")}

// airflow prepares a program of Airflow's environment, as a user with only those rights.
func airflow(t *testing.T, ns *cluster.Namespace, granted rights, home, program string, args ...string) *exec.Cmd {
	path := installed("bin", program)
	require.FileExists(t, path, "run make test-airflow")
	user := plane.User(t, "airflow-"+ns.Name)
	plane.Grant(t, user, ns.Name, granted...)
	command := exec.CommandContext(t.Context(), path, args...)
	command.Env = append(os.Environ(),
		"AIRFLOW_HOME="+home,
		"AIRFLOW__CORE__LOAD_EXAMPLES=false",
		"AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT=600",
		fmt.Sprintf(`AIRFLOW_CONN_KUBERNETES_DEFAULT={"conn_type": "kubernetes", "extra": {"kube_config_path": %q}}`, user.Kubeconfig))
	return command
}

func runDAG(t *testing.T, ns *cluster.Namespace, granted rights, folder, dag string, params map[string]string) (log string, err error) {
	home := t.TempDir()
	database, err := os.ReadFile(installed("home", "airflow.db"))
	require.NoError(t, err, "run make test-airflow")
	require.NoError(t, os.WriteFile(filepath.Join(home, "airflow.db"), database, 0o600))
	conf, err := json.Marshal(params)
	require.NoError(t, err)

	command := airflow(t, ns, granted, home, "airflow", "dags", "test", dag, "--conf", string(conf))
	command.Env = append(command.Env, "AIRFLOW__CORE__DAGS_FOLDER="+folder)
	var output bytes.Buffer
	command.Stdout = io.MultiWriter(&output, t.Output())
	command.Stderr = command.Stdout
	err = command.Run()
	return output.String(), err
}

func TestTheExampleDAGRunsPiAndShowsItsLog(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)

	log, err := runDAG(t, ns, apacheRights, cluster.Path("deploy", "integrations", "airflow"), "spark_pi", map[string]string{"namespace": ns.Name})

	require.NoError(t, err)
	assert.Contains(t, log, "Spark application ended successfully")
	assert.Contains(t, log, "Pi is roughly 3.")
}

type answer struct{ Verdict, Log string }

// startSensor keeps one Python process, since importing Airflow takes seconds.
// Without a group and a version, the sensor has its defaults.
func startSensor(t *testing.T, ns *cluster.Namespace, granted rights, api ...string) func(name string) answer {
	answers := filepath.Join(t.TempDir(), "answers")
	command := airflow(t, ns, granted, t.TempDir(), "python", append([]string{"-B", cluster.Path("test", "e2e", "airflow", "poke.py"), answers}, api...)...)
	command.Stderr = os.Stderr
	questions, err := command.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() }) // The test's context has ended it.

	asked := 0
	return func(name string) (got answer) {
		_, err := io.WriteString(questions, ns.Name+" "+name+"\n")
		require.NoError(t, err)
		cluster.Eventually(t, "the sensor's answer", func() error {
			text, err := os.ReadFile(answers)
			if lines := bytes.Split(text, []byte("\n")); len(lines) > asked+1 {
				return json.Unmarshal(lines[asked], &got)
			}
			return cmp.Or(err, io.EOF)
		})
		asked++
		return got
	}
}

// failing is an application whose driver fails at once, with no JVM to wait for.
func failing(name, spec string) string {
	return fmt.Sprintf(`
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata: {name: %s}
spec:
  runtimeVersions: {sparkVersion: "4.1.2"}
  mainClass: Main
  jars: local:///app.jar
  sparkConf: {spark.kubernetes.container.image: bash}
  driverSpec: {podTemplateSpec: {spec: {containers: [{command: [bash, -c, "echo the table is missing; exit 1"]}]}}}
  %s`, name, spec)
}

func TestTheSensorFailsOnlyWhenNoRetryIsLeft(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	poke := startSensor(t, ns, apacheRights, "spark.apache.org", "v1")
	const failure = "Spark application failed with state: FAILED"

	ns.Apply(t, failing("retried", "suspend: true\n  applicationTolerations: {restartConfig: {restartPolicy: OnFailure, maxRestartAttempts: 1, restartBackoffMillis: 3600000}}"))
	ns.WaitForState(t, cluster.Application, "retried", "Submitted")
	assert.Equal(t, "waiting", poke("retried").Verdict, "while held")

	ns.Patch(t, cluster.Application, "retried", `{"spec": {"suspend": false}}`)
	ns.WaitForCurrentState(t, cluster.Application, "retried", "ScheduledToRestart")
	assert.Equal(t, "waiting", poke("retried").Verdict, "after a failure, with a retry left")

	ns.Patch(t, cluster.Application, "retried", `{"spec": {"applicationTolerations": {"restartConfig": {"restartBackoffMillis": 0}}}}`)
	ns.WaitForCurrentState(t, cluster.Application, "retried", "ResourceReleased")
	assert.Equal(t, failure, poke("retried").Verdict, "with the pod gone")

	ns.Apply(t, failing("kept", "applicationTolerations: {resourceRetainPolicy: OnFailure}"))
	ns.WaitForCurrentState(t, cluster.Application, "kept", "TerminatedWithoutReleaseResources")
	got := poke("kept")
	assert.Equal(t, failure, got.Verdict)
	assert.Contains(t, got.Log, "the table is missing")
}
