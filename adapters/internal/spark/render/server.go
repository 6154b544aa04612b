package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
)

func (j *Job) isServer() bool { return j.Submission != nil && j.Submission.Server != nil }

// appName is the resource's, but for a Connect server, whose script has its own.
func (r *rendering) appName(name string) string {
	if r.job.isServer() {
		return "Spark Connect server"
	}
	return name
}

func (r *rendering) deployMode() string {
	if r.job.isServer() {
		return "client"
	}
	return "cluster"
}

// surroundServer makes a Connect server's objects as Kubeflow's operator needs them, should it get them back.
func (r *rendering) surroundServer(around Surroundings, driver *corev1.Pod, template *submit.Template) {
	if !r.job.isServer() {
		return
	}
	address := around.Address
	// Nothing in it names an attempt, so a restart does not touch it.
	address.Namespace, address.OwnerReferences, r.address = r.namespace, r.jobReference(), address
	address.Labels = podspec.Overlay(address.Labels, labelsOf(driver, wellknown.LabelOperatorName, r.job.NameLabel))

	// That operator writes to the ConfigMap of this name, as the resource's own.
	for i, object := range r.after {
		if config, is := object.(*corev1.ConfigMap); is && config.Name == r.job.Submission.Server.TemplateName {
			config.Labels = podspec.Overlay(config.Labels, around.TemplateLabels)
			config.Immutable, r.ahead, r.after = nil, append(r.ahead, config), slices.Delete(r.after, i, i+1)
			break
		}
	}
	// The containers keep the template's order.
	if template != nil {
		r.sidecars = len(driver.Spec.Containers) - 1 - template.SparkContainer(sparkContainer(&driver.Spec).Name)
	}
}
