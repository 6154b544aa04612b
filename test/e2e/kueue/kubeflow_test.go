//go:build cluster

package kueue_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

const kubeflowApp = cluster.KubeflowApplication

func withKubeflow(t *testing.T, queueing bool) tenant {
	t.Helper()
	q := newTenant(t, queued.Options{Settings: map[string]string{"kubeflow.enabled": "true", "kubeflow.kueue.enabled": fmt.Sprint(queueing)}})
	q.addRoom(4)
	return q
}

func (q tenant) submitKubeflow(name, more string) {
	q.t.Helper()
	q.Apply(q.t, fmt.Sprintf(`
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: %s, labels: {kueue.x-k8s.io/queue-name: %s}}
spec: {type: Scala, sparkVersion: 4.1.2, image: spark, mainClass: Pi, mainApplicationFile: "local:///pi.jar", driver: {serviceAccount: spark}, %s}
`, name, queued.Queue, more))
}

func TestKubeflowsKindQueuesGrowsAndGivesItsQuotaBack(t *testing.T) {
	t.Parallel()
	q := withKubeflow(t, true)
	q.addDefaultQueue()
	q.submitKubeflow("pi", "executor: {}, dynamicAllocation: {enabled: true, initialExecutors: 1}")
	assert.Equal(t, map[string]int32{"driver": 1, "executor": 1}, counts(q.Workload("Kubeflow", "pi", admitted, podsReady)))
	driver, err := plane.PlayDriver(q.WaitForPod(t, "pi-driver"))
	require.NoError(t, err)
	require.NoError(t, driver.Scale(3))
	q.WaitForCPUs(4)
	q.assertPodsAreQueuedOnce(4)

	q.submitKubeflow("next", "executor: {sidecars: [{name: proxy, image: busybox, resources: {requests: {cpu: 1}}}]}")
	assert.Equal(t, "SUBMITTED", q.waitsBecause(kubeflowApp, "next", "insufficient").Current.Name)
	q.Set(t, "pi-driver", cluster.Succeed)
	q.WaitForCurrentState(t, kubeflowApp, "pi", "COMPLETED")
	q.Workload("Kubeflow", "next", admitted, podsReady)
	q.WaitForCPUs(3)
	assert.Equal(t, corev1.PodSucceeded, q.WaitForPod(t, "pi-driver").Status.Phase, "the last driver stays")

	q.Patch(t, kubeflowApp, "next", `{"spec":{"suspend":true}}`)
	q.WaitUntilEmpty()
}

func TestAJobThatKueueQueuesItselfGetsNoWorkloadOfOurs(t *testing.T) {
	t.Parallel()
	for _, queueing := range []bool{false, true} {
		q := withKubeflow(t, queueing)
		q.submitKubeflow("pi", "executor: {}, suspend: true")
		q.WaitForCurrentState(t, kubeflowApp, "pi", "SUSPENDED")
		owner := q.Object(kubeflowApp, "pi")
		require.NoError(t, q.Get("pi", owner))
		theirs := &kueue.Workload{
			ObjectMeta: metav1.ObjectMeta{Namespace: q.Name, Name: "sparkapplication-pi-1a2b3", OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())}},
			Spec: kueue.WorkloadSpec{QueueName: queued.Queue, PodSets: []kueue.PodSet{{Name: "driver", Count: 1, Template: corev1.PodTemplateSpec{
				Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "driver", Image: "spark"}}},
			}}}},
		}
		require.NoError(t, plane.Client.Create(t.Context(), theirs))
		q.Workload(app, "pi-1a2b3", admitted)
		q.Patch(t, kubeflowApp, "pi", `{"spec":{"suspend":false}}`)
		q.WaitForCurrentState(t, kubeflowApp, "pi", "RUNNING")
		q.Set(t, "pi-driver", cluster.Succeed)
		q.WaitForCurrentState(t, kubeflowApp, "pi", "COMPLETED")
		assert.Empty(t, plane.Requests(t, q.Operator.Identity).Writes().Where(func(r cluster.Request) bool { return r.Resource == "workloads" }))
	}
}
