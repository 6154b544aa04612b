//go:build cluster

package upgrade_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

// touchedByEveryDefault is a cluster whose pods today's defaults would make otherwise in every way.
const touchedByEveryDefault = `
spec:
  sparkConf: {spark.authenticate: "true", spark.authenticate.secret: hunter2}
  workerSpec:
    statefulSetSpec:
      template:
        spec:
          securityContext: {runAsUser: 1234}
          containers: [{name: worker, env: [{name: SPARK_DAEMON_JAVA_OPTS, value: -Xss2m}, {name: DB_PASSWORD, value: hunter2}]}]`

func (q tenant) assertMasterIsOpen() {
	q.t.Helper()
	assert.True(q.t, apierrors.IsNotFound(q.Get(name+"-master", &networkingv1.NetworkPolicy{})))
}

func (q tenant) workerMemory() string {
	q.t.Helper()
	return q.WaitForPod(q.t, name+"-worker-0").Spec.Containers[0].Resources.Requests.Memory().String()
}

func TestAClusterTakesTheNewDefaultsOnlyWhenItsPodsAreReplacedAnyway(t *testing.T) {
	q := storedBy(t, "former-defaults", runCluster(touchedByEveryDefault))
	plane.Kubectl(t, "label", "namespace", q.Name, "pod-security.kubernetes.io/enforce=restricted")
	templates, pods, workloads := q.revisions(), q.livePods(), q.workloadVersions()
	q.upgradeUndisturbed(sparkCluster)

	// Any edit is checked against the quota.
	q.Change(sparkCluster, name, "spec: {masterSpec: {serviceMetadata: {labels: {team: a}}}}")
	service := &corev1.Service{}
	q.WaitFor(t, name+"-master-svc", service, func() bool { return service.Labels["team"] == "a" })
	time.Sleep(quietPeriod)
	assert.Equal(t, templates, q.revisions())
	assert.Equal(t, pods, q.livePods())
	q.assertMasterIsOpen()

	q.Change(sparkCluster, name, queued.Conf("spark.authenticate.secret: rotated"))
	for pod, uid := range pods {
		replaced := &corev1.Pod{}
		q.WaitFor(t, pod, replaced, func() bool { return replaced.UID != uid })
	}
	assert.NotRegexp(t, "hunter2|rotated", q.Kubectl(t, "get", "statefulsets,pods", "-o", "yaml"))
	assert.Equal(t, "1408Mi", q.workerMemory())
	assert.Equal(t, workloads, q.workloadVersions())

	q.Change(sparkCluster, name, "spec: {suspend: true}")
	q.WaitUntilEmpty()
	q.Change(sparkCluster, name, "spec: {suspend: false}")
	q.WaitForCondition(t, sparkCluster, name, "Ready", metav1.ConditionTrue)
	assert.Equal(t, "2432Mi", q.workerMemory())
	assert.Equal(t, "2432Mi", q.Workload(sparkCluster, name).Spec.PodSets[1].Template.Spec.Containers[0].Resources.Requests.Memory().String())
	q.assertMasterIsOpen()

	q.Change(sparkCluster, name, "spec: {masterSpec: {networkPolicy: {defaultRules: true}}}")
	q.WaitFor(t, name+"-master", &networkingv1.NetworkPolicy{}, nil)
}
