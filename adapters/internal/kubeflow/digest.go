package kubeflow

import (
	"cmp"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/digest"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
)

const (
	defaultRetrySeconds = 5
	// LargestDecoded bounds the work of a digest, which no limit precedes. In a longer spec, embedded JSON counts as it is written.
	LargestDecoded = 128 << 10
)

// SpecDigest implements [kinds.Resource]. A change of it runs the job again, so it must survive a
// new release, and a client that writes the same spec back in other words.
func (app *SparkApplication) SpecDigest() string {
	if app.Spec.Trimmed {
		return app.Status.Firesteel.SpecDigest
	}
	spec := new(app.Spec)
	spec.Suspend, spec.TimeToLiveSeconds, spec.Mode = false, nil, cmp.Or(spec.Mode, "cluster")
	restart := &spec.RestartPolicy
	restart.Type = cmp.Or(restart.Type, "Never")
	restart.OnFailureRetryInterval = cmp.Or(restart.OnFailureRetryInterval, new(int64(defaultRetrySeconds)))
	restart.OnSubmissionFailureRetryInterval = cmp.Or(restart.OnSubmissionFailureRetryInterval, new(int64(defaultRetrySeconds)))
	spec.DriverPodDisruptionBudget = cmp.Or(spec.DriverPodDisruptionBudget, new(false))
	defaultSizes(spec)
	text := specjson.Encode(spec)
	if len(text) > LargestDecoded {
		return digest.Of(spec)
	}
	spec = &v1beta2.SparkApplicationSpec{}
	_ = json.Unmarshal(text, spec) // A deep copy, in which empty lists and maps are absent.
	digestEach(spec.Volumes, plainVolume)
	digestPodFields(&spec.Driver.PodFields)
	digestPodFields(&spec.Executor.PodFields)
	if options := spec.BatchSchedulerOptions; options != nil {
		digestEmbedded[corev1.ResourceList](options.Resources)
	}
	return digest.Of(spec)
}

// defaultSizes writes out the sizes that hold where neither a field nor sparkConf gives one.
func defaultSizes(spec *v1beta2.SparkApplicationSpec) {
	lacks := func(key string) bool { return spec.SparkConf[key] == "" }
	for role, pod := range map[string]*v1beta2.PodFields{"driver": &spec.Driver.PodFields, "executor": &spec.Executor.PodFields} {
		if lacks("spark." + role + ".cores") {
			pod.Cores = cmp.Or(pod.Cores, new(int32(1)))
		}
		if lacks("spark." + role + ".memory") {
			pod.Memory = cmp.Or(pod.Memory, "1g")
		}
	}
	dynamic := spec.DynamicAllocation != nil && spec.DynamicAllocation.Enabled || render.DynamicAllocation(spec.SparkConf)
	if !dynamic && lacks("spark.executor.instances") {
		spec.Executor.Instances = cmp.Or(spec.Executor.Instances, new(int32(1)))
	}
}

func digestPodFields(pod *v1beta2.PodFields) {
	DigestTemplate(pod.Template)
	digestEmbedded[corev1.SecurityContext](pod.SecurityContext)
	digestEmbedded[corev1.Lifecycle](pod.Lifecycle)
	digestEmbedded[corev1.Affinity](pod.Affinity)
	digestEmbedded[corev1.PodSecurityContext](pod.PodSecurityContext)
	digestEmbedded[corev1.PodDNSConfig](pod.DNSConfig)
	digestEach(pod.Env, plainVariable)
	digestEach[corev1.EnvFromSource](pod.EnvFrom)
	digestEach[corev1.VolumeMount](pod.VolumeMounts)
	digestEach(pod.InitContainers, plainContainer)
	digestEach(pod.Sidecars, plainContainer)
	digestEach[corev1.Toleration](pod.Tolerations)
	digestEach[corev1.HostAlias](pod.HostAliases)
}

// DigestTemplate puts the digest of what a pod template means in its place.
func DigestTemplate(raw *runtime.RawExtension) { digestEmbedded(raw, plainTemplate) }

// digestEmbedded puts the digest of what the JSON means in its place. Fields that a later library adds do not count.
func digestEmbedded[T any](raw *runtime.RawExtension, dropDefaults ...func(*T)) {
	if raw == nil {
		return
	}
	value, _ := specjson.Decode[T](raw.Raw, nil, &problem.Report{})
	for _, drop := range dropDefaults {
		drop(&value)
	}
	raw.Raw = specjson.Encode(digest.OfLive(value))
}

func digestEach[T any](list []runtime.RawExtension, dropDefaults ...func(*T)) {
	for i := range list {
		digestEmbedded(&list[i], dropDefaults...)
	}
}
