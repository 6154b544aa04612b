// Package submit builds a Spark driver's pod and dependents as Spark's own
// KubernetesDriverBuilder does, and predicts the executors that the driver will
// create. It reads nothing but its Input.
package submit

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
)

// Object is a Kubernetes object whose kind and API version are filled in.
type Object interface {
	metav1.Object
	runtime.Object
}

// Language is the value of spark.kubernetes.resource.type.
type Language string

// The languages of an entry point.
const (
	JVM    Language = "java"
	Python Language = "python"
	R      Language = "r"
)

// Entry says what the driver runs.
type Entry struct {
	Language                   Language
	Resource, Class, ProxyUser string
	Args                       []string
	// At is the field that Resource came from.
	At problem.Path
}

// Template is a pod template for one role.
type Template struct {
	Pod corev1.PodTemplateSpec
	// Text is the template as a Pod manifest, which the driver gets for its executors.
	Text string
	// At is the field that the template came from.
	At problem.Path
}

// SparkContainer returns the index of the container that Spark runs in: the named one, else the first.
func (t *Template) SparkContainer(name string) int {
	return max(0, slices.IndexFunc(t.Pod.Spec.Containers, func(c corev1.Container) bool { return name != "" && c.Name == name }))
}

// Input is all that Build reads. Build changes none of it.
type Input struct {
	AppID string
	// Prefix starts the names of the objects.
	Prefix string
	// Seed replaces Spark's random names: the same seed gives the same objects.
	Seed                    [16]byte
	Namespace, SparkVersion string
	Entry                   Entry
	Conf                    map[string]string
	// SparkSubmit gives the objects of spark-submit, where those of Apache's operator differ.
	SparkSubmit bool
	// Server is set if the driver is a Connect server in client mode.
	Server *Server
	// Origins names the fields of conf entries that did not come from sparkConf.
	Origins map[string]problem.Path
	// Driver and Executor are nil without a template. Build does not load the
	// podTemplateFile settings.
	Driver, Executor *Template
	// ReadFile reads the file that a setting names, or reports why it may not.
	ReadFile func(at problem.Path, path string) ([]byte, bool)
}

// Output is what Build makes. After a problem it is incomplete and must not be created.
type Output struct {
	// Pod has the Spark container last.
	Pod *corev1.Pod
	// Before and After are created before and after the pod, in order.
	Before, After []Object
	// Claims are those that the user named. Unlike Spark's, they are not the driver's to delete.
	Claims []Object
	// Executors is nil when the executors are not pods.
	Executors *Executors
	// Ports holds those of a Connect server, by name.
	Ports map[string]int32
}

// Build runs Spark's feature steps. It reports what Spark would refuse, at
// submission or later in the driver.
func Build(in Input, report *problem.Report) Output {
	b := &builder{in: in, report: report, added: make(map[string]string, 12)}
	b.conf = newConf(in.Conf, in, report)
	b.pod = startPod(in.Driver, b.conf.text(prefix+"driver.podTemplateContainerName", ""))
	b.labels = b.conf.roleLabels(driver, in, "")

	excluded := b.excludedSteps()
	chosen := steps
	if in.Server != nil {
		chosen = serverSteps
	}
	for _, step := range chosen {
		if step.check != nil {
			step.check(b)
		}
		if !excluded.Has(featurePackage + step.class) {
			step.apply(b)
		}
	}
	if in.Server == nil {
		b.customSteps(excluded)
	}

	properties := make(map[string]string, len(in.Conf)+len(b.added))
	maps.Copy(properties, in.Conf)
	maps.Copy(properties, b.added)
	b.checkHeaps()
	b.spellHeaps(properties)
	b.takeExecutorClaims(properties)
	b.nameExecutorsPodGroup(properties)
	// Executors are built from the file, as the driver reads it back.
	loaded := newConf(properties, in, report)
	b.mountProperties(loaded)
	loaded.trimmed = true
	loaded.checkContext()

	pod := &corev1.Pod{TypeMeta: coreKind("Pod"), ObjectMeta: b.pod.ObjectMeta, Spec: b.pod.finish()}
	return Output{Pod: pod, Before: b.before, After: b.after, Claims: b.claims, Executors: b.predictExecutors(loaded), Ports: b.serverPorts}
}

