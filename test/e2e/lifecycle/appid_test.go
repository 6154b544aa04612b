//go:build cluster

package lifecycle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const appIDLabel = "spark-app-selector"

func TestEveryRunHasItsOwnApplicationID(t *testing.T) {
	j := newJob(t, retryAtOnce).submit()
	ids := map[string]bool{}
	note := func(driver *corev1.Pod) { ids[driver.Labels[appIDLabel]] = true }

	note(j.runs(0))
	j.driver(0, cluster.Fail)
	note(j.runs(1))
	j.patch(`{"spec":{"suspend":true}}`)
	j.reaches("Suspended")
	j.patch(`{"spec":{"suspend":false}}`)
	note(j.runs(2))
	j.deleted()
	note(jobIn(t, j.ns, j.name, retryAtOnce).submit().runs(0))
	assert.Len(t, ids, 4)
}

func TestALaunchThatBeganUnderAnotherIDIsFinishedUnderIt(t *testing.T) {
	j := newJob(t, "")
	operator := j.withOwnOperator(nil, nil)
	operator.Kill()
	j.submit()
	j.ns.Apply(t, `
apiVersion: v1
kind: Pod
metadata:
  name: pi-0-driver
  labels: {spark.operator/name: spark-kubernetes-operator, spark.operator/spark-app-name: pi, spark-role: driver, spark-app-selector: pi-0}
  annotations: {spark.operator/attempt: "0"}
  ownerReferences: [{apiVersion: spark.apache.org/v1, kind: SparkApplication, name: pi, controller: true, uid: "`+string(j.app.UID)+`"}]
spec: {containers: [{name: spark-kubernetes-driver, image: spark}]}`)
	operator.Start(t)
	j.runs(0)

	var service corev1.Service
	require.NoError(t, j.ns.Get("pi-0-driver-svc", &service))
	assert.Equal(t, "pi-0", service.Spec.Selector[appIDLabel])
	var policy networkingv1.NetworkPolicy
	require.NoError(t, j.ns.Get("pi-0-policy", &policy))
	assert.Equal(t, "pi-0", policy.Spec.PodSelector.MatchLabels[appIDLabel])
	var properties corev1.ConfigMap
	require.NoError(t, j.ns.Get("pi-0-spark-drv-conf-map", &properties))
	assert.Contains(t, properties.Data["spark.properties"], "\nspark.app.id=pi-0\n")
}
