package kubeflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const (
	metricsFolder  = "/etc/metrics/conf"
	propertiesFile = "metrics.properties"
	exporterFile   = "prometheus.yaml"

	defaultMetricsProperties = "*.sink.jmx.class=org.apache.spark.metrics.sink.JmxSink\n" +
		"driver.source.jvm.class=org.apache.spark.metrics.source.JvmSource\n" +
		"executor.source.jvm.class=org.apache.spark.metrics.source.JvmSource\n"
)

// monitor adds Prometheus' exporter to the pods. The result makes the ConfigMap or Secret that they mount, if there is one.
func (t *translation) monitor(submission *render.Submission) func() []render.Object {
	monitoring, at := t.spec.Monitoring, specField("monitoring", "prometheus")
	if monitoring == nil || monitoring.Prometheus == nil {
		return func() []render.Object { return nil }
	}
	exporter, name, files := monitoring.Prometheus, t.app.Name+"-prom-conf", map[string]string{}
	if monitoring.MetricsPropertiesFile == "" {
		files[propertiesFile] = cmp.Or(monitoring.MetricsProperties, defaultMetricsProperties)
	}
	if exporter.ConfigFile == "" {
		files[exporterFile] = cmp.Or(exporter.Configuration, defaultExporterRules())
	}
	if len(files[propertiesFile])+len(files[exporterFile]) > corev1.MaxSecretSize {
		t.report.Refuse(specField("monitoring"), "", "its files take more than the 1 MiB that a ConfigMap holds", "put them in the image, and set metricsPropertiesFile and configFile")
	}
	confidential := render.ConfidentialIn(t.conf.Values)
	secret := confidential.Reveals(propertiesFile, monitoring.MetricsProperties) || confidential.Reveals(exporterFile, exporter.Configuration)
	t.conf.Set("spark.metrics.namespace", t.app.Namespace+"."+t.app.Name, at)
	t.conf.Set("spark.metrics.conf", cmp.Or(monitoring.MetricsPropertiesFile, metricsFolder+"/"+propertiesFile), at)

	port := corev1.ContainerPort{Name: cmp.Or(exporter.PortName, "jmx-exporter"), ContainerPort: ptr.Deref(exporter.Port, 8090), Protocol: corev1.ProtocolTCP}
	expose := func(role string, a *render.Amendment) {
		t.runExporter(role, port.ContainerPort)
		main := sparkContainer(a)
		if !slices.ContainsFunc(main.Ports, func(p corev1.ContainerPort) bool { return p.Name == port.Name && p.ContainerPort == port.ContainerPort }) {
			main.Ports = append(main.Ports, port)
		}
		if len(files) > 0 {
			t.mountConfigMap(a, name, configMapVolume(name), metricsFolder, at)
		}
		if i := slices.IndexFunc(a.Volumes, func(v render.Volume) bool { return slices.Equal(v.At, at) }); secret && i >= 0 {
			a.Volumes[i].VolumeSource = corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}}
		}
	}
	if monitoring.ExposeDriverMetrics {
		expose(quota.Driver, &submission.Driver)
	}
	if monitoring.ExposeExecutorMetrics {
		expose(quota.Executor, &submission.Executor)
		submission.MetricsPort = port.ContainerPort
	}
	return func() []render.Object {
		if len(files) == 0 {
			return nil
		}
		plain := &corev1.ConfigMap{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{v1beta2.LabelCreated: "true"}}, Data: maps.Clone(files),
		}
		if secret {
			return []render.Object{render.AsSecret(plain)}
		}
		return []render.Object{plain}
	}
}

func (t *translation) runExporter(role string, port int32) {
	exporter, at := t.spec.Monitoring.Prometheus, specField("monitoring", "prometheus")
	if jar := exporter.JMXExporterJar; jar == "" || strings.Contains(jar, "=") {
		t.report.Refuse(at.Child("jmxExporterJar"), jar, "not a path that the JVM takes for an agent", `name the jar in the image, without a "="`)
	}
	agent := fmt.Sprintf("-javaagent:%s=%d:%s", exporter.JMXExporterJar, port, cmp.Or(exporter.ConfigFile, metricsFolder+"/"+exporterFile))
	if strings.ContainsAny(agent, " \t\r\n\f\v\"'\\") { // Spark splits the options as a shell does.
		agent = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(agent) + `"`
	}
	if options := t.conf.Values[javaOptionsKey(role)]; options != "" {
		t.conf.Values[javaOptionsKey(role)] = options + " " + agent
	} else {
		t.conf.Set(javaOptionsKey(role), agent, at)
	}
	for name, value := range map[string]string{"scrape": "true", "port": strconv.Itoa(int(port)), "path": "/metrics"} {
		t.conf.Set(roleKey(role, "annotation.prometheus.io/"+name), value, at)
	}
}

// defaultExporterRules gives Spark's beans the metric names that dashboards for Kubeflow's operator use.
// A bean's name starts with spark.metrics.namespace, which is groups 1 and 2. The first rule that fits wins.
var defaultExporterRules = sync.OnceValue(func() string {
	const gauge, counter, executor = "Value", "Count", "executor_id"
	var text strings.Builder
	text.WriteString("lowercaseOutputName: true\nattrNameSnakeCase: true\nrules:\n")
	// label is the name of group 3, if that becomes one.
	rule := func(attribute, bean, metric, label string) {
		kind := "GAUGE"
		if attribute == counter {
			kind, metric = "COUNTER", metric+"_count"
		}
		if label != "" {
			label = ", " + label + `: "$3"`
		}
		fmt.Fprintf(&text, "- pattern: 'metrics<name=(\\S+)\\.(\\S+)\\.%s><>%s'\n  name: spark_%s\n  type: %s\n  labels: {app_namespace: \"$1\", app_id: \"$2\"%s}\n",
			bean, attribute, metric, kind, label)
	}
	rule(gauge, `driver\.(BlockManager|DAGScheduler|jvm)\.(\S+)`, "driver_$3_$4", "")
	rule(gauge, `driver\.(\S+)\.StreamingMetrics\.streaming\.(\S+)`, "streaming_driver_$4", "")
	rule(gauge, `driver\.spark\.streaming\.(\S+)\.(.*)`, "structured_streaming_driver_$4", "query_name")
	rule(gauge, `(\S+)\.executor\.(\S+)`, "executor_$4", executor)
	rule(gauge, `driver\.LiveListenerBus\.(.*)`, "driver_LiveListenerBus_$3", "")
	rule(gauge, `([0-9]+)\.(jvm|NettyBlockTransfer)\.(.*)`, "executor_$4_$5", executor)
	rule(counter, `driver\.(DAGScheduler|HiveExternalCatalog|CodeGenerator|LiveListenerBus)\.(.*)`, "driver_$3_$4", "")
	rule(counter, `(.*)\.executor\.(.*)`, "executor_$4", executor)
	rule(counter, `([0-9]+)\.(HiveExternalCatalog|CodeGenerator)\.(.*)`, "executor_$4_$5", executor)
	return text.String()
})
