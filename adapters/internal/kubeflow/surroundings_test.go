package kubeflow_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

func TestTheUIAndFurtherPortsAreExposed(t *testing.T) {
	options := kinds.Options{Kubeflow: config.Kubeflow{DriverDisruptionBudget: true, UIIngress: config.UIIngress{
		Enabled: true, URLFormat: "spark.example.com:8080/{{$appNamespace}}/{{ $appId }}", ClassName: "nginx",
		Annotations: map[string]string{"of": "operator"}, TLS: []networkingv1.IngressTLS{{SecretName: "operator"}},
	}}}
	l := launch(t, jobWith(t, `
driverPodDisruptionBudget: true
sparkConf: {spark.ui.port: "4045"}
sparkUIOptions: {serviceType: NodePort, servicePort: 80, servicePortName: http, serviceLabels: {a: b}}
driverIngressOptions:
- {servicePort: 9000, servicePortName: api, ingressURLFormat: "https://{{$appName}}.example.com", ingressAnnotations: {of: job}, ingressTLS: [{secretName: job}]}`), options)

	require.Equal(t, []string{"Service/app-ui-svc", "Ingress/app-ui-ingress", "Service/app-driver-9000", "Ingress/app-ing-9000", "PodDisruptionBudget/app-driver"}, kindsAndNames(l.Beside))
	path := "/jobs/" + l.AppID
	assert.Equal(t, lifecycle.Exposure{Service: "app-ui-svc", Port: 80, Ingress: "app-ui-ingress", URL: "http://spark.example.com:8080" + path}, l.Exposure)
	assert.Subset(t, l.settings, map[string]string{"spark.ui.proxyBase": path, "spark.ui.proxyRedirectUri": "/"})
	const driver = "{sparkoperator.k8s.io/app-name: app, spark-role: driver}"
	requireYAML(t, "{type: NodePort, ports: [{name: http, port: 80, targetPort: 4045}], selector: "+driver+"}", l.Beside[0].(*corev1.Service).Spec)
	assert.Subset(t, l.Beside[0].GetLabels(), map[string]string{"a": "b", "sparkoperator.k8s.io/created-by-spark-operator": "true"})
	requireYAML(t, `{ingressClassName: nginx, tls: [{secretName: operator}], rules: [{host: spark.example.com, http: {paths: [
		{path: "`+path+`(/|$)(.*)", pathType: ImplementationSpecific, backend: {service: {name: app-ui-svc, port: {number: 80}}}}]}}]}`, l.Beside[1].(*networkingv1.Ingress).Spec)
	requireYAML(t, "{of: operator, nginx.ingress.kubernetes.io/rewrite-target: /$2, spark.operator/attempt: '0'}", l.Beside[1].GetAnnotations())
	requireYAML(t, `{ingressClassName: nginx, tls: [{secretName: job}], rules: [{host: app.example.com, http: {paths: [
		{pathType: ImplementationSpecific, backend: {service: {name: app-driver-9000, port: {number: 9000}}}}]}}]}`, l.Beside[3].(*networkingv1.Ingress).Spec)
	requireYAML(t, "{of: job, spark.operator/attempt: '0'}", l.Beside[3].GetAnnotations())
	requireYAML(t, "{minAvailable: 1, selector: {matchLabels: "+driver+"}}", l.Beside[4].(*policyv1.PodDisruptionBudget).Spec)
	assert.Equal(t, map[string]string{"of": "operator"}, options.Kubeflow.UIIngress.Annotations)

	for _, object := range l.Beside {
		assert.Equal(t, "jobs", object.GetNamespace())
		assert.EqualValues(t, "app-uid", object.GetOwnerReferences()[0].UID)
		assert.Subset(t, object.GetLabels(), map[string]string{"sparkoperator.k8s.io/app-name": "app", "sparkoperator.k8s.io/submission-id": kubeflow.SubmissionID("app-uid", "", 0)})
	}
	var companions []string
	for _, companion := range l.Companions {
		companions = append(companions, companion.Kind+"/"+companion.Name)
	}
	assert.ElementsMatch(t, append(kindsAndNames(l.Beside), kindsAndNames(l.After)[0]), companions)
	assert.Empty(t, launch(t, jobWith(t, ""), kinds.Options{Kubeflow: config.Kubeflow{NoUIService: true}}).Beside)
}

func TestLongNamesAreCutAsKubeflowCutsThem(t *testing.T) {
	app := jobWith(t, "monitoring: {exposeDriverMetrics: true, exposeExecutorMetrics: true, prometheus: {jmxExporterJar: /a.jar}}")
	app.Name = strings.Repeat("a", 63)
	// The digest is the start of: printf %s-ui-svc "$name" | md5sum
	assert.Equal(t, strings.Repeat("a", 47)+"-90444f35-ui-svc", launch(t, app, kinds.Options{}).Exposure.Service)
}

