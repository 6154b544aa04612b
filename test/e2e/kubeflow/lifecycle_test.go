//go:build cluster

package kubeflow_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func TestAJobRunsInKubeflowsWordsAndLeavesOnlyItsDriver(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operate(t, ns, map[string]string{
		"kubeflow.uiIngress.enable": "true", "kubeflow.uiIngress.urlFormat": "{{$appName}}.example.com", "kubeflow.driverPodDisruptionBudget.enable": "true",
	})
	passed := watchStates(t, ns)
	j := submitJob(t, ns, "pi", "driverPodDisruptionBudget: true")
	driver := ns.Set(t, j.driver(), cluster.Ready)
	status := j.is("RUNNING")
	ui := &corev1.Service{}
	require.NoError(t, ns.Get("pi-ui-svc", ui))
	assert.Equal(t, v1beta2.DriverInfo{
		PodName: "pi-driver", WebUIServiceName: "pi-ui-svc", WebUIPort: 4040, WebUIAddress: ui.Spec.ClusterIP + ":4040",
		WebUIIngressName: "pi-ui-ingress", WebUIIngressAddress: "http://pi.example.com",
	}, status.DriverInfo)
	assert.Equal(t, "SparkApplication", metav1.GetControllerOf(ui).Kind)
	assert.Equal(t, driver.Labels["sparkoperator.k8s.io/submission-id"], status.SubmissionID)
	assert.Equal(t, driver.Labels["spark-app-selector"], status.SparkApplicationID)
	require.NoError(t, ns.Get(j.driver(), &policyv1.PodDisruptionBudget{}))

	lost, gone, kept := ns.AddExecutor(t, driver, 1, cluster.Ready), ns.AddExecutor(t, driver, 2, cluster.Ready), ns.AddExecutor(t, driver, 3, cluster.Ready)
	j.await("lists its executors", func(app *v1beta2.SparkApplication) bool { return app.Status.ExecutorState[kept.Name] == "RUNNING" })
	ns.Set(t, lost.Name, cluster.Fail)
	require.NoError(t, plane.Client.Delete(t.Context(), gone))
	j.await("sees two go", func(app *v1beta2.SparkApplication) bool {
		return app.Status.ExecutorState[lost.Name] == "FAILED" && app.Status.ExecutorState[gone.Name] == "UNKNOWN"
	})

	ns.Set(t, j.driver(), cluster.Succeed)
	status = j.rests("COMPLETED").Status
	passed("SUBMITTED RUNNING SUCCEEDING COMPLETED")
	assert.Equal(t, map[string]string{lost.Name: "FAILED", gone.Name: "COMPLETED", kept.Name: "COMPLETED"}, status.ExecutorState)
	assert.Equal(t, [2]int32{1, 1}, [2]int32{status.SubmissionAttempts, status.ExecutionAttempts})
	assert.NotEmpty(t, status.TerminationTime)
	assert.Empty(t, ns.WaitForPod(t, j.driver()).Finalizers)
	var services corev1.ServiceList
	require.NoError(t, plane.Client.List(t.Context(), &services, client.InNamespace(ns.Name)))
	assert.Empty(t, services.Items)
	ns.WaitUntilGone(t, "pi-ui-ingress", &networkingv1.Ingress{})
	ns.WaitUntilGone(t, j.driver(), &policyv1.PodDisruptionBudget{})
	for _, reason := range []string{"SparkApplicationSubmitted", "SparkDriverRunning", "SparkExecutorFailed", "SparkDriverCompleted", "SparkApplicationCompleted"} {
		ns.WaitForEvent(t, j.name, reason)
	}
	for _, event := range ns.Events(t, j.name) {
		assert.NotContains(t, []string{"DriverRequested", "TerminatedWithoutReleaseResources"}, event.Reason)
	}
}

func TestAFailedDriverStaysThroughItsBackoffAndTellsItsCause(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operate(t, ns, nil)
	passed := watchStates(t, ns)
	j := submitJob(t, ns, "flaky", "restartPolicy: {type: OnFailure, onFailureRetries: 1, onFailureRetryInterval: 8}")
	first := ns.Set(t, j.driver(), cluster.Ready)
	j.is("RUNNING")
	ns.Set(t, j.driver(), cluster.Fail)
	failing := j.is("FAILING")

	second := j.nextDriver(first.UID)
	submitted, err := time.Parse(time.RFC3339, failing.LastSubmissionAttemptTime)
	require.NoError(t, err)
	assert.False(t, second.CreationTimestamp.Time.Before(submitted.Add(8*time.Second)), "it was retried too soon")
	assert.NotEqual(t, failing.SubmissionID, second.Labels["sparkoperator.k8s.io/submission-id"])
	ns.Set(t, j.driver(), cluster.Ready)
	assert.Empty(t, j.is("RUNNING").ApplicationState.ErrorMessage)
	ns.Set(t, j.driver(), cluster.Fail, cluster.TerminationMessage("Exception in thread \"main\" java.lang.IllegalStateException: no input\n"))

	status := j.rests("FAILED").Status
	passed("SUBMITTED RUNNING FAILING PENDING_RERUN SUBMITTED RUNNING FAILING FAILED")
	assert.Contains(t, status.ApplicationState.ErrorMessage, "IllegalStateException: no input")
	assert.EqualValues(t, 2, status.ExecutionAttempts)
	assert.Equal(t, second.UID, ns.WaitForPod(t, j.driver()).UID)
}

