package render

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
)

// protect adds the driver's disruption budget. That holds up no drain once the pod has ended, and goes with it.
func (r *rendering) protect(driver *corev1.Pod) {
	if r.job.DisruptionBudget && r.job.Submission == nil {
		r.after = append(r.after, r.budget(driver, wellknown.LabelRole, wellknown.LabelAppID, r.job.NameLabel))
	}
}

// budget selects the driver by the given ones of its labels.
func (r *rendering) budget(driver *corev1.Pod, labels ...string) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		TypeMeta:   metav1.TypeMeta{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
		ObjectMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: driver.Name},
		Spec: policyv1.PodDisruptionBudgetSpec{
			MinAvailable: new(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{MatchLabels: labelsOf(driver, labels...)},
		},
	}
}

func labelsOf(pod *corev1.Pod, keys ...string) map[string]string {
	labels := make(map[string]string, len(keys))
	for _, key := range keys {
		labels[key] = pod.Labels[key]
	}
	return labels
}
