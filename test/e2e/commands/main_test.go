//go:build cluster

// Package commands_test uses run, list, logs, suspend, resume, kill, rerun and ui against the real operator.
package commands_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	driver = "job-0-driver"
	secret = "hunter2-swordfish"
)

var (
	plane   *cluster.Cluster
	kubelet *cluster.KubeletAPI
)

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = cluster.Start(t, cluster.Options{Controllers: true, KubeflowCRDs: true})
		kubelet = plane.StartKubeletAPI(t)
		plane.StartOperator(t, cluster.OperatorOptions{Settings: map[string]string{
			"reconciler.labelSelector": "!unserved",
			"kubeflow.enabled":         "true",
			"ui.historyUrl":            "https://history.example/{{APP_ID}}",
		}})
	})
}

// application is a SparkApplication with this metadata, and more lines of spec.
func application(metadata string, spec ...string) string {
	return fmt.Sprintf(`
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata: {%s}
spec:
  runtimeVersions: {sparkVersion: "4.1.2"}
  mainClass: Main
  jars: local:///app.jar
  sparkConf: {spark.kubernetes.container.image: spark, spark.executor.instances: "1", spark.db.password: %s}
  %s
`, metadata, secret, strings.Join(spec, "\n  "))
}

func sparkCluster(name string, spec ...string) string {
	return fmt.Sprintf(`
apiVersion: spark.apache.org/v1
kind: SparkCluster
metadata: {name: %s}
spec:
  runtimeVersions: {sparkVersion: "4.1.2"}
  clusterTolerations: {instanceConfig: {initWorkers: 1, minWorkers: 1, maxWorkers: 1}}
  %s
`, name, strings.Join(spec, "\n  "))
}

func start(t *testing.T, manifests ...string) *cluster.Namespace {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Apply(t, strings.Join(manifests, "---"))
	return ns
}

func file(t *testing.T, manifests ...string) string {
	return cluster.WriteFile(t, "job.yaml", strings.Join(manifests, "---"))
}

type outcome struct {
	stdout, stderr string
	code           int
}

// invocation is a command that may still run.
type invocation struct {
	t       *testing.T
	command *exec.Cmd
	folder  string
}

func launch(t *testing.T, ns *cluster.Namespace, args ...string) *invocation {
	t.Helper()
	return launchProgram(t, plane.Admin, cluster.Program(t, "firesteel"), append([]string{args[0], "-n", ns.Name}, args[1:]...)...)
}

func launchProgram(t *testing.T, who cluster.Identity, program string, args ...string) *invocation {
	t.Helper()
	i := &invocation{t, exec.CommandContext(t.Context(), program, args...), t.TempDir()}
	require.NoError(t, os.Symlink(cluster.Program(t, "firesteel"), filepath.Join(i.folder, "kubectl-firesteel")))
	require.NoError(t, os.Symlink(cluster.Program(t, "firesteel"), filepath.Join(i.folder, "kubectl_complete-firesteel")))
	i.command.Env = []string{"KUBECONFIG=" + who.Kubeconfig, "PATH=" + i.folder, "HOME=" + i.folder}
	create := func(name string) *os.File {
		file, err := os.Create(filepath.Join(i.folder, name))
		require.NoError(t, err)
		t.Cleanup(func() { file.Close() })
		return file
	}
	i.command.Stdout, i.command.Stderr = create("stdout"), create("stderr")
	require.NoError(t, i.command.Start())
	return i
}

func (i *invocation) read(stream string) string {
	content, err := os.ReadFile(filepath.Join(i.folder, stream))
	require.NoError(i.t, err)
	return string(content)
}

// expect waits until stdout or stderr matches, and returns the match.
func (i *invocation) expect(stream, pattern string) (match string) {
	i.t.Helper()
	cluster.Eventually(i.t, fmt.Sprintf("%q on %s", pattern, stream), func() error {
		if match = regexp.MustCompile(pattern).FindString(i.read(stream)); match == "" {
			return fmt.Errorf("stdout:\n%sstderr:\n%s", i.read("stdout"), i.read("stderr"))
		}
		return nil
	})
	return match
}

func (i *invocation) wait() outcome {
	i.t.Helper()
	limit := time.AfterFunc(cluster.Patience, func() { _ = i.command.Process.Kill() })
	_ = i.command.Wait() // The exit code tells.
	got := outcome{i.read("stdout"), i.read("stderr"), i.command.ProcessState.ExitCode()}
	i.t.Logf("%s: exit code %d\n%s%s", i.command.Args[1:], got.code, got.stdout, got.stderr)
	require.True(i.t, limit.Stop(), "it did not end")
	require.NotContains(i.t, got.stdout+got.stderr, secret)
	return got
}

func (i *invocation) interrupt() outcome {
	i.t.Helper()
	require.NoError(i.t, i.command.Process.Signal(os.Interrupt))
	return i.wait()
}

func firesteel(t *testing.T, ns *cluster.Namespace, args ...string) outcome {
	t.Helper()
	return launch(t, ns, args...).wait()
}

// succeeds returns the standard output.
func succeeds(t *testing.T, ns *cluster.Namespace, args ...string) string {
	t.Helper()
	got := firesteel(t, ns, args...)
	require.Zero(t, got.code)
	return got.stdout
}

// fails returns the standard error.
func fails(t *testing.T, ns *cluster.Namespace, args ...string) string {
	t.Helper()
	got := firesteel(t, ns, args...)
	require.Equal(t, 1, got.code)
	require.Empty(t, got.stdout)
	return got.stderr
}
