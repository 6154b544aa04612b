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
	digestEach[corev1.Volume](spec.Volumes)
	digestPodFields(&spec.Driver.PodFields)
	digestPodFields(&spec.Executor.PodFields)
	if options := spec.BatchSchedulerOptions; options != nil {
		DigestEmbedded[corev1.ResourceList](options.Resources)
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
	DigestEmbedded[corev1.PodTemplateSpec](pod.Template)
	DigestEmbedded[corev1.SecurityContext](pod.SecurityContext)
	DigestEmbedded[corev1.Lifecycle](pod.Lifecycle)
	DigestEmbedded[corev1.Affinity](pod.Affinity)
	DigestEmbedded[corev1.PodSecurityContext](pod.PodSecurityContext)
	DigestEmbedded[corev1.PodDNSConfig](pod.DNSConfig)
	digestEach[corev1.EnvVar](pod.Env)
	digestEach[corev1.EnvFromSource](pod.EnvFrom)
	digestEach[corev1.VolumeMount](pod.VolumeMounts)
	digestEach[corev1.Container](pod.InitContainers)
	digestEach[corev1.Container](pod.Sidecars)
	digestEach[corev1.Toleration](pod.Tolerations)
	digestEach[corev1.HostAlias](pod.HostAliases)
}

// DigestEmbedded puts the digest of what the JSON means in its place. Fields that a later library adds do not count.
func DigestEmbedded[T any](raw *runtime.RawExtension) {
	if raw != nil {
		value, _ := specjson.Decode[T](raw.Raw, nil, &problem.Report{})
		raw.Raw = specjson.Encode(digest.OfLive(value))
	}
}

func digestEach[T any](list []runtime.RawExtension) {
	for i := range list {
		DigestEmbedded[T](&list[i])
	}
}
