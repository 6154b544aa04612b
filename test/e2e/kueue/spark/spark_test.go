//go:build cluster

// Package spark_test runs real Spark under the operator and Kueue.
package spark_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

const app = cluster.Application

var plane *queued.Plane

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = queued.StartPlane(t, cluster.Options{Pods: cluster.RealPods})
		plane.InstallKueue(t)
	})
}

// assertReservationEqualsPods compares Kueue's own sum for each pod set with the pods' requests.
func assertReservationEqualsPods(t *testing.T, workload *kueue.Workload, pods []corev1.Pod) {
	t.Helper()
	reserved, requested := map[string]int64{}, map[string]int64{}
	for _, set := range workload.Status.Admission.PodSetAssignments {
		for name, amount := range set.ResourceUsage {
			reserved[fmt.Sprint(set.Name, " ", name)] = amount.MilliValue()
		}
	}
	for _, pod := range pods {
		// These pods have no init containers other than sidecars, so all of them add up.
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			for name, amount := range container.Resources.Requests {
				requested[fmt.Sprint(pod.Labels["kueue.x-k8s.io/podset"], " ", name)] += amount.MilliValue()
			}
		}
	}
	assert.Equal(t, requested, reserved)
}

func TestAPreemptedJobRunsAgainAndSucceeds(t *testing.T) {
	t.Parallel()
	q := plane.NewTenant(t, queued.Options{})
	q.AddQueue(q.Flavor("local", 3, kueue.ResourceFlavorSpec{NodeLabels: map[string]string{corev1.LabelOSStable: "linux"}}))
	q.Submit(app, "long", `spec: {mainClass: firesteel.jobs.Sleep, driverArgs: ["3600"]}`, queued.Conf(`spark.executor.cores: "2"`))
	pods := q.WaitForPods(t, "", 2)
	q.WaitForPods(t, "spark-role=executor", 1)
	workload := q.Workload(app, "long", queued.Is(kueue.WorkloadPodsReady))
	assertReservationEqualsPods(t, workload, pods)
	for _, pod := range pods {
		assert.Equal(t, "linux", pod.Spec.NodeSelector[corev1.LabelOSStable], pod.Name)
	}

	// It holds the quota without needing a JVM, because no node suits it.
	q.Submit(app, "urgent", queued.Label("priority-class", q.AddPriority(100)), queued.Conf("spark.kubernetes.node.selector.pool: none"))
	q.Workload(app, "urgent", queued.Is(kueue.WorkloadAdmitted))
	assert.Empty(t, q.Pods(t, "spark.operator/spark-app-name=long"))
	q.WaitForEvent(t, "long", "Suspended")

	q.Change(app, "long", `spec: {driverArgs: ["1"]}`)
	q.Delete(t, app, "urgent")
	assert.Equal(t, workload.UID, q.Workload(app, "long", queued.Is(kueue.WorkloadAdmitted)).UID)
	status, succeeded := q.WaitForOutcome(t, "long")
	assert.True(t, succeeded, status.States())
	q.WaitUntilEmpty()
}

func TestTheReservationEqualsWhatSparksExecutorsRequest(t *testing.T) {
	t.Parallel()
	q := plane.NewTenant(t, queued.Options{})
	flavor := q.Flavor("gpu", 10, kueue.ResourceFlavorSpec{})
	flavor.Quota["example.com/gpu"] = resource.MustParse("4")
	q.AddQueue(flavor)
	// No node has such a GPU, so the executors are created and never start.
	q.Submit(app, "heavy", `
spec:
  mainClass: null
  jars: null
  pyFiles: local:///opt/spark/examples/src/main/python/pi.py
  sparkConf:
    spark.executor.instances: "2"
    spark.executor.memory: 4g
    spark.executor.pyspark.memory: 700m
    spark.memory.offHeap.enabled: "true"
    spark.memory.offHeap.size: 4g
    spark.kubernetes.executor.request.cores: 1500m
    spark.executor.resource.gpu.amount: "1"
    spark.executor.resource.gpu.vendor: example.com
    spark.executor.resource.gpu.discoveryScript: /opt/spark/find-gpus.sh
    spark.task.resource.gpu.amount: "1"
  executorSpec:
    podTemplateSpec:
      spec:
        initContainers:
          - {name: proxy, image: busybox, restartPolicy: Always, resources: {requests: {cpu: 50m, memory: 32Mi}}}
        containers:
          - {name: executor, resources: {requests: {cpu: 7, memory: 7Gi}}}
          - {name: logs, image: busybox, resources: {limits: {cpu: 100m, memory: 64Mi}}}
`)
	pods := q.WaitForPods(t, "", 3)
	workload := q.Workload(app, "heavy", queued.Is(kueue.WorkloadAdmitted))
	assertReservationEqualsPods(t, workload, pods)
	usage := workload.Status.Admission.PodSetAssignments[1].ResourceUsage
	assert.EqualValues(t, 2*(4096+1638+4096+700+32+64), usage.Memory().Value()>>20)
	assert.EqualValues(t, 2, usage.Name("example.com/gpu", resource.DecimalSI).Value())

	q.Delete(t, app, "heavy")
	q.WaitUntilEmpty()
	assert.Empty(t, q.Pods(t, ""))
}
