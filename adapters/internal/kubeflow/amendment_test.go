package kubeflow_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/sizing"
)

// everyPodField has a template and settings that each of the webhook's fields must beat.
const everyPodField = `
hadoopConfigMap: hadoop
sparkConfigMap: conf
volumes: [{name: data, emptyDir: {}}, {name: logs, emptyDir: {}}, {name: unused, emptyDir: {}}]
sparkConf:
  spark.kubernetes.scheduler.name: loser
  spark.kubernetes.node.selector.pool: loser
  spark.kubernetes.executor.terminationGracePeriodSeconds: "1"
  spark.kubernetes.driverEnv.A: loser
  spark.executorEnv.A: loser
  spark.kubernetes.executor.secretKeyRef.B: "loser:key"
driver: &pod
  env: [{name: A, value: a}, {name: B, value: b}, {name: SPARK_CONF_DIR, value: loser}, {name: SPARK_USER, value: ann}]
  envFrom: [{configMapRef: {name: variables}}]
  ports: [{name: extra, protocol: TCP, containerPort: 9000}]
  volumeMounts: [{name: data, mountPath: /data}]
  configMaps: [{name: a.b, path: /ab}, {name: plain, path: /one}, {name: plain, path: /two}]
  initContainers: [{name: fetch, image: tool, resources: {requests: {cpu: "4"}}}]
  sidecars:
  - {name: there, image: tool}
  - {name: ship, image: tool, volumeMounts: [{name: logs, mountPath: /logs}], resources: {requests: {memory: 640Mi}}}
  nodeSelector: {pool: spark}
  affinity: {nodeAffinity: {}}
  tolerations: [{key: b, operator: Exists}]
  hostAliases: [{ip: 192.0.2.1, hostnames: [db]}]
  dnsConfig: {searches: [example.com]}
  podSecurityContext: {fsGroup: 1}
  securityContext: {runAsUser: 2, allowPrivilegeEscalation: true}
  lifecycle: {preStop: {exec: {command: [bye]}}}
  priorityClassName: high
  schedulerName: mine
  terminationGracePeriodSeconds: 77
  hostNetwork: true
  shareProcessNamespace: true
  gpu: {name: nvidia.com/gpu, quantity: 2}
  template:
    spec:
      priority: 1
      affinity: {podAffinity: {}}
      securityContext: {runAsGroup: 9}
      tolerations: [{key: a, operator: Exists}]
      containers:
      - {securityContext: {runAsGroup: 9}, env: [{name: A, value: loser}]}
      - {name: there, image: tool}
executor: *pod`

func TestTheWebhooksFieldsWinOnBothRoles(t *testing.T) {
	for _, version := range []string{"3.5.1", "4.1.2", "4.3.0"} {
		app := jobWith(t, everyPodField+"\nsparkVersion: "+version)
		written := app.DeepCopyObject()
		l := launch(t, app, kinds.Options{})
		assert.Equal(t, written, app)
		for role, pod := range map[string]corev1.PodSpec{"driver": l.Driver.Spec, "executor": l.executor.Spec} {
			t.Run(version+"/"+role, func(t *testing.T) {
				main := containerOf(t, pod, "spark-kubernetes-"+role)
				assert.Subset(t, variablesOf(main), map[string]string{"A": "a", "B": "b", "SPARK_USER": "ann", "SPARK_CONF_DIR": "/etc/spark/conf", "HADOOP_CONF_DIR": "/etc/hadoop/conf"})
				assert.Equal(t, "variables", main.EnvFrom[0].ConfigMapRef.Name)
				assert.Contains(t, main.Ports, corev1.ContainerPort{Name: "extra", Protocol: "TCP", ContainerPort: 9000})
				assert.Subset(t, main.VolumeMounts, []corev1.VolumeMount{
					{Name: "data", MountPath: "/data"}, {Name: "a-b-2e7336dc-vol", MountPath: "/ab", ReadOnly: true},
					{Name: "plain-vol", MountPath: "/one", ReadOnly: true}, {Name: "plain-vol", MountPath: "/two", ReadOnly: true},
					{Name: "hadoop-configmap-volume", MountPath: "/etc/hadoop/conf", ReadOnly: true}, {Name: "spark-configmap-volume", MountPath: "/etc/spark/conf", ReadOnly: true},
				})
				requireYAML(t, "{runAsUser: 2, allowPrivilegeEscalation: true}", main.SecurityContext)
				requireYAML(t, "{preStop: {exec: {command: [bye]}}}", main.Lifecycle)
				assert.Equal(t, "2", main.Resources.Limits.Name("nvidia.com/gpu", "").String())

				var volumes []string
				for _, volume := range pod.Volumes {
					volumes = append(volumes, volume.Name)
				}
				assert.Subset(t, volumes, []string{"data", "logs", "plain-vol", "a-b-2e7336dc-vol", "hadoop-configmap-volume", "spark-configmap-volume"})
				assert.NotContains(t, volumes, "unused")
				assert.Len(t, pod.Containers, 3)
				assert.Equal(t, "fetch", pod.InitContainers[0].Name)
				pod.Containers, pod.InitContainers, pod.Volumes = nil, nil, nil
				requireYAML(t, `{containers: null, restartPolicy: Never, nodeSelector: {pool: spark}, affinity: {nodeAffinity: {}}, securityContext: {fsGroup: 1},
					tolerations: [{key: a, operator: Exists}, {key: b, operator: Exists}], hostAliases: [{ip: 192.0.2.1, hostnames: [db]}],
					dnsConfig: {searches: [example.com]}, dnsPolicy: ClusterFirstWithHostNet, hostNetwork: true, shareProcessNamespace: true,
					priorityClassName: high, schedulerName: mine, terminationGracePeriodSeconds: 77}`, pod)
			})
		}
		assert.Equal(t, "ship", l.Driver.Spec.Containers[2].Name)
	}
}

