//go:build cluster

package cluster

import (
	"context"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AddExecutor creates an executor as the driver would, and applies the steps to it.
func (ns *Namespace) AddExecutor(t TB, driver *corev1.Pod, id int, steps ...Step) *corev1.Pod {
	t.Helper()
	labels := map[string]string{"spark-role": "executor", "spark-exec-id": strconv.Itoa(id)}
	for _, key := range []string{
		"spark.operator/name", "spark.operator/spark-app-name", "spark-app-selector",
		kubeflowGroup + "/app-name", kubeflowGroup + "/connect-name", kubeflowGroup + "/submission-id", kubeflowGroup + "/launched-by-spark-operator",
	} {
		if value, has := driver.Labels[key]; has {
			labels[key] = value
		}
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: ns.Name, Name: driver.Name + "-exec-" + strconv.Itoa(id), Labels: labels,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Pod", Name: driver.Name, UID: driver.UID, Controller: new(true)}},
		},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "spark-kubernetes-executor", Image: "spark"}}},
	}
	must(t, ns.cluster.Client.Create(context.Background(), pod), "create "+pod.Name)
	return ns.Set(t, pod.Name, steps...)
}