func TestARefusedSubmissionSpendsOnlyItsOwnRetries(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operate(t, ns, nil)
	j := submitJob(t, ns, "refused", "suspend: true", "restartPolicy: {type: OnFailure, onFailureRetries: 9, onSubmissionFailureRetries: 1, onSubmissionFailureRetryInterval: 1}")
	j.rests("SUSPENDED")
	j.edit(`{"suspend":false,"driver":{"serviceAccount":"missing"}}`)
	status := j.rests("FAILED").Status
	assert.Equal(t, [2]int32{2, 0}, [2]int32{status.SubmissionAttempts, status.ExecutionAttempts})
	assert.Contains(t, status.ApplicationState.ErrorMessage, `"missing" not found`)
	ns.WaitForEvent(t, j.name, "SparkApplicationSubmissionFailed")
}

func TestOnlyAValidEditRerunsAlsoOneMadeWhileTheOperatorWasDown(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operator := operate(t, ns, nil)
	passed := watchStates(t, ns)
	j := submitJob(t, ns, "edited")
	first := ns.Set(t, j.driver(), cluster.Ready)
	j.is("RUNNING")

	j.edit(`{"mode":"client"}`)
	assert.Contains(t, ns.WaitForCondition(t, cluster.KubeflowApplication, j.name, "UpToDate", metav1.ConditionFalse).Message, "spec.mode")
	j.edit(`{"mode":"cluster","timeToLiveSeconds":3600}`)
	j.is("RUNNING")
	require.Equal(t, first.UID, ns.WaitForPod(t, j.driver()).UID)

	j.edit(`{"arguments":["2"]}`)
	second := j.nextDriver(first.UID)
	ns.Set(t, j.driver(), cluster.Ready)
	j.is("RUNNING")
	ns.Set(t, j.driver(), cluster.Succeed)
	j.rests("COMPLETED")

	j.edit(`{"mode":"client"}`)
	j.is("COMPLETED")
	assert.Contains(t, ns.WaitForCondition(t, cluster.KubeflowApplication, j.name, "UpToDate", metav1.ConditionFalse).Message, "spec.mode")
	operator.Kill()
	j.edit(`{"mode":"cluster","arguments":["3"]}`)
	operator.Start(t)
	assert.Contains(t, j.nextDriver(second.UID).Spec.Containers[0].Args, "3")
	const rerun = " INVALIDATING PENDING_RERUN SUBMITTED"
	passed("SUBMITTED RUNNING" + rerun + " RUNNING SUCCEEDING COMPLETED" + rerun)
	app := j.await("has one attempt", func(app *v1beta2.SparkApplication) bool { return app.Status.ExecutionAttempts == 1 })
	assert.NotContains(t, app.Annotations, "spark.operator/ended")
	assert.Empty(t, app.Status.TerminationTime)
}

func TestABadSpecFailsUnretriedAndRunsOnceItIsCorrected(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operate(t, ns, nil)
	j := submitJob(t, ns, "bad", "mode: client", "restartPolicy: {type: Always}")
	assert.Contains(t, j.rests("FAILED").Status.ApplicationState.ErrorMessage, "spec.mode")
	j.edit(`{"mode":"cluster"}`)
	ns.WaitForPod(t, j.driver())
}

func TestASuspensionSaysRunningUntilThePodsAreGoneAndSpendsNoRetry(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operate(t, ns, nil)
	passed := watchStates(t, ns)
	j := submitJob(t, ns, "paused", "restartPolicy: {type: OnFailure, onFailureRetries: 1, onFailureRetryInterval: 1}")
	first := ns.Set(t, j.driver(), cluster.Ready)
	j.is("RUNNING")
	release := ns.SlowToStop(func(*corev1.Pod) bool { return true })
	j.edit(`{"suspend":true}`)
	pod := &corev1.Pod{}
	ns.WaitFor(t, j.driver(), pod, func() bool { return pod.DeletionTimestamp != nil })
	j.is("RUNNING")
	release()
	assert.Zero(t, j.rests("SUSPENDED").Status.DriverInfo)
	ns.WaitUntilGone(t, "paused-ui-svc", &corev1.Service{})

	j.edit(`{"suspend":false}`)
	second := j.nextDriver(first.UID)
	passed("SUBMITTED RUNNING SUSPENDING SUSPENDED RESUMING SUBMITTED")
	ns.Set(t, j.driver(), cluster.Fail)
	j.nextDriver(second.UID)
}

