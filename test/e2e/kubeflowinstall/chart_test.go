//go:build cluster

package kubeflowinstall_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	page    = "migrate-kubeflow.md"
	account = "spark-operator-spark"
	// The pods of Helm's releases run nothing. An operator with their account and settings stands in.
	home = "firesteel"
)

func startAsInstalled(t *testing.T, plane *cluster.Cluster, settings map[string]string, namespaces ...string) *cluster.Operator {
	t.Helper()
	var file corev1.ConfigMap
	require.NoError(t, plane.ExistingNamespace(t, home).Get("spark-kubernetes-operator-configuration", &file))
	return plane.StartOperator(t, cluster.OperatorOptions{
		Identity: plane.ServiceAccount(t, home, "spark-operator"), Namespaces: namespaces, Settings: settings,
		Args: []string{"--config", cluster.WriteFile(t, "spark-operator.properties", file.Data["spark-operator.properties"])},
	})
}

// KUBEFLOW_CHART can name Kubeflow's own chart.
func TestTheDocumentedStepsKeepTheJobsAccount(t *testing.T) {
	t.Parallel()
	plane := cluster.Start(t, cluster.Options{WithoutSparkCRDs: true, KubeflowCRDs: true, Controllers: true})
	chart := cmp.Or(os.Getenv("KUBEFLOW_CHART"), cluster.Path("test", "e2e", "kubeflowinstall", "testdata", "release"))
	etl := plane.NamedNamespace(t, "etl")
	etl.SetPolicy(cluster.Always(cluster.Ready))
	plane.Helm(t, "spark: {jobNamespaces: [etl], jobNamespaceSelector: {matchLabels: {team: data}}, serviceAccount: {annotations: {example.com/role: reader}}}",
		"install", "spark-operator", chart, "--namespace", "spark-operator", "--create-namespace", "--skip-crds")
	before := &corev1.ServiceAccount{}
	require.NoError(t, etl.Get(account, before))
	variables := fmt.Sprintf("KUBEFLOW_CHART=%q\n", chart)
	takeOver := cluster.Documented(t, page, "Take over")
	require.Len(t, takeOver, 5)

	step(t, "an annotation of the account is not dropped", func(t *testing.T) {
		plane.Shell(t, variables, takeOver[0], takeOver[1])
		_, err := cluster.TryHelm(t, "{kubeflow: {enabled: true}, workloadResources: {namespaces: {data: [etl]}}}",
			"install", "spark", cluster.Chart(), "--skip-crds", "--take-ownership", "--kubeconfig", plane.Admin.Kubeconfig)
		assert.ErrorContains(t, err, "etl/"+account+" would lose its annotation example.com/role")
		var webhooks admissionv1.MutatingWebhookConfiguration
		require.NoError(t, etl.Get("spark-operator-webhook", &webhooks))
		for _, forPods := range webhooks.Webhooks[:2] {
			assert.Len(t, forPods.ObjectSelector.MatchLabels, 1)
			assert.Len(t, forPods.ObjectSelector.MatchExpressions, 1)
		}
	})

	step(t, "the account outlives Kubeflow's release", func(t *testing.T) {
		values := cluster.WriteFile(t, "values.yaml", `{kubeflow: {enabled: true, serviceAccount: {annotations: {example.com/role: reader}}},
  workloadResources: {namespaces: {create: false, data: [etl]}}}`)
		plane.Shell(t, strings.Replace(takeOver[2], "values.yaml", values, 1), takeOver[3], takeOver[4])
		for _, object := range []client.Object{&corev1.ServiceAccount{}, &rbacv1.Role{}, &rbacv1.RoleBinding{}} {
			require.NoError(t, etl.Get(account, object))
			assert.Equal(t, "spark", object.GetAnnotations()["meta.helm.sh/release-name"])
		}
		after := &corev1.ServiceAccount{}
		require.NoError(t, etl.Get(account, after))
		assert.Equal(t, before.UID, after.UID, "the tokens of running drivers stay valid")
		assert.Equal(t, "reader", after.Annotations["example.com/role"])
	})

	step(t, "going back leaves nothing of ours in the way", func(t *testing.T) {
		operator := startAsInstalled(t, plane, nil, etl.Name)
		for _, name := range []string{"runs", "ended"} {
			etl.Apply(t, job(name, account, ""))
			etl.WaitForCurrentState(t, app, name, "RUNNING")
		}
		etl.Set(t, "ended-driver", cluster.Succeed)
		etl.WaitForCurrentState(t, app, "ended", "COMPLETED")
		plane.Shell(t, cluster.Documented(t, page, "Before you start")...)
		operator.Stop(t)
		etl.Kubectl(t, "patch", string(app), "runs", "--type=json", "--patch", `[{op: add, path: /metadata/finalizers/0, value: example.com/keep}]`)

		// The last block needs Kubeflow's release.
		goBack := cluster.Documented(t, page, "Go back")
		plane.Shell(t, goBack[0], goBack[1], goBack[1])
		for name, finalizers := range map[string][]string{"runs": {"example.com/keep"}, "ended": nil} {
			stored := etl.Object(app, name)
			require.NoError(t, etl.Get(name, stored))
			assert.ElementsMatch(t, finalizers, stored.GetFinalizers())
			assert.Empty(t, stored.GetAnnotations())
			driver := etl.WaitForPod(t, name+"-driver")
			assert.Empty(t, driver.Finalizers)
			assert.Nil(t, driver.DeletionTimestamp)
		}
		assert.NoError(t, etl.Get(account, &corev1.ServiceAccount{}))
	})
}

const podGroupCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: podgroups.%[1]s, annotations: {api-approved.kubernetes.io: unapproved}},
  spec: {group: %[1]s, scope: Namespaced, names: {kind: PodGroup, plural: podgroups},
    versions: [{name: %[2]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

func TestTheChartsPermissionsSufficeWithKubeflowsCRDsAlone(t *testing.T) {
	t.Parallel()
	plane := cluster.Start(t, cluster.Options{
		WithoutSparkCRDs: true, KubeflowCRDs: true, Controllers: true,
		CRDs: []string{
			cluster.WriteFile(t, "volcano.yaml", "---\n"+fmt.Sprintf(podGroupCRD, "scheduling.volcano.sh", "v1beta1")),
			cluster.WriteFile(t, "gangs.yaml", "---\n"+fmt.Sprintf(podGroupCRD, "scheduling.x-k8s.io", "v1alpha1")),
		},
		APIServerFlags: map[string]string{"enable-admission-plugins": "OwnerReferencesPermissionEnforcement"},
	})
	plane.Helm(t, `
workloadResources: {namespaces: {data: [etl]}}
kubeflow:
  enabled: true
  sentinel: {create: true}
  uiIngress: {enable: true, urlFormat: "spark.example.com/{{$appNamespace}}/{{$appName}}"}
  batchScheduler: {enable: true, kubeSchedulerNames: [gangs]}
  driverPodDisruptionBudget: {enable: true}
  metrics: {labels: namespace}`, "install", "spark", cluster.Chart(), "--namespace", home, "--create-namespace", "--skip-crds")
	etl := plane.ExistingNamespace(t, "etl")
	etl.SetPolicy(cluster.Always(cluster.Ready))
	etl.WaitFor(t, "default", &corev1.ServiceAccount{}, nil)
	operator := startAsInstalled(t, plane, map[string]string{"health.sentinelResourceReconciliationDelaySeconds": "1"}, etl.Name)
	const everything = `driverPodDisruptionBudget: true, monitoring: {exposeDriverMetrics: true, exposeExecutorMetrics: false, prometheus: {jmxExporterJar: /jmx.jar}}, batchScheduler: `
	sample := func(name string, value int) string {
		return fmt.Sprintf("\nspark_%s{namespace=\"etl\"} %d\n", name, value)
	}

	step(t, "every kind of object is made and removed", func(t *testing.T) {
		for _, scheduler := range []string{"volcano", "gangs"} {
			etl.Apply(t, job(scheduler, account, everything+scheduler))
			etl.WaitForCurrentState(t, app, scheduler, "RUNNING")
		}
		assert.Len(t, strings.Fields(etl.Kubectl(t, "get", "-o", "name", "podgroups.scheduling.volcano.sh,podgroups.scheduling.x-k8s.io")), 2)
		executor := etl.AddExecutor(t, etl.WaitForPod(t, "volcano-driver"), 1, cluster.Ready)
		waitForText(t, metricsOf(operator), sample("application_running_count", 2), sample("executor_running_count", 1))
		etl.Set(t, executor.Name, cluster.Fail)
		waitForText(t, metricsOf(operator), sample("executor_failure_count", 1))
		made := map[string]client.Object{"-ui-svc": &corev1.Service{}, "-ui-ingress": &networkingv1.Ingress{}, "-driver": &policyv1.PodDisruptionBudget{}}
		for suffix, object := range made {
			require.NoError(t, etl.Get("volcano"+suffix, object))
		}
		etl.Set(t, "volcano-driver", cluster.Succeed)
		etl.WaitForCurrentState(t, app, "volcano", "COMPLETED")
		for suffix, object := range made {
			etl.WaitUntilGone(t, "volcano"+suffix, object)
		}
	})

	step(t, "a restart counts nothing again", func(t *testing.T) {
		waitForText(t, metricsOf(operator), sample("application_count", 2), sample("application_submit_count", 2), sample("application_success_count", 1),
			sample("application_success_execution_time_seconds_count", 1), sample("application_submit_latency_seconds_count", 2))
		operator.Restart(t)
		waitForText(t, metricsOf(operator), sample("application_running_count", 1))
		etl.Set(t, "gangs-driver", cluster.Fail)
		waitForText(t, metricsOf(operator), sample("application_failure_count", 1), sample("application_running_count", 0), sample("executor_failure_count", 0),
			sample("application_count", 0), sample("application_submit_count", 0), sample("application_success_count", 0))
		etl.Patch(t, app, "gangs", `{"spec": {"timeToLiveSeconds": 0}}`)
		etl.WaitUntilGone(t, "gangs", etl.Object(app, "gangs"))
	})

	step(t, "a schedule and a server run", func(t *testing.T) {
		etl.Apply(t, manifest("ScheduledSparkApplication", "often", "{schedule: '@every 1s', concurrencyPolicy: Replace, template: "+fmt.Sprintf(jobSpec, account, "")+"}"))
		etl.Apply(t, `{apiVersion: sparkoperator.k8s.io/v1alpha1, kind: SparkConnect, metadata: {name: shared},
  spec: {sparkVersion: 4.1.2, image: spark, server: {}, executor: {}}}`)
		etl.WaitForCurrentState(t, cluster.KubeflowConnect, "shared", "Ready")
		etl.Delete(t, cluster.KubeflowConnect, "shared")
		etl.WaitUntilGone(t, "shared", etl.Object(cluster.KubeflowConnect, "shared"))
		waitForText(t, func() string { return plane.Requests(t, operator.Identity).String() }, "delete /apis/sparkoperator.k8s.io/v1beta2/namespaces/etl/sparkapplications/often-")
		etl.Delete(t, cluster.KubeflowSchedule, "often")
	})

	step(t, "a job can end after its scheduler was turned off", func(t *testing.T) {
		etl.Apply(t, job("left", account, "batchScheduler: gangs"))
		etl.WaitForCurrentState(t, app, "left", "RUNNING")
		plane.Helm(t, "", "upgrade", "spark", cluster.Chart(), "--namespace", home, "--reuse-values", "--set", "kubeflow.batchScheduler.kubeSchedulerNames=")
		etl.Set(t, "left-driver", cluster.Succeed)
		etl.WaitForCurrentState(t, app, "left", "COMPLETED")
		waitForText(t, func() string { return plane.Requests(t, operator.Identity).String() }, "delete /apis/scheduling.x-k8s.io/v1alpha1/namespaces/etl/podgroups/left-pg")
	})

	step(t, "the sentinel is edited and never runs", func(t *testing.T) {
		sentinel := etl.Object(app, "spark-app-sentinel")
		etl.WaitFor(t, sentinel.GetName(), sentinel, func() bool { return sentinel.GetGeneration() > 3 })
		state, _, _ := unstructured.NestedString(sentinel.Object, "status", "applicationState", "state")
		assert.Empty(t, state)
	})

	step(t, "nothing was forbidden", func(t *testing.T) {
		assert.Empty(t, plane.Requests(t, operator.Identity).Where(func(r cluster.Request) bool { return r.Code == http.StatusForbidden }).String())
	})

	step(t, "a deleted namespace goes, also once its binding has gone", func(t *testing.T) {
		etl.Apply(t, job("last", account, everything+"volcano"))
		etl.WaitForCurrentState(t, app, "last", "RUNNING")
		operator.Kill()
		etl.Kubectl(t, "delete", "rolebinding", "spark-operator-clusterrolebinding")
		plane.Kubectl(t, "delete", "namespace", etl.Name, "--wait=false")
		namespace := &corev1.Namespace{}
		etl.WaitFor(t, etl.Name, namespace, func() bool { return len(namespace.Status.Conditions) > 0 })
		operator.Start(t)
		etl.WaitUntilGone(t, "last", etl.Object(app, "last"))
		etl.WaitForPods(t, "", 0)
	})

	step(t, "admission policies guard the queue label", func(t *testing.T) { checkQueueLabel(t, plane) })
}

func checkQueueLabel(t *testing.T, plane *cluster.Cluster) {
	ns := plane.Namespace(t)
	ns.Apply(t, job("pi", account, ""))
	policy, err := cluster.TryHelm(t, `kubeflow: {enabled: true, kueue: {enabled: true}}`,
		"template", cluster.Chart(), "--namespace", ns.Name, "--show-only", "templates/queue-label-policy.yaml")
	require.NoError(t, err)
	plane.Apply(t, policy)
	plane.Kubectl(t, "apply", "-f", cluster.Path("deploy", "kueue", "require-queue.yaml"))
	plane.Kubectl(t, "label", "namespace", ns.Name, "spark.operator/require-queue=true")
	refuses := func(why string, try func() error) {
		cluster.Eventually(t, "a refusal", func() error {
			if err := try(); err == nil || !strings.Contains(err.Error(), why) {
				return errors.Join(errors.New("there was none that says "+why), err)
			}
			return nil
		})
	}

	queues := 0
	relabel := func(state, record string) error {
		queues++
		ns.Kubectl(t, "patch", string(app), "pi", "--subresource=status", "--type=merge", "--patch",
			fmt.Sprintf(`{"status": {"driverInfo": {}, "applicationState": {"state": %q}, "firesteel": {"currentState": {"currentStateSummary": %q}}}}`, state, record))
		_, err := plane.TryKubectl(t, "", "label", "--overwrite", "--namespace", ns.Name, string(app), "pi", fmt.Sprint("kueue.x-k8s.io/queue-name=q", queues))
		return err
	}
	refuses("cannot change", func() error { return relabel("RUNNING", "RunningHealthy") })
	for state, record := range map[string]string{"SUBMITTED": "Submitted", "SUSPENDED": "Suspended", "FAILED": "ResourceReleased"} {
		assert.NoError(t, relabel(state, record), state)
	}

	for _, unqueued := range []string{
		job("other", account, ""), manifest("ScheduledSparkApplication", "daily", "{schedule: '@daily', template: "+fmt.Sprintf(jobSpec, account, "")+"}"),
	} {
		refuses("requires a queue", func() error {
			_, err := plane.TryKubectl(t, "---\n"+unqueued, "create", "--dry-run=server", "--namespace", ns.Name, "-f", "-")
			return err
		})
		ns.Apply(t, strings.Replace(unqueued, "metadata: {", "metadata: {labels: {kueue.x-k8s.io/queue-name: q}, ", 1))
	}
}