func TestPrometheusGetsItsAgentFilesAndPort(t *testing.T) {
	l := launch(t, jobWith(t, `
sparkVersion: 4.2.1
sparkConf: {spark.driver.extraJavaOptions: -Dconf}
executor: {javaOptions: -Dfield}
monitoring: {exposeDriverMetrics: true, exposeExecutorMetrics: true, metricsProperties: own, prometheus: {jmxExporterJar: /a.jar, port: 9100}}`), kinds.Options{})
	const agent = " -javaagent:/a.jar=9100:/etc/metrics/conf/prometheus.yaml"
	assert.Subset(t, l.settings, map[string]string{
		"spark.driver.extraJavaOptions": "-Dconf" + agent, "spark.executor.extraJavaOptions": "-Dfield" + agent,
		"spark.metrics.namespace": "jobs.app", "spark.metrics.conf": "/etc/metrics/conf/metrics.properties",
	})
	for _, pod := range []corev1.PodTemplateSpec{{ObjectMeta: l.Driver.ObjectMeta, Spec: l.Driver.Spec}, l.executor} {
		assert.Subset(t, pod.Annotations, map[string]string{"prometheus.io/scrape": "true", "prometheus.io/port": "9100", "prometheus.io/path": "/metrics"})
		assert.Contains(t, pod.Spec.Containers[0].Ports, corev1.ContainerPort{Name: "jmx-exporter", ContainerPort: 9100, Protocol: "TCP"})
		assert.Contains(t, pod.Spec.Containers[0].VolumeMounts, corev1.VolumeMount{Name: "app-prom-conf-vol", MountPath: "/etc/metrics/conf", ReadOnly: true})
	}
	require.Equal(t, []string{"ConfigMap/app-prom-conf"}, kindsAndNames(l.Ahead))
	assert.Equal(t, "own", l.Ahead[0].(*corev1.ConfigMap).Data["metrics.properties"])
	requireYAML(t, "{ports: [{port: 9100, protocol: TCP}]}", l.After[1].(*networkingv1.NetworkPolicy).Spec.Ingress[1])

	l = launch(t, jobWith(t, `monitoring: {exposeDriverMetrics: true, exposeExecutorMetrics: false, metricsPropertiesFile: /m,
  prometheus: {jmxExporterJar: /a.jar, configFile: '/my "own".yaml'}}`), kinds.Options{})
	assert.Empty(t, l.Ahead)
	assert.Subset(t, l.settings, map[string]string{"spark.metrics.conf": "/m", "spark.driver.extraJavaOptions": `"-javaagent:/a.jar=8090:/my \"own\".yaml"`})
	assert.NotContains(t, l.settings, "spark.executor.extraJavaOptions")
}

func TestTheDefaultRulesGiveKubeflowsMetricNames(t *testing.T) {
	l := launch(t, jobWith(t, "monitoring: {exposeDriverMetrics: true, exposeExecutorMetrics: true, prometheus: {jmxExporterJar: /a.jar}}"), kinds.Options{})
	var exporter struct {
		Rules []struct {
			Pattern, Name, Type string
			Labels              map[string]string
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(l.Ahead[0].(*corev1.ConfigMap).Data["prometheus.yaml"]), &exporter))
	metricOf := func(bean string) string {
		for _, rule := range exporter.Rules {
			if pattern := regexp.MustCompile("^" + rule.Pattern + "$"); pattern.MatchString(bean) {
				assert.Subset(t, rule.Labels, map[string]string{"app_namespace": "$1", "app_id": "$2"})
				text := rule.Type + " " + rule.Name + " " + rule.Labels["executor_id"] + rule.Labels["query_name"]
				return strings.TrimSpace(pattern.ReplaceAllString(bean, regexp.MustCompile(`\$(\d)`).ReplaceAllString(text, "$${$1}")))
			}
		}
		return ""
	}
	for bean, metric := range map[string]string{
		"driver.BlockManager.used><>Value":                    "GAUGE spark_driver_BlockManager_used",
		"driver.app.StreamingMetrics.streaming.delay><>Value": "GAUGE spark_streaming_driver_delay",
		"driver.spark.streaming.orders.latency><>Value":       "GAUGE spark_structured_streaming_driver_latency orders",
		"driver.LiveListenerBus.size><>Value":                 "GAUGE spark_driver_LiveListenerBus_size",
		"driver.LiveListenerBus.numEventsPosted><>Count":      "COUNTER spark_driver_LiveListenerBus_numEventsPosted_count",
		"driver.DAGScheduler.messageProcessingTime><>Count":   "COUNTER spark_driver_DAGScheduler_messageProcessingTime_count",
		"7.executor.activeTasks><>Value":                      "GAUGE spark_executor_activeTasks 7",
		"7.executor.bytesRead><>Count":                        "COUNTER spark_executor_bytesRead_count 7",
		"7.jvm.used><>Value":                                  "GAUGE spark_executor_jvm_used 7",
		"7.HiveExternalCatalog.fileCacheHits><>Count":         "COUNTER spark_executor_HiveExternalCatalog_fileCacheHits_count 7",
	} {
		assert.Equal(t, metric, metricOf("metrics<name=jobs.app."+bean))
	}
}