func TestAStuckDriverSaysWhyAndFailsOnlyUnderATimeout(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operator := operate(t, ns, nil)
	j := submitJob(t, ns, "stuck")
	ns.Set(t, j.driver(), cluster.Waiting("ImagePullBackOff", "no such image"))
	ns.WaitForStatus(t, cluster.KubeflowApplication, j.name, "its cause", func(s cluster.Status) bool {
		return len(s.Conditions) > 0 && s.Conditions[0].Reason == "ImagePullBackOff"
	})
	j.is("SUBMITTED")
	operator.Kill()
	operate(t, ns, map[string]string{"kubeflow.driverStartTimeoutSeconds": "1"})
	assert.Contains(t, j.rests("FAILED").Status.ApplicationState.ErrorMessage, "no such image")
	ns.WaitUntilGone(t, j.driver(), &corev1.Pod{})
}

func TestATimeToLiveDeletesAndAManagedJobIsLeftAlone(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operator := operate(t, ns, nil)
	submitJob(t, ns, "managed", "managedBy: kueue.x-k8s.io/multikueue")
	j := submitJob(t, ns, "brief", "timeToLiveSeconds: 0")
	ns.Set(t, j.driver(), cluster.Succeed)
	ns.WaitUntilGone(t, j.name, ns.Object(cluster.KubeflowApplication, j.name))
	ns.WaitUntilGone(t, j.driver(), &corev1.Pod{})
	assert.NotContains(t, fmt.Sprint(plane.Requests(t, operator.Identity).In(ns.Name).Writes()), "managed")
}

func TestBothGroupsRunAJobOfOneNameAndAStrangersServiceStays(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operate(t, ns, nil)
	ns.Apply(t, "{apiVersion: v1, kind: Service, metadata: {name: pi-ui-svc}, spec: {ports: [{port: 80}]}}")
	ns.ApplyFile(t, cluster.Path("examples", "pi.yaml"))
	j := submitJob(t, ns, "pi")
	ns.Set(t, "pi-0-driver", cluster.Fail)
	ns.Set(t, j.driver(), cluster.Ready)
	assert.Empty(t, j.is("RUNNING").DriverInfo.WebUIServiceName)
	assert.Contains(t, ns.WaitForEvent(t, "pi", "ReconcileError").Message, "pi-ui-svc")
	ns.Set(t, j.driver(), cluster.Succeed)
	j.rests("COMPLETED")
	ns.WaitForState(t, cluster.Application, "pi", "Failed")
	assert.NoError(t, ns.Get("pi-ui-svc", &corev1.Service{}))
}

func TestWhatAnOrphaningDeletionLeavesStopsNoJobOfThatName(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operate(t, ns, nil)
	const monitored = "monitoring: {exposeDriverMetrics: true, exposeExecutorMetrics: false, prometheus: {jmxExporterJar: /a.jar}}"
	orphan := func(j job) {
		ns.Kubectl(t, "delete", string(cluster.KubeflowApplication), j.name, "--cascade=orphan")
		time.Sleep(time.Second) // Times are whole seconds, and what ends with the new job's creation is a run of that.
	}
	j := submitJob(t, ns, "pi", monitored)
	first := ns.WaitForPod(t, j.driver())
	j.edit(`{"arguments":["2"]}`)
	second := j.nextDriver(first.UID)
	ns.Set(t, j.driver(), cluster.Succeed)
	j.rests("COMPLETED")
	orphan(j)

	// The driver of another attempt holds the name, and so does the ConfigMap.
	j = submitJob(t, ns, "pi", monitored)
	third := j.nextDriver(second.UID)
	ns.Set(t, j.driver(), cluster.Ready)
	j.await("has a UI", func(app *v1beta2.SparkApplication) bool { return app.Status.DriverInfo.WebUIServiceName != "" })
	orphan(j)

	// A driver that runs is adopted, and its UI's Service goes at its end.
	j = submitJob(t, ns, "pi", monitored)
	j.await("has a UI", func(app *v1beta2.SparkApplication) bool { return app.Status.DriverInfo.WebUIServiceName != "" })
	assert.Equal(t, third.UID, ns.Set(t, j.driver(), cluster.Succeed).UID)
	j.rests("COMPLETED")
	ns.WaitUntilGone(t, "pi-ui-svc", &corev1.Service{})
}

func TestAnEditWhileItsNamespaceDrainsRerunsOnceThatIsServedAgain(t *testing.T) {
	t.Parallel()
	home, ns := plane.Namespace(t), plane.Namespace(t)
	served := "served-by=" + home.Name
	plane.Kubectl(t, "label", "namespace", ns.Name, served)
	operate(t, home, map[string]string{"watchedNamespaceSelector": served, "namespace": home.Name})
	ns.Set(t, submitJob(t, ns, "keeps-it-watched").driver(), cluster.Ready)
	j := submitJob(t, ns, "edited")
	first := ns.Set(t, j.driver(), cluster.Succeed)
	j.rests("COMPLETED")
	submitJob(t, ns, "held", "suspend: true").is("SUSPENDED")

	plane.Kubectl(t, "label", "namespace", ns.Name, "served-by-")
	ns.WaitForEvent(t, "held", "NamespaceDraining")
	j.edit(`{"arguments":["2"]}`)
	j.is("COMPLETED")
	plane.Kubectl(t, "label", "namespace", ns.Name, served)
	assert.Contains(t, j.nextDriver(first.UID).Spec.Containers[0].Args, "2")
}
