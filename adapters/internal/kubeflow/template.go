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

// template is a role's pod template, without the fields that Kubernetes does not know.
type template struct {
	render.Embedded
	pod corev1.PodTemplateSpec
}

func (t template) account() string {
	return cmp.Or(t.pod.Spec.ServiceAccountName, t.pod.Spec.DeprecatedServiceAccount)
}

func containerName(role string) string { return "spark-kubernetes-" + role }

func (t *translation) template(role string) (result template) {
	result.At = specField(role, "template")
	ignore := func(key, reason, fix string) {
		if value, written := t.conf.Values[key]; written && value != containerName(role) {
			t.report.Warn(problem.Conf(key), value, reason, fix)
		}
		delete(t.conf.Values, key)
	}
	nameKey := roleKey(role, "podTemplateContainerName")
	ignore(roleKey(role, "podTemplateFile"), "has no effect", "put the template in "+result.At.String())
	ignore(nameKey, "has no effect", "name Spark's container "+containerName(role)+", or list it first")
	pod := decode[*corev1.PodTemplateSpec](podFields(t.spec, role).Template, result.At, &t.report)
	if pod == nil {
		return result
	}
	if len(pod.Spec.Containers) == 0 {
		pod.Spec.Containers = make([]corev1.Container, 1)
	}
	if slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == containerName(role) }) {
		t.conf.Set(nameKey, containerName(role), result.At)
	} else {
		pod.Spec.Containers[0].Name = cmp.Or(pod.Spec.Containers[0].Name, containerName(role))
	}
	result.pod, result.JSON = *pod, specjson.Encode(pod)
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
