package connect_test

import (
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/magiconair/properties"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow/connect"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/platform"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const k = "spark.kubernetes."

// serverWith returns a valid resource, with YAML merged into its spec.
func serverWith(t *testing.T, spec string) *connect.SparkConnect {
	t.Helper()
	patch, err := yaml.YAMLToJSON([]byte("{" + strings.ReplaceAll(spec, "\t", " ") + "}"))
	require.NoError(t, err)
	text, err := jsonpatch.MergePatch([]byte(`{"sparkVersion": "4.1.2", "image": "spark:4.1.2", "server": {}, "executor": {}}`), patch)
	require.NoError(t, err)
	c := &connect.SparkConnect{}
	c.Name, c.Namespace, c.UID = "shared", "jobs", "its-uid"
	require.NoError(t, yaml.UnmarshalStrict(text, &c.Spec))
	return c
}

// launched is a rendered attempt, with what its server reads.
type launched struct {
	*render.Attempt
	main     corev1.Container
	settings map[string]string
}

func launch(t *testing.T, app kinds.Application, placement quota.Placement) launched {
	t.Helper()
	attempt, err := render.Application(app.Job(kinds.Options{}), 0, placement, render.Options{})
	require.NoError(t, err)
	var text []byte
	for _, object := range attempt.After {
		if plain, is := object.(*corev1.ConfigMap); is {
			text = append(text, plain.Data["spark.properties"]...)
		} else if secret, is := object.(*corev1.Secret); is {
			text = append(text, secret.Data["spark.properties"]...)
		}
	}
	loaded, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes(text)
	require.NoError(t, err)
	containers := attempt.Driver.Spec.Containers
	return launched{attempt, containers[slices.IndexFunc(containers, func(c corev1.Container) bool { return c.StartupProbe != nil })], loaded.Map()}
}

func amounts(list corev1.ResourceList) map[string]string {
	texts := map[string]string{}
	for name, amount := range list {
		texts[string(name)] = amount.String()
	}
	return texts
}

func TestAServerHasTheObjectsThatKubeflowsOperatorKnows(t *testing.T) {
	l := launch(t, serverWith(t, ""), nil)
	assert.Empty(t, l.Warnings)
	assert.Equal(t, "shared-server", l.Driver.Name)
	assert.Contains(t, l.main.Args[0], "/sbin/start-connect-server.sh")
	assert.Contains(t, l.main.Env, corev1.EnvVar{Name: "SPARK_NO_DAEMONIZE", Value: "true"})
	assert.Equal(t, 15002, l.main.StartupProbe.TCPSocket.Port.IntValue())
	assert.Equal(t, 15002, l.main.ReadinessProbe.TCPSocket.Port.IntValue())
	assert.Empty(t, l.main.Resources.Requests)
	assert.Empty(t, l.main.Resources.Limits)

	selector := map[string]string{
		"sparkoperator.k8s.io/connect-name": "shared", "sparkoperator.k8s.io/launched-by-spark-operator": "true", "spark-role": "connect-server", "spark-version": "4.1.2",
	}
	assert.Equal(t, "shared-server", l.Address.Name)
	assert.Equal(t, selector, l.Address.Spec.Selector)
	assert.Subset(t, l.Driver.Labels, selector)
	ports := map[string]int32{}
	for _, port := range l.Address.Spec.Ports {
		ports[port.Name] = port.Port
		assert.Equal(t, port.Port, port.TargetPort.IntVal)
	}
	assert.Equal(t, map[string]int32{"driver-rpc": 7078, "blockmanager": 7079, "web-ui": 4040, "spark-connect-server": 15002}, ports)
	assert.Empty(t, l.Companions, "nothing goes with the pod that clients hold")

	require.Len(t, l.Ahead, 1)
	template := l.Ahead[0].(*corev1.ConfigMap)
	assert.Equal(t, "shared-conf", template.Name)
	assert.Contains(t, template.Data["executor-pod-template.yaml"], "spark-kubernetes-executor")
	assert.Nil(t, template.Immutable, "Kubeflow's operator writes to it")
	assert.Equal(t, "true", template.Labels["sparkoperator.k8s.io/created-by-spark-operator"], "Kubeflow's operator sees no other")
	for _, object := range []render.Object{template, l.Address, l.Driver} {
		assert.EqualValues(t, "its-uid", object.GetOwnerReferences()[0].UID)
	}
	assert.Subset(t, l.settings, map[string]string{
		"spark.submit.deployMode": "client", k + "driver.pod.name": "shared-server", k + "executor.podNamePrefix": "shared", k + "namespace": "jobs",
		k + "executor.label.sparkoperator.k8s.io/connect-name": "shared", k + "executor.label.sparkoperator.k8s.io/launched-by-spark-operator": "true",
		"spark.driver.port": "7078", "spark.driver.blockManager.port": "7079", k + "executor.container.image": "spark:4.1.2",
	})
	for _, key := range []string{k + "submitInDriver", "spark.authenticate", "spark.executor.instances"} {
		assert.NotContains(t, l.settings, key)
	}
}

func TestFieldsBecomeSettings(t *testing.T) {
	l := launch(t, serverWith(t, `
		hadoopConf: {fs.a: "1", spark.hadoop.fs.b: "2"}, deps: {jars: [/opt/in-the-image.jar], packages: ["a:b:1"]},
		dynamicAllocation: {enabled: true, maxExecutors: 7}, sparkConf: {spark.executor.memory: 9g, spark.connect.grpc.binding.port: "16000"},
		executor: {cores: 2, coreRequest: 500m, coreLimit: 3, memory: 2g, template: {spec: {containers: [{name: spark-kubernetes-executor, image: other}]}}}`), nil)
	assert.Empty(t, l.Warnings)
	assert.Subset(t, l.settings, map[string]string{
		"spark.hadoop.fs.a": "1", "spark.hadoop.fs.b": "2", "spark.jars": "/opt/in-the-image.jar", "spark.jars.packages": "a:b:1", "spark.jars.ivy": "/tmp/.ivy2",
		"spark.dynamicAllocation.maxExecutors": "7", "spark.executor.memory": "2g", "spark.executor.cores": "2",
		k + "executor.request.cores": "500m", k + "executor.limit.cores": "3", k + "executor.container.image": "other",
	})
	assert.Equal(t, "spark:4.1.2", l.main.Image)
	assert.Equal(t, 16000, l.main.ReadinessProbe.TCPSocket.Port.IntValue())
	assert.Equal(t, []int32{15002, 16000}, []int32{l.Address.Spec.Ports[3].Port, l.Address.Spec.Ports[3].TargetPort.IntVal})
}

func TestTheServersContainerTakesCPUAndGPUsFromFieldsAndMemoryFromItsTemplate(t *testing.T) {
	const template = `template: {spec: {containers: [{name: main, resources: {requests: {cpu: 100m, memory: 3Gi}, limits: {memory: 4Gi}}}]}}`
	for fields, want := range map[string][2]map[string]string{
		"memory: 2g":                  {{"cpu": "100m", "memory": "3Gi"}, {"memory": "4Gi"}},
		"cores: 2":                    {{"cpu": "2", "memory": "3Gi"}, {"memory": "4Gi"}},
		"cores: 2, coreRequest: 500m": {{"cpu": "500m", "memory": "3Gi"}, {"memory": "4Gi"}},
		"coreLimit: 0.5":              {{"cpu": "100m", "memory": "3Gi"}, {"cpu": "500m", "memory": "4Gi"}},

		"gpu: {name: amd.com/gpu, quantity: 2}": {{"cpu": "100m", "memory": "3Gi"}, {"amd.com/gpu": "2", "memory": "4Gi"}},
	} {
		l := launch(t, serverWith(t, "sparkConf: {spark.resources.discoveryPlugin: a.Plugin}, server: {"+fields+", "+template+"}"), nil)
		assert.Equal(t, want, [2]map[string]string{amounts(l.main.Resources.Requests), amounts(l.main.Resources.Limits)}, fields)
		assert.Empty(t, l.Warnings, fields)
	}
}

func TestTheServersTemplateWinsOverTheDriversSettings(t *testing.T) {
	l := launch(t, serverWith(t, `
		sparkConf: {spark.kubernetes.driverEnv.A: conf, spark.kubernetes.driverEnv.B: conf, spark.kubernetes.node.selector.zone: conf,
			spark.kubernetes.driver.volumes.emptyDir.data.mount.path: /data},
		server: {template: {spec: {nodeSelector: {zone: own}, volumes: [{name: data, hostPath: {path: /mnt}}, {name: conf, configMap: {name: own}}], containers: [
			{name: before, image: proxy},
			{name: spark-kubernetes-driver, image: own, imagePullPolicy: Always, env: [{name: A, value: own}], readinessProbe: {exec: {command: [own]}},
				volumeMounts: [{name: data, mountPath: /data}, {name: conf, mountPath: /opt/spark/conf}]},
			{name: after, image: proxy}]}}}`), nil)
	pod := l.Driver.Spec
	assert.Empty(t, l.Warnings)
	assert.Equal(t, []string{"before", "spark-kubernetes-driver", "after"}, []string{pod.Containers[0].Name, pod.Containers[1].Name, pod.Containers[2].Name})
	assert.Equal(t, []any{"own", corev1.PullAlways, "own"}, []any{l.main.Image, l.main.ImagePullPolicy, pod.NodeSelector["zone"]})
	assert.Equal(t, []corev1.EnvVar{{Name: "A", Value: "own"}, {Name: "B", Value: "conf"}}, l.main.Env[:2])
	assert.NotNil(t, l.main.ReadinessProbe.Exec)
	assert.NotNil(t, pod.Volumes[0].HostPath)
}

func TestNoSettingReachesTheCommandLine(t *testing.T) {
	const text = "'; touch \"$HOME\" $(POD_IP) `id` \\\n-h"
	c := serverWith(t, "")
	c.Spec.SparkConf, c.Spec.HadoopConf = map[string]string{"spark.a b": text}, map[string]string{"fs.s3a.secret.key": "hunter2hunter2"}
	l, plain := launch(t, c, nil), launch(t, serverWith(t, ""), nil)
	assert.Equal(t, slices.Concat(plain.main.Command, plain.main.Args), slices.Concat(l.main.Command, l.main.Args))
	assert.Equal(t, text, l.settings["spark.a b"])
	assert.Equal(t, "hunter2hunter2", l.settings["spark.hadoop.fs.s3a.secret.key"])
	for _, object := range l.Objects() {
		assert.NotContains(t, string(specjson.Encode(object)), "hunter2", "only a Secret may hold it")
	}
}

func TestAQueuedServersPodsArePlacedAndItsExecutorsGated(t *testing.T) {
	c := serverWith(t, "dynamicAllocation: {enabled: true, minExecutors: 1}, server: {cores: 2}")
	c.Labels = map[string]string{"kueue.x-k8s.io/queue-name": "team", "team": "a"}
	l := launch(t, c, quota.Placement{
		{Name: quota.Driver, Count: 1, NodeSelector: map[string]string{"pool": "steady"}},
		{Name: quota.Executor, Count: 1, Gated: true, Grows: true},
	})
	assert.Equal(t, "team", l.Demand.Queue)
	assert.EqualValues(t, 2000, l.Demand.PodSets[0].Footprint["cpu"])
	assert.EqualValues(t, 1, l.Demand.PodSets[1].Base)
	assert.Equal(t, "steady", l.Driver.Spec.NodeSelector["pool"])
	assert.Contains(t, l.Ahead[0].(*corev1.ConfigMap).Data["executor-pod-template.yaml"], "spark.operator/quota")
	assert.Equal(t, "a", l.Driver.Labels["team"])
	assert.NotContains(t, l.Driver.Labels, "kueue.x-k8s.io/queue-name")
}

func TestWhatCannotWorkIsRefusedByName(t *testing.T) {
	for spec, field := range map[string]string{
		`image: null`:      "spec.image",
		`sparkVersion: ""`: "spec.sparkVersion",
		`executor: {gpu: {name: nvidia.com/gpu, quantity: 1}}`:                   "spec.executor.gpu",
		`server: {gpu: {name: nvidia.com/gpu, quantity: 1}}`:                     "spec.server.gpu",
		`server: {gpu: {name: nvidia.com/mig-1g, quantity: 1}}`:                  "spec.server.gpu.name",
		`server: {gpu: {name: nvidia.com/gpu, quantity: 0}}`:                     "spec.server.gpu.quantity",
		`server: {memory: 1.5g}`:                                                 "spec.server.memory",
		`server: {memory: 100m}`:                                                 "spec.server.memory",
		`server: {cores: 2, coreLimit: 1}`:                                       "spec.server.coreLimit",
		`executor: {coreRequest: [1]}`:                                           "spec.executor.coreRequest",
		`dynamicAllocation: {enabled: true, minExecutors: 3, maxExecutors: 2}`:   "spec.dynamicAllocation.maxExecutors",
		`sparkConf: {spark.master: local}`:                                       "spec.sparkConf[spark.master]",
		`server: {service: {metadata: {name: 1st}}}`:                             "spec.server.service.metadata.name",
		`server: {service: {spec: {type: ExternalName}}}`:                        "spec.server.service.spec.type",
		`server: {service: {spec: {selector: {app: other}}}}`:                    "spec.server.service.spec.selector.app",
		`server: {template: {spec: {containers: [{name: a}, {name: sidecar}]}}}`: "spec.server.template.spec.containers[1].image",
	} {
		_, err := kinds.Render(serverWith(t, spec), kinds.Options{})
		var problems problem.List
		require.ErrorAs(t, err, &problems, spec)
		assert.Equal(t, field, problems[0].Field.String(), spec)
		assert.NotEmpty(t, problems[0].Fix, spec)
	}
	for _, name := range []string{"1st", "a.b", "a23456789-123456789-123456789-123456789-123456789-1234567"} {
		c := serverWith(t, "")
		c.Name = name
		_, err := kinds.Render(c, kinds.Options{})
		assert.ErrorContains(t, err, "metadata.name: ", name)
	}
}

func TestWhatHasNoEffectIsWarnedOf(t *testing.T) {
	for spec, field := range map[string]string{
		`sparkConf: {spark.driver.host: a}`:                                                            "spec.sparkConf[spark.driver.host]",
		`sparkConf: {spark.kubernetes.driver.pod.name: a}`:                                             "spec.sparkConf[spark.kubernetes.driver.pod.name]",
		`server: {service: {spec: {ports: [{port: 1}]}}}`:                                              "spec.server.service.spec.ports",
		`server: {template: {spec: {containers: [{args: [a]}]}}}`:                                      "spec.server.template.spec.containers[0].args",
		`server: {memory: 2g, template: {spec: {containers: [{resources: {limits: {memory: 1Gi}}}]}}}`: "spec.server.template.spec.containers[0].resources.limits.memory",
	} {
		warnings := launch(t, serverWith(t, spec), nil).Warnings
		require.Len(t, warnings, 1, spec)
		assert.Equal(t, field, warnings[0].Field.String(), spec)
	}
}

func TestDefaultsFillInAndNeverWin(t *testing.T) {
	var defaults platform.DefaultsSpec
	require.NoError(t, yaml.UnmarshalStrict([]byte(`
sparkConf:
  spark.kubernetes.container.image: theirs
  spark.kubernetes.authenticate.driver.serviceAccountName: theirs
  spark.kubernetes.driver.request.cores: "4"
  spark.executor.memory: 3g
driverSpec: {podTemplateSpec: {spec: {tolerations: [{key: theirs}], containers: [{name: spark-kubernetes-driver, image: template}]}}}`), &defaults))
	inherit := func(spec string) launched {
		var report problem.Report
		heir := serverWith(t, spec).Inherit(&defaults, &report)
		require.NoError(t, report.Err())
		return launch(t, heir, nil)
	}
	bare := inherit("image: null")
	assert.Equal(t, []string{"template", "theirs", "theirs", "3g"},
		[]string{bare.main.Image, bare.Driver.Spec.ServiceAccountName, bare.Driver.Spec.Tolerations[0].Key, bare.settings["spark.executor.memory"]})
	assert.Equal(t, "4", amounts(bare.main.Resources.Requests)["cpu"])

	own := inherit(`executor: {memory: 1g}, server: {template: {spec: {serviceAccount: own, containers: [{name: spark-kubernetes-driver, resources: {requests: {cpu: 1}}}]}}}`)
	assert.Equal(t, []string{"spark:4.1.2", "spark:4.1.2", "own", "1g"},
		[]string{own.main.Image, own.settings[k+"executor.container.image"], own.Driver.Spec.DeprecatedServiceAccount, own.settings["spark.executor.memory"]})
	assert.True(t, own.main.Resources.Requests.Cpu().Equal(resource.MustParse("1")))
}

func TestOnlyAChangeOfMeaningChangesTheDigest(t *testing.T) {
	const spec = `server: {coreLimit: 1, service: {metadata: {name: a}}, template: {spec: {containers: [{name: a}]}}}`
	digest := serverWith(t, spec).SpecDigest()
	assert.Equal(t, "d1dd97143f597e69", digest, "a new digest would replace every server")
	for _, same := range []string{
		spec + ", suspend: true",
		`server: {coreLimit: 1000m, service: {metadata: {name: a}, spec: {}, status: {loadBalancer: {}}}, template: {metadata: {}, spec: {containers: [{name: a, resources: {}}]}}}`,
	} {
		assert.Equal(t, digest, serverWith(t, same).SpecDigest(), same)
	}
	assert.Equal(t, serverWith(t, "server: {service: {spec: {ports: [{port: 1}]}}}").SpecDigest(),
		serverWith(t, "server: {service: {spec: {ports: [{port: 1, protocol: TCP}]}}}").SpecDigest(), "Kubeflow's CRD has stored the protocol")
	digests := map[string]bool{}
	edits := []string{
		"", "image: b", "sparkVersion: 4.1.3", "deps: {jars: [a]}", "executor: {instances: 0}", "executor: {coreLimit: 1}", "executor: {coreLimit: 2}",
		"server: {service: {metadata: {name: a}}}", "server: {service: {metadata: {annotations: {a: b}}}}", "server: {service: {spec: {type: NodePort}}}",
		"server: {template: {spec: {hostNetwork: true}}}", "executor: {template: {spec: {hostNetwork: true}}}",
	}
	for _, edit := range edits {
		digests[serverWith(t, edit).SpecDigest()] = true
	}
	assert.Len(t, digests, len(edits))
}