func TestGangsAreSizedLikeThePods(t *testing.T) {
	options := kinds.Options{Kubeflow: config.Kubeflow{BatchScheduler: config.BatchScheduler{Enabled: true, Default: "volcano", KubeSchedulerNames: []string{"plugins"}}}}
	const sizes = `
driver: {memory: 512m, coreRequest: 500m, labels: {a: b}}
executor: {instances: 3, memory: 512m, gpu: {name: nvidia.com/gpu, quantity: 1}, nodeSelector: {pool: gpu}}
`
	const total = "{cpu: 3500m, memory: 3584Mi, nvidia.com/gpu: '3'}"
	gang := func(spec, scheduler, group string) launched {
		l := launch(t, jobWith(t, sizes+spec), options)
		assert.Equal(t, []string{scheduler, scheduler}, []string{l.Driver.Spec.SchedulerName, l.executor.Spec.SchedulerName})
		if group == "" {
			assert.Empty(t, l.Ahead)
			return l
		}
		made := l.Ahead[0].(*unstructured.Unstructured)
		requireYAML(t, group, []any{made.GetAPIVersion(), made.GetName(), made.Object["spec"]})
		assert.Contains(t, l.Companions, lifecycle.Companion{APIVersion: made.GetAPIVersion(), Kind: "PodGroup", Name: made.GetName()})
		return l
	}

	l := gang("batchSchedulerOptions: {queue: q, priorityClassName: high}", "volcano",
		"[scheduling.volcano.sh/v1beta1, spark-app-pg, {minMember: 1, queue: q, priorityClassName: high, minResources: "+total+"}]")
	assert.Equal(t, "spark-app-pg", l.Driver.Annotations["scheduling.k8s.io/group-name"])
	assert.Equal(t, "spark-app-pg", l.executor.Annotations["scheduling.k8s.io/group-name"])
	gang("batchSchedulerOptions: {resources: {cpu: 9}}", "volcano", "[scheduling.volcano.sh/v1beta1, spark-app-pg, {minMember: 1, minResources: {cpu: '9'}}]")
	gang("sparkConf: {spark.kubernetes.driver.annotation.scheduling.k8s.io/group-name: mine}", "volcano", "")

	l = gang("batchScheduler: plugins", "plugins", "[scheduling.x-k8s.io/v1alpha1, app-pg, {minMember: 1, minResources: "+total+"}]")
	assert.Equal(t, []string{"app-pg", "app-pg"}, []string{l.Driver.Labels["scheduling.x-k8s.io/pod-group"], l.executor.Labels["scheduling.x-k8s.io/pod-group"]})

	l = gang("batchScheduler: yunikorn\nbatchSchedulerOptions: {queue: root.q}", "yunikorn", "")
	assert.Equal(t, []string{"root.q", "root.q", "spark-executor"}, []string{l.Driver.Labels["queue"], l.executor.Labels["queue"], l.executor.Annotations["yunikorn.apache.org/task-group-name"]})
	requireYAML(t, `[{name: spark-driver, minMember: 1, minResource: {cpu: 500m, memory: 896Mi}, labels: {a: b}},
		{name: spark-executor, minMember: 3, minResource: {cpu: "1", memory: 896Mi, nvidia.com/gpu: "1"}, nodeSelector: {pool: gpu}}]`,
		json.RawMessage(l.Driver.Annotations["yunikorn.apache.org/task-groups"]))
	l = launch(t, jobWith(t, "{batchScheduler: yunikorn, dynamicAllocation: {enabled: true}}"), options)
	assert.NotContains(t, l.Driver.Annotations["yunikorn.apache.org/task-groups"], "spark-executor")

	l = launch(t, jobWith(t, "{batchScheduler: any, driver: {schedulerName: loser}}"), kinds.Options{})
	assert.Equal(t, "any", l.Driver.Spec.SchedulerName)
	assert.Empty(t, l.Ahead)
}
