//go:build cluster

package commands_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	kubeflowApp  = "sparkapp.sparkoperator.k8s.io/"
	kubeflowSpec = `type: Python, sparkVersion: 4.1.2, image: spark, mainApplicationFile: "local:///job.py", executor: {}, sparkConf: {spark.db.password: ` + secret + "}"
)

func kubeflow(kind, metadata, spec string) string {
	return fmt.Sprintf("\n{apiVersion: sparkoperator.k8s.io/v1beta2, kind: %s, metadata: {%s}, spec: {%s}}\n", kind, metadata, spec)
}

func kubeflowJob(metadata, more string) string {
	return kubeflow("SparkApplication", metadata, kubeflowSpec+", "+more)
}

func kubeflowSchedule(metadata string) string {
	return kubeflow("ScheduledSparkApplication", metadata, `schedule: "@every 1000h", template: {driver: {}, `+kubeflowSpec+"}")
}

func TestRunFollowsKubeflowsDriversOfOneName(t *testing.T) {
	ns := start(t)
	run := launch(t, ns, "run", "-f", file(t, kubeflowJob("name: job", "driver: {}, restartPolicy: {type: OnFailure, onFailureRetries: 1, onFailureRetryInterval: 1}")))

	first := ns.Set(t, "job-driver", cluster.Waiting("ImagePullBackOff", "no such image"))
	run.expect("stderr", "ImagePullBackOff")
	assert.Regexp(t, `You can +.*image is spec\.image\. An edit of the spec runs it again`, succeeds(t, ns, "explain", "job"))
	kubelet.WriteLog(first, "first")
	ns.Set(t, "job-driver", cluster.Ready)
	run.expect("stdout", "first")
	kubelet.WriteLog(ns.AddExecutor(t, first, 1, cluster.Ready), "of an executor")
	assert.Equal(t, "of an executor\n", succeeds(t, ns, "logs", "job", "--executor", "1"))
	ui := launch(t, ns, "ui", "job")
	ui.expect("stderr", "Forwarding to port 4040 of pod job-driver")
	ui.interrupt()
	ns.Set(t, "job-driver", cluster.Fail, cluster.TerminationMessage("ValueError: first"))

	second := first.DeepCopy()
	ns.WaitFor(t, "job-driver", second, func() bool { return second.UID != first.UID })
	kubelet.WriteLog(second, "second")
	ns.Set(t, "job-driver", cluster.Ready)
	run.expect("stdout", "second")
	ns.Set(t, "job-driver", cluster.ExitContainer("spark-kubernetes-driver", 137, "OOMKilled"))

	got := run.wait()
	assert.Equal(t, []any{1, "first\nsecond\n"}, []any{got.code, got.stdout})
	assert.Regexp(t, `(?s)ValueError: first.* failed\n.*firesteel explain `+kubeflowApp+`job`, got.stderr)
	assert.Regexp(t, `(?s)Why +OOMKilled.*Raise spec\.driver\.memory`, succeeds(t, ns, "explain", "job"))
	assert.Equal(t, "second\n", succeeds(t, ns, "logs", "job"))
	ns.Kubectl(t, "delete", "pod", "job-driver")
	assert.Contains(t, succeeds(t, ns, "logs", "job"), "OOMKilled")
	assert.Regexp(t, `^https://history.example/spark-\w+\n$`, succeeds(t, ns, "ui", "job"))
}

func TestRunLeavesTheImageOfKubeflowsJobToTheOperator(t *testing.T) {
	stderr := fails(t, start(t), "run", "-f", file(t, strings.Replace(kubeflowJob("name: job", "driver: {}"), "image: spark, ", "", 1)))
	assert.Regexp(t, `(?s)warning: .*image: is not set.* created\n.* failed\n`, stderr)
}

func TestKubeflowsJobIsSuspendedKilledAndRerun(t *testing.T) {
	ns := start(t, kubeflowJob("name: job, labels: {team: ml, sparkoperator.k8s.io/scheduled-app-name: gone}", "driver: {podName: fixed}"),
		kubeflowJob("name: queued, labels: {kueue.x-k8s.io/queue-name: batch}", "driver: {}, suspend: true"))
	ns.SetPolicy(cluster.Always(cluster.Ready))
	for _, step := range [][2]string{{"suspend", "SUSPENDED"}, {"resume", "RUNNING"}, {"kill", "FAILED"}} {
		assert.Contains(t, fails(t, ns, "rerun", "job"), "has not ended")
		succeeds(t, ns, step[0], "job")
		ns.WaitForCurrentState(t, cluster.KubeflowApplication, "job", step[1])
	}
	assert.Regexp(t, `job +SparkApplication +Failed +Killed`, succeeds(t, ns, "list"))

	again := strings.TrimSpace(succeeds(t, ns, "rerun", "job"))
	ns.WaitForPod(t, again+"-driver")
	assert.JSONEq(t, `{"team": "ml"}`, ns.Kubectl(t, "get", kubeflowApp+again, "-o", "jsonpath={.metadata.labels}"))

	assert.Contains(t, succeeds(t, ns, "explain", "queued"), "once queue batch admits it")
	assert.Contains(t, firesteel(t, ns, "resume", "queued").stderr, "set spec.active on its Workload")
}