type builder struct {
	in     Input
	conf   *conf
	report *problem.Report

	pod           *sparkPod
	labels        map[string]string // Spark's own and the conf's, not the template's
	volumes       []confVolume
	claimAccess   corev1.PersistentVolumeAccessMode
	added         map[string]string // properties that steps add
	before, after []Object
	claims        []Object
	claimNames    map[string]bool
	serverPorts   map[string]int32
}

const featurePackage = "org.apache.spark.deploy.k8s.features."

type step struct {
	class        string
	check, apply func(*builder)
}

// steps are in Spark's order, which decides the order of variables, mounts and
// objects. Spark runs a step's check even when the step is excluded.
var steps = []step{
	{basicStep, nil, (*builder).basics},
	{"DriverKubernetesCredentialsFeatureStep", nil, (*builder).credentials},
	{"DriverServiceFeatureStep", (*builder).checkService, (*builder).service},
	{"NetworkPolicyFeatureStep", nil, (*builder).networkPolicy},
	{"MountSecretsFeatureStep", nil, (*builder).mountSecrets},
	{"EnvSecretsFeatureStep", nil, (*builder).envSecrets},
	{"MountVolumesFeatureStep", (*builder).checkVolumes, (*builder).mountVolumes},
	{"DriverCommandFeatureStep", nil, (*builder).command},
	{"HadoopConfDriverFeatureStep", nil, (*builder).hadoop},
	{"KerberosConfDriverFeatureStep", (*builder).checkKerberos, (*builder).kerberos},
	{templateStep, nil, (*builder).executorTemplate},
	{"LocalDirsFeatureStep", nil, (*builder).localDirs},
}

const (
	basicStep    = "BasicDriverFeatureStep"
	templateStep = "PodTemplateConfigMapStep"
	volcanoStep  = "VolcanoFeatureStep"

	// KeyExcludedSteps lists the feature steps to leave out.
	KeyExcludedSteps = prefix + "driver.pod.excludedFeatureSteps"
)

// ShipsExecutorTemplate reports whether the driver is handed the executor
// template. If not, the podTemplateFile setting names a file in the image.
func ShipsExecutorTemplate(settings map[string]string) bool {
	c := conf{values: settings, report: &problem.Report{}, memory: &memory{}}
	return !slices.Contains(c.list(KeyExcludedSteps), featurePackage+templateStep)
}

func (b *builder) excludedSteps() sets.Set[string] {
	excluded := b.conf.list(KeyExcludedSteps)
	if len(excluded) == 0 {
		return nil
	}
	known := []string{featurePackage + volcanoStep}
	for _, step := range steps {
		known = append(known, featurePackage+step.class)
	}
	custom := sets.New(b.conf.list(keyCustomSteps)...)
	for _, class := range excluded {
		switch {
		case class == featurePackage+basicStep:
			b.conf.refuse(KeyExcludedSteps, "without "+basicStep+" the driver has no name or image", "remove it from the list")
		case slices.Contains(known, featurePackage+class):
			b.conf.warn(KeyExcludedSteps, class+" has no effect without its package", "write "+featurePackage+class)
		case !slices.Contains(known, class) && !custom.Has(class) && !b.report.Warnings.Full():
			b.report.Warn(problem.Conf(KeyExcludedSteps), class, "not a step, so it has no effect", problem.DidYouMean(class, known, "remove it"))
		}
	}
	return sets.New(excluded...)
}

func (b *builder) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: b.in.Namespace}
}

func (b *builder) addConfigMap(name string, data map[string]string) {
	b.after = append(b.after, &corev1.ConfigMap{TypeMeta: coreKind("ConfigMap"), ObjectMeta: b.meta(name), Immutable: new(true), Data: data})
}

func (b *builder) addSecret(name string, data map[string][]byte) {
	b.after = append(b.after, &corev1.Secret{TypeMeta: coreKind("Secret"), ObjectMeta: b.meta(name), Immutable: new(true), Data: data})
}

func coreKind(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }
