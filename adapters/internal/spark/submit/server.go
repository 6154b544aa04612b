package submit

import (
	_ "embed" // for the script
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/sizing"
)

// This file is about a Spark Connect server in client mode. Spark builds no pod for that, so
// its template wins over the settings, and a plain path names a file in that pod.

// Server describes one.
type Server struct {
	// TemplateName is that of the ConfigMap with the executors' template.
	TemplateName string
}

// server.sh names these too.
const (
	serverFolder     = "/etc/spark-connect"
	serverWorkFolder = "/run/spark-connect"
)

// serverScript is the same for every server: no text of a user's reaches a shell.
//
//go:embed server.sh
var serverScript string

// serverSteps leave out the Service, which outlives the pod, and the steps that would read the operator's files.
var serverSteps = []step{
	{basicStep, nil, (*builder).serverBasics},
	{"DriverKubernetesCredentialsFeatureStep", nil, (*builder).serverAccount},
	{"MountSecretsFeatureStep", nil, (*builder).mountSecrets},
	{"EnvSecretsFeatureStep", nil, (*builder).envSecrets},
	{"MountVolumesFeatureStep", (*builder).checkVolumes, (*builder).mountVolumes},
	{"HadoopConfDriverFeatureStep", nil, (*builder).hadoop},
	{basicStep, nil, (*builder).yieldToTemplate},
	{basicStep, nil, (*builder).serverCommand},
	{templateStep, nil, (*builder).serverTemplate},
}

func (b *builder) serverBasics() {
	c, pod, policy := b.conf, b.pod, b.pod.main.ImagePullPolicy
	pod.Name = c.text(KeyPodName, "")
	b.labels[labelRole] = wellknown.RoleConnectServer
	pod.describe(c, driver, b.in, b.labels, "")
	if policy != "" || !c.has(prefix+"container.image.pullPolicy") {
		pod.main.ImagePullPolicy = policy
	}
	b.sizeServer()
	for name, value := range c.below(prefix + "driverEnv.") {
		pod.setEnv(name, value)
	}
	b.added["spark.app.id"] = b.in.AppID
}

// sizeServer leaves the memory to the template, and the CPU too unless a setting has it.
func (b *builder) sizeServer() {
	c, resources := b.conf, &b.pod.main.Resources
	written, process := *resources.DeepCopy(), c.process(driver, sizing.JVM())
	sizesCPU := c.has(driver.key("request.cores"))
	if !sizesCPU {
		process.MilliCPU = written.Requests.Cpu().MilliValue()
	}
	b.pod.size(c, driver, process.Driver())
	restore := func(list, written corev1.ResourceList, name corev1.ResourceName) {
		if amount, has := written[name]; has {
			list[name] = amount
		} else {
			delete(list, name)
		}
	}
	restore(resources.Requests, written.Requests, corev1.ResourceMemory)
	restore(resources.Limits, written.Limits, corev1.ResourceMemory)
	if !sizesCPU {
		restore(resources.Requests, written.Requests, corev1.ResourceCPU)
	}
	if limit, has := written.Limits[corev1.ResourceMemory]; has && limit.CmpInt64(process.HeapMiB*sizing.MiB) < 0 {
		b.report.Warn(b.pod.mainAt.Child("resources", "limits", "memory"), limit.String(),
			"below the heap of "+strconv.FormatInt(process.HeapMiB, 10)+"m, so the server may be killed for its memory", "raise it, or lower the heap")
	}
}

func (b *builder) serverAccount() {
	if account, has := b.conf.lookup(keyServiceAccount); has && b.pod.Spec.ServiceAccountName == "" && b.pod.Spec.DeprecatedServiceAccount == "" {
		b.pod.setServiceAccount(account)
	}
}

// yieldToTemplate undoes what the settings have added where the template has its own.
func (b *builder) yieldToTemplate() {
	pod, written := b.pod, startPod(b.in.Driver, b.pod.main.Name)
	maps.Copy(pod.Spec.NodeSelector, written.Spec.NodeSelector)
	maps.Copy(pod.Annotations, written.Annotations)
	if name := written.Spec.SchedulerName; name != "" {
		pod.Spec.SchedulerName = name
	}
	pod.main.Env = withoutRepeats(pod.main.Env, len(written.main.Env), func(v corev1.EnvVar) string { return v.Name })
	pod.main.VolumeMounts = withoutRepeats(pod.main.VolumeMounts, len(written.main.VolumeMounts), func(m corev1.VolumeMount) string { return m.MountPath })
	pod.Spec.Volumes = withoutRepeats(pod.Spec.Volumes, len(written.Spec.Volumes), func(v corev1.Volume) string { return v.Name })
}

// withoutRepeats drops the later items that have the key of one of the first.
func withoutRepeats[T any](list []T, first int, key func(T) string) []T {
	taken := make(map[string]bool, first)
	for _, item := range list[:first] {
		taken[key(item)] = true
	}
	return append(list[:first], slices.DeleteFunc(list[first:], func(item T) bool { return taken[key(item)] })...)
}

func (b *builder) serverCommand() {
	pod, main := b.pod, &b.pod.main
	ignore := func(field string, written []string) {
		if len(written) > 0 {
			b.report.Warn(pod.mainAt.Child(field), "", "has no effect, because this container runs start-connect-server.sh", "remove it, and put settings in spec.sparkConf")
		}
	}
	ignore("command", main.Command)
	ignore("args", main.Args)
	main.Command, main.Args = []string{"bash", "-c"}, []string{serverScript}
	main.Env = append(main.Env, corev1.EnvVar{Name: "POD_IP", ValueFrom: &corev1.EnvVarSource{
		FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "status.podIP"},
	}})
	pod.setEnv("SPARK_NO_DAEMONIZE", "true")
	// In memory, since the settings that are copied there may hold secrets.
	pod.mount(corev1.VolumeMount{Name: "spark-connect-work", MountPath: serverWorkFolder},
		corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}})

	ports := b.conf.driverPorts(keyDriverBlockPort)
	b.added[keyDriverPort], b.added[keyDriverBlockPort] = strconv.Itoa(int(ports[0].number)), strconv.Itoa(int(ports[1].number))
	b.serverPorts = map[string]int32{}
	for _, port := range ports {
		b.serverPorts[port.name] = port.number
		if !slices.ContainsFunc(main.Ports, func(p corev1.ContainerPort) bool { return p.Name == port.name || p.ContainerPort == port.number }) {
			main.Ports = append(main.Ports, corev1.ContainerPort{Name: port.name, ContainerPort: port.number, Protocol: corev1.ProtocolTCP})
		}
	}
	listens := corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(b.serverPorts[PortConnect])}}
	if main.StartupProbe == nil {
		const period, patience = 2, 310 // seconds
		main.StartupProbe = &corev1.Probe{ProbeHandler: listens, PeriodSeconds: period, FailureThreshold: patience / period}
	}
	if main.ReadinessProbe == nil {
		main.ReadinessProbe = &corev1.Probe{ProbeHandler: listens, PeriodSeconds: 10, FailureThreshold: 3}
	}
}

// serverTemplate mounts one file, which no later change of its ConfigMap reaches.
func (b *builder) serverTemplate() {
	if b.in.Executor == nil {
		return
	}
	const item = "executor-pod-template.yaml"
	name, file := b.in.Server.TemplateName, "/tmp/spark/"+item
	b.pod.mount(corev1.VolumeMount{Name: TemplateVolume, MountPath: file, SubPath: item, ReadOnly: true}, configMapSource(name))
	b.addConfigMap(name, map[string]string{item: b.in.Executor.Text})
	b.added[KeyExecutorTemplate] = file
}