func TestKubeflowsScheduleIsListedExplainedAndRunByHand(t *testing.T) {
	ns := start(t, kubeflowSchedule("name: rare, labels: {team: ml}"))
	ns.WaitForCondition(t, cluster.KubeflowSchedule, "rare", "Ready", metav1.ConditionTrue)
	run := strings.TrimSpace(succeeds(t, ns, "rerun", "scheduledsparkapp/rare"))
	assert.Equal(t, "ml", ns.WaitForPod(t, run+"-driver").Labels["team"])
	ns.WaitForStatus(t, cluster.KubeflowSchedule, "rare", "an active run", func(cluster.Status) bool {
		return strings.Contains(ns.Kubectl(t, "get", "scheduledsparkapp/rare", "-o", "jsonpath={.status.firesteel.active}"), run)
	})
	assert.Regexp(t, `rare +ScheduledSparkApplication +Ready +Scheduled +@every 1000h +Local +1 +- +in 41d`, succeeds(t, ns, "list", "scheduledsparkapp"))
	assert.Regexp(t, `(?s)^ScheduledSparkApplication \S+/rare: Ready\n.*When .*in 41d.*have not ended: `+run, succeeds(t, ns, "explain", "rare"))

	assert.Contains(t, fails(t, ns, "logs", "rare"), "label sparkoperator.k8s.io/scheduled-app-name=rare")
	assert.Contains(t, fails(t, ns, "ui", "rare"), "has no UI")
	assert.Contains(t, fails(t, ns, "kill", "rare"), "is no job")
	succeeds(t, ns, "suspend", "rare")
	assert.Regexp(t, `rare +ScheduledSparkApplication +Suspended`, succeeds(t, ns, "list"))
}

func TestKubeflowsServerHasALogAndAUIButIsNoJob(t *testing.T) {
	const manifest = "{apiVersion: sparkoperator.k8s.io/v1alpha1, kind: SparkConnect, metadata: {name: shared}, spec: {sparkVersion: 4.1.2, image: spark, server: {}, executor: {}}}"
	ns := start(t, manifest)
	follow := launch(t, ns, "logs", "-f", "shared")
	first := ns.Set(t, "shared-server", cluster.Ready)
	kubelet.WriteLog(first, "first")
	follow.expect("stdout", "first")
	kubelet.WriteLog(ns.AddExecutor(t, first, 1, cluster.Ready), "of an executor")
	assert.Equal(t, "of an executor\n", succeeds(t, ns, "logs", "sparkconn/shared", "--executor", "1"))
	assert.Regexp(t, `shared +SparkConnect +Running`, succeeds(t, ns, "list"))
	assert.Regexp(t, `^SparkConnect \S+/shared: Running`, succeeds(t, ns, "explain", "shared"))
	ui := launch(t, ns, "ui", "shared")
	ui.expect("stderr", "Forwarding to port 4040 of pod shared-server")
	ui.interrupt()
	for _, command := range []string{"kill", "rerun"} {
		assert.Contains(t, fails(t, ns, command, "shared"), "is no job")
	}
	assert.Contains(t, fails(t, ns, "run", "-f", file(t, manifest)), "holds no job")

	succeeds(t, ns, "suspend", "shared")
	ns.WaitForPods(t, "", 0)
	succeeds(t, ns, "resume", "shared")
	kubelet.WriteLog(ns.Set(t, "shared-server", cluster.Ready), "second")
	follow.expect("stdout", "^first\nsecond\n$")
	ns.Set(t, "shared-server", cluster.ExitContainer(first.Spec.Containers[0].Name, 137, "OOMKilled"))
	follow.expect("stderr", "OOMKilled")
	follow.interrupt()
}

