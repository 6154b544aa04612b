//go:build cluster

package hardening_test

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	secretName = "etl-conf-secrets"
	withSecret = "sparkConf: {spark.authenticate.secret: hunter2}"
)

func (s site) secretHolding(t *testing.T, value string) *corev1.Secret {
	t.Helper()
	secret := &corev1.Secret{}
	s.WaitFor(t, secretName, secret, func() bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(secret.Data)), func(data []byte) bool { return bytes.Equal(data, []byte(value)) })
	})
	return secret
}

func (s site) waitForReplacement(t *testing.T, name string, change func()) {
	t.Helper()
	before, pod := s.uid(t, name), &corev1.Pod{}
	change()
	s.WaitFor(t, name, pod, func() bool { return pod.UID != before })
}

func TestASecretValueFollowsTheSpecThroughTheClustersOwnSecret(t *testing.T) {
	s := newSite(t, "baseline")
	s.run(t, withSecret)
	assert.Equal(t, "etl", metav1.GetControllerOf(s.secretHolding(t, "hunter2")).Name)
	assert.NotContains(t, s.Kubectl(t, "get", "statefulsets,controllerrevisions,pods,configmaps,events", "-o", "yaml"), "hunter2")

	s.waitForReplacement(t, "etl-master-0", func() {
		s.waitForReplacement(t, "etl-worker-0", func() { s.Patch(t, kind, "etl", `{"spec":{"sparkConf":{"spark.authenticate.secret":"rotated"}}}`) })
	})
	s.secretHolding(t, "rotated")

	// Repairs restart nothing.
	pods := []string{string(s.uid(t, "etl-master-0")), string(s.uid(t, "etl-worker-0"))}
	s.Kubectl(t, "patch", "secret", secretName, "--type=merge", "-p", `{"data":null}`)
	s.secretHolding(t, "rotated")
	s.Kubectl(t, "delete", "secret", secretName)
	s.secretHolding(t, "rotated")
	s.staysQuiet(t)
	assert.Equal(t, pods, []string{string(s.uid(t, "etl-master-0")), string(s.uid(t, "etl-worker-0"))})

	s.Patch(t, kind, "etl", `{"spec":{"sparkConf":null}}`)
	s.WaitUntilGone(t, secretName, &corev1.Secret{})
	for _, request := range s.requests(t, "secrets") {
		assert.Equal(t, secretName, request.Name, request)
	}
}

func TestAClusterWithoutSecretValuesAsksForNoSecret(t *testing.T) {
	s := newSite(t, "baseline")
	s.run(t, "")
	s.Delete(t, kind, "etl")
	s.WaitUntilGone(t, "etl", s.Object(kind, "etl"))
	assert.Empty(t, s.requests(t, "secrets"))
}

func TestSomeoneElsesSecretIsLeftAlone(t *testing.T) {
	s := newSite(t, "baseline")
	s.Kubectl(t, "create", "secret", "generic", secretName, "--from-literal=a=theirs")
	before := s.secretHolding(t, "theirs")
	s.submit(t, withSecret)
	assert.Contains(t, s.WaitForCurrentState(t, kind, "etl", "ResourceReleased").History[1].Message, "Secret "+secretName+" exists and does not belong")
	assert.Equal(t, before, s.secretHolding(t, "theirs"))
	assert.Empty(t, s.requests(t, "statefulsets").Writes())
}

func TestAFailedStartLeavesNoSecret(t *testing.T) {
	s := newSite(t, "baseline")
	s.submit(t, withSecret+"\n  workerSpec: {statefulSetSpec: {template: {spec: {dnsPolicy: Sometimes}}}}")
	s.WaitForCurrentState(t, kind, "etl", "ResourceReleased")
	assert.NotEmpty(t, s.requests(t, "secrets").Writes())
	assert.Error(t, s.Get(secretName, &corev1.Secret{}))
}

func TestWithoutTheRightToSecretsAnEditLeavesThePodsRunning(t *testing.T) {
	s := newSite(t, "baseline", "secrets")
	s.run(t, "")
	s.submit(t, withSecret)
	s.WaitForCondition(t, kind, "etl", "UpToDate", metav1.ConditionFalse)
	assert.Contains(t, s.WaitForEvent(t, "etl", "ClusterRequestFailed").Message, secretName)
	var set appsv1.StatefulSet
	require.NoError(t, s.Get("etl-master", &set))
	assert.EqualValues(t, 1, set.Generation)

	s.Delete(t, kind, "etl")
	s.WaitUntilGone(t, "etl", s.Object(cluster.SparkCluster, "etl"))
}
