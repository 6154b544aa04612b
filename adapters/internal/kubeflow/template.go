package kubeflow

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
)

// Template is a role's pod template, without the fields that Kubernetes does not know.
type Template struct {
	render.Embedded
	Pod corev1.PodTemplateSpec
	// spark is the index of Spark's container.
	spark int
}

// SparkContainer points into a template that is not absent.
func (t Template) SparkContainer() *corev1.Container { return &t.Pod.Spec.Containers[t.spark] }

// Account returns the service account, under either of its names.
func (t Template) Account() string {
	return cmp.Or(t.Pod.Spec.ServiceAccountName, t.Pod.Spec.DeprecatedServiceAccount)
}

func containerName(role string) string { return "spark-kubernetes-" + role }

func (t *translation) template(role string) Template {
	return t.conf.Template(role, podFields(t.spec, role).Template, specField(role, "template"), &t.report)
}

// Template reads a role's template, which may be nil, and sets the settings that go with it.
func (c *Conf) Template(role string, raw *runtime.RawExtension, at problem.Path, report *problem.Report) (result Template) {
	result.At = at
	ignore := func(key, reason, fix string) {
		if value, written := c.Values[key]; written && value != containerName(role) {
			report.Warn(problem.Conf(key), value, reason, fix)
		}
		delete(c.Values, key)
	}
	nameKey := roleKey(role, "podTemplateContainerName")
	ignore(roleKey(role, "podTemplateFile"), "has no effect", "put the template in "+result.At.String())
	ignore(nameKey, "has no effect", "name Spark's container "+containerName(role)+", or list it first")
	pod := decode[*corev1.PodTemplateSpec](raw, result.At, report)
	if pod == nil {
		return result
	}
	if len(pod.Spec.Containers) == 0 {
		pod.Spec.Containers = make([]corev1.Container, 1)
	}
	if i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == containerName(role) }); i >= 0 {
		result.spark = i
		c.Set(nameKey, containerName(role), result.At)
	} else {
		pod.Spec.Containers[0].Name = cmp.Or(pod.Spec.Containers[0].Name, containerName(role))
	}
	result.Pod, result.JSON = *pod, specjson.Encode(pod)
	return result
}

func decode[T any](raw *runtime.RawExtension, at problem.Path, report *problem.Report) (value T) {
	if raw != nil {
		value, _ = specjson.Decode[T](raw.Raw, at, report)
	}
	return value
}

func decodeEach[T any](raws []runtime.RawExtension, at problem.Path, report *problem.Report) (values []T) {
	for i := range raws {
		values = append(values, decode[T](&raws[i], at.Index(i), report))
	}
	return values
}