func TestTwoGroupsHaveAJobOfOneName(t *testing.T) {
	ns := start(t, application("name: job"), kubeflowJob("name: job", "driver: {}"), kubeflowJob("name: only", "driver: {}, suspend: true"))
	kubelet.WriteLog(ns.Set(t, driver, cluster.Ready), "Apache's")
	kubelet.WriteLog(ns.Set(t, "job-driver", cluster.Ready), "Kubeflow's")

	for _, command := range []string{"explain", "logs", "kill"} {
		assert.Contains(t, fails(t, ns, command, "job"), "ask for sparkapp/job or "+kubeflowApp+"job")
	}
	assert.Equal(t, "Apache's\n", succeeds(t, ns, "logs", "sparkapp/job"))
	assert.Equal(t, "Kubeflow's\n", succeeds(t, ns, "logs", kubeflowApp+"job"))
	assert.Contains(t, succeeds(t, ns, "explain", "sparkapp/job", "-o", "json"), `"spark.apache.org/v1"`)
	assert.Contains(t, succeeds(t, ns, "explain", "SparkApplication.sparkoperator.k8s.io/job", "-o", "json"), `"sparkoperator.k8s.io/v1beta2"`)
	assert.Contains(t, fails(t, ns, "explain", "sparkapp/only"), "ask for "+kubeflowApp+"only")
	assert.Regexp(t, `\njob +SparkApplication .*\njob +SparkApplication.sparkoperator.k8s.io .*\nonly `, succeeds(t, ns, "list"))
	assert.NotContains(t, succeeds(t, ns, "list", "sparkapp"), "only")

	tenant := plane.User(t, "tenant")
	plane.Grant(t, tenant, ns.Name, cluster.Rule("sparkoperator.k8s.io", "sparkapplications", "get", "list"), cluster.Rule("", "pods,pods/log", "get", "list"))
	as := func(args ...string) outcome {
		return launchProgram(t, tenant, cluster.Program(t, "firesteel"), append(args, "-n", ns.Name)...).wait()
	}
	assert.Equal(t, outcome{"Kubeflow's\n", "", 0}, as("logs", "job"))
	assert.Regexp(t, `Why +Held`, as("explain", "only").stdout)
	assert.Regexp(t, `\njob +SparkApplication .*\nonly `, as("list").stdout)
	assert.Regexp(t, `(?s)forbidden.*ask for `+kubeflowApp+"job", as("logs", "sparkapp/job").stderr)
	assert.Contains(t, as("explain", "onyl").stderr, `did you mean "only"?`)
}

func TestWhatKubeflowsOperatorStoredIsReadOnAClusterOfItsKindsAlone(t *testing.T) {
	t.Parallel()
	theirs := cluster.Start(t, cluster.Options{WithoutSparkCRDs: true, KubeflowCRDs: true})
	ns := theirs.Namespace(t)
	// Only the operator's settings could allow this account.
	ns.Apply(t, kubeflowJob("name: failed", "driver: {}")+"---"+kubeflowSchedule("name: rare")+"---"+
		strings.Replace(kubeflowJob("name: running", "driver: {}"), "sparkConf: {", "sparkConf: {spark.kubernetes.authenticate.driver.serviceAccountName: etl, ", 1))
	const attempt = `"submissionAttempts": 1, "executionAttempts": 1, "submissionID": "s1", "lastSubmissionAttemptTime": "2026-01-01T00:00:00Z", `
	for name, status := range map[string]string{
		"sparkapp/failed": attempt + `"terminationTime": "2026-01-01T00:05:00Z", "driverInfo": {"podName": "failed-driver"},
			"applicationState": {"state": "FAILED", "errorMessage": "driver container failed with ExitCode: 1, ` + secret + `"}`,
		"sparkapp/running":       attempt + `"driverInfo": {"podName": "running-driver", "webUIIngressAddress": "https://ui.example/running"}, "applicationState": {"state": "RUNNING"}`,
		"scheduledsparkapp/rare": `"scheduleState": "Scheduled", "nextRun": "2999-01-01T00:00:00Z", "lastRun": null, "lastRunName": "rare-1"`,
	} {
		ns.Kubectl(t, "patch", name, "--subresource=status", "--type=merge", "-p", `{"status": {`+status+"}}")
	}
	ns.Apply(t, `{apiVersion: v1, kind: Pod, spec: {restartPolicy: Never, containers: [{name: spark-kubernetes-driver, image: spark}]}, metadata: {name: running-driver,
  labels: {spark-role: driver, sparkoperator.k8s.io/app-name: running, sparkoperator.k8s.io/submission-id: s1, sparkoperator.k8s.io/launched-by-spark-operator: "true"},
  ownerReferences: [{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, name: running, controller: true, uid: `+
		ns.Kubectl(t, "get", "sparkapp/running", "-o", "jsonpath={.metadata.uid}")+"}]}}")
	ns.Set(t, "running-driver", cluster.Ready)
	ask := func(args ...string) outcome {
		got := launchProgram(t, theirs.Admin, cluster.Program(t, "firesteel"), append(args, "-n", ns.Name)...).wait()
		require.Zero(t, got.code)
		return got
	}

	assert.Regexp(t, `(?s)\nfailed +SparkApplication +Failed .* 5m .*\nrunning +SparkApplication +DriverStarted .*\nrare +ScheduledSparkApplication +Ready`, ask("list").stdout)
	assert.Contains(t, ask("list", "sparkapp").stdout, "running")
	assert.Regexp(t, `(?s): Failed, .*Why .*ExitCode: 1, <redacted>`, ask("explain", "sparkapp/failed").stdout)
	assert.Contains(t, ask("logs", "sparkapp/failed").stdout, "ExitCode: 1")
	running := ask("explain", "running").stdout
	assert.Contains(t, running, "It runs until the driver ends.")
	assert.NotRegexp(t, "serviceAccountName|yet to", running)
	assert.Equal(t, "https://ui.example/running\n", ask("ui", "running", "--url").stdout)
	assert.Contains(t, ask("kill", "running").stderr, "another operator's")
	assert.Regexp(t, `(?s)When +2999-01-01.*last run is rare-1`, ask("explain", "rare").stdout)
	assert.Regexp(t, `^failed-rerun-\w{5}\n$`, ask("rerun", "failed").stdout)
}