func TestPodSetsCountWhatTheWebhooksFieldsAdd(t *testing.T) {
	l := launch(t, jobWith(t, everyPodField), kinds.Options{})
	require.Len(t, l.Demand.PodSets, 2)
	for _, set := range l.Demand.PodSets {
		assert.Equal(t, sizing.Footprint{"cpu": 4000, "memory": 2048 << 20, "nvidia.com/gpu": 2}, set.Footprint, set.Name)
		assert.Equal(t, map[string]string{"pool": "spark"}, l.Templates[set.Name].Spec.NodeSelector)
	}
}

func TestPlacementAndPodSecurityKeepTheWebhooksFields(t *testing.T) {
	var options kinds.Options
	options.Security.Restricted = true
	job := jobWith(t, strings.Replace(everyPodField, ", allowPrivilegeEscalation: true", "", 1)).Job(options)
	placed := func(pool string) (placement quota.Placement) {
		for _, role := range []string{quota.Driver, quota.Executor} {
			placement = append(placement, quota.PodSetPlacement{
				Name: role, Count: 1, Gated: role == quota.Executor, NodeSelector: map[string]string{"pool": pool, "zone": "a"}, Tolerations: []quota.Toleration{{Key: "c", Operator: "Exists"}},
			})
		}
		return placement
	}
	attempt, err := render.Application(job, 0, placed("spark"), options.Options)
	require.NoError(t, err)
	l := readBack(t, attempt)
	for _, pod := range []corev1.PodSpec{l.Driver.Spec, l.executor.Spec} {
		assert.Equal(t, map[string]string{"pool": "spark", "zone": "a"}, pod.NodeSelector)
		assert.Len(t, pod.Tolerations, 3)
		require.Len(t, pod.Containers, 3)
		for _, container := range append(pod.Containers, pod.InitContainers...) {
			assert.Equal(t, []corev1.Capability{"ALL"}, container.SecurityContext.Capabilities.Drop, container.Name)
			assert.False(t, *container.SecurityContext.AllowPrivilegeEscalation, container.Name)
		}
	}
	assert.Equal(t, []corev1.PodSchedulingGate{{Name: "spark.operator/quota"}}, l.executor.Spec.SchedulingGates)
	assert.Equal(t, "a", variablesOf(containerOf(t, l.executor.Spec, "spark-kubernetes-executor"))["A"])

	_, err = render.Application(job, 0, placed("other"), options.Options)
	assert.ErrorContains(t, err, "spec.driver.nodeSelector.pool")
	assert.ErrorContains(t, err, "spec.executor.nodeSelector.pool")
}

func TestAnExecutorsVariableCanBuildOnOneFromSettings(t *testing.T) {
	l := launch(t, jobWith(t, "executor: {envVars: {LIBS: /a}, env: [{name: LIBS, value: '$(LIBS):/b'}]}"), kinds.Options{})
	var values []string
	for _, variable := range l.executor.Spec.Containers[0].Env {
		if variable.Name == "LIBS" {
			values = append(values, variable.Value)
		}
	}
	assert.Equal(t, []string{"/a", "$(LIBS):/b"}, values)
}

func TestTheDriversMemoryLimitTakesSparksUnits(t *testing.T) {
	for written, expected := range map[string]string{"2g": "2Gi", "1536m": "1536Mi", "1.5GB": "1536Mi", "3Gi": "3Gi"} {
		resources := launch(t, jobWith(t, "driver: {memoryLimit: "+written+"}"), kinds.Options{}).Driver.Spec.Containers[0].Resources
		assert.Equal(t, []string{expected, "1408Mi"}, []string{resources.Limits.Memory().String(), resources.Requests.Memory().String()})
	}
}

func TestSparkRunsInTheContainerOfItsNameOrElseInTheFirst(t *testing.T) {
	l := launch(t, jobWith(t, `
driver: {template: {spec: {containers: [{name: side, image: tool}, {name: spark-kubernetes-driver}]}}}
executor: {sidecars: [{name: side, image: tool}], template: {spec: {containers: [{name: main}]}}}`), kinds.Options{})
	assert.Equal(t, "spark:4.1.2", containerOf(t, l.Driver.Spec, "spark-kubernetes-driver").Image)
	assert.Equal(t, "spark:4.1.2", containerOf(t, l.executor.Spec, "main").Image)
	assert.Equal(t, "tool", containerOf(t, l.executor.Spec, "side").Image)
}
