//go:build cluster

package kubeflow_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const volcanoPodGroups = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: podgroups.scheduling.volcano.sh}
spec:
  group: scheduling.volcano.sh
  scope: Namespaced
  names: {plural: podgroups, kind: PodGroup}
  versions: [{name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`

const everyFeature = `
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: all, labels: {team: a}}
spec:
  type: Scala
  sparkVersion: 4.2.1
  image: spark
  imagePullSecrets: [registry]
  mainClass: Main
  mainApplicationFile: local:///app.jar
  hadoopConfigMap: hadoop
  sparkConfigMap: conf
  volumes: [{name: data, emptyDir: {}}, {name: logs, emptyDir: {}}, {name: spark-local-dir-1, hostPath: {path: /ssd}}]
  batchScheduler: volcano
  batchSchedulerOptions: {queue: default}
  monitoring: {exposeDriverMetrics: true, exposeExecutorMetrics: true, prometheus: {jmxExporterJar: /jmx.jar}}
  driverPodDisruptionBudget: true
  sparkUIOptions: {serviceType: NodePort, serviceLabels: {a: b}, ingressTLS: [{hosts: [spark.example.com], secretName: tls}]}
  driverIngressOptions: [{servicePort: 9000, servicePortName: api, ingressURLFormat: "{{$appName}}.example.com"}]
  driver: &pod
    serviceAccount: spark
    coreLimit: "2"
    gpu: {name: nvidia.com/gpu, quantity: 1}
    env: [{name: A, value: a}]
    envFrom: [{configMapRef: {name: variables}}]
    envSecretKeyRefs: {B: {name: s, key: b}}
    secrets: [{name: gcp, path: /gcp, secretType: GCPServiceAccount}]
    configMaps: [{name: a.b, path: /ab}]
    ports: [{name: api, protocol: TCP, containerPort: 9000}]
    volumeMounts: [{name: data, mountPath: /data}, {name: spark-local-dir-1, mountPath: /scratch}]
    initContainers: [{name: fetch, image: tool}]
    sidecars: [{name: ship, image: tool, volumeMounts: [{name: logs, mountPath: /logs}]}]
    nodeSelector: {pool: spark}
    tolerations: [{key: spot, operator: Exists}]
    hostAliases: [{ip: 192.0.2.1, hostnames: [db]}]
    dnsConfig: {searches: [example.com]}
    podSecurityContext: {fsGroup: 185}
    securityContext: {runAsUser: 185}
    lifecycle: {preStop: {exec: {command: [bye]}}}
    terminationGracePeriodSeconds: 7
    hostNetwork: true
    shareProcessNamespace: true
    template: {spec: {unknown: 1, containers: [{workingDir: /work}]}}
  executor: *pod`

func TestTheAPIServerAcceptsTheObjectsOfAJobWithEveryFeature(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	plane.Apply(t, volcanoPodGroups)
	plane.Kubectl(t, "wait", "--for=condition=Established", "crd/podgroups.scheduling.volcano.sh")
	operate(t, ns, map[string]string{
		"kubeflow.batchScheduler.enable": "true", "kubeflow.driverPodDisruptionBudget.enable": "true",
		"kubeflow.uiIngress.enable": "true", "kubeflow.uiIngress.urlFormat": "spark.example.com/{{$appNamespace}}/{{$appName}}",
	})
	ns.Apply(t, everyFeature)

	driver := ns.WaitForPod(t, "all-driver")
	assert.Equal(t, []string{"spark-kubernetes-driver", "ship"}, []string{driver.Spec.Containers[0].Name, driver.Spec.Containers[1].Name})
	for name, object := range map[string]client.Object{
		"all-prom-conf": &corev1.ConfigMap{}, "all-ui-svc": &corev1.Service{}, "all-driver-9000": &corev1.Service{},
		"all-ui-ingress": &networkingv1.Ingress{}, "all-ing-9000": &networkingv1.Ingress{}, "all-driver": &policyv1.PodDisruptionBudget{},
	} {
		ns.WaitFor(t, name, object, nil)
	}
	assert.Equal(t, "2", ns.Kubectl(t, "get", "podgroups.scheduling.volcano.sh/spark-all-pg", "-o", "jsonpath={.spec.minResources.cpu}"))

	var executor corev1.Pod
	for _, volume := range driver.Spec.Volumes {
		if volume.Name == "pod-template-volume" {
			var template corev1.ConfigMap
			ns.WaitFor(t, volume.ConfigMap.Name, &template, nil)
			ns.WaitFor(t, strings.TrimSuffix(template.Name, "driver-podspec-conf-map")+"policy", &networkingv1.NetworkPolicy{}, nil)
			require.NoError(t, yaml.UnmarshalStrict([]byte(template.Data["podspec-configmap-key"]), &executor))
		}
	}
	require.Len(t, executor.Spec.Containers, 2)
	executor.Namespace, executor.Name, executor.Spec.Containers[1].Image = ns.Name, "executor", "spark"
	executor.Spec.ServiceAccountName = cluster.WorkloadAccount
	require.NoError(t, plane.Client.Create(t.Context(), &executor, client.DryRunAll))
}
