//go:build cluster

package hardening_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const compliantDriver = `driverSpec: {podTemplateSpec: {spec: {
    securityContext: {runAsNonRoot: true, runAsUser: 185, seccompProfile: {type: RuntimeDefault}},
    containers: [{name: spark, securityContext: {capabilities: {drop: [ALL]}}}]}}}`

func (s site) launch(t *testing.T, more string) *corev1.Pod {
	t.Helper()
	s.Apply(t, `
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata: {name: pi}
spec:
  mainClass: Pi
  jars: local:///pi.jar
  runtimeVersions: {sparkVersion: 4.1.2}
  sparkConf: {spark.kubernetes.container.image: "apache/spark:4.1.2"}
  `+more)
	s.WaitForState(t, cluster.Application, "pi", "DriverRequested")
	return s.WaitForPod(t, "pi-0-driver")
}

// createExecutor does with the template what the driver would.
func (s site) createExecutor(t *testing.T) *corev1.Pod {
	t.Helper()
	var template corev1.ConfigMap
	require.NoError(t, s.Get("pi-0-driver-podspec-conf-map", &template))
	executor := &corev1.Pod{}
	require.NoError(t, yaml.UnmarshalStrict([]byte(template.Data["podspec-configmap-key"]), executor))
	executor.Namespace, executor.Name, executor.Spec.Containers[0].Image = s.Name, "executor", "apache/spark:4.1.2"
	require.NoError(t, plane.Client.Create(t.Context(), executor))
	return executor
}

func userOf(pod *corev1.Pod) *int64 { return pod.Spec.Containers[0].SecurityContext.RunAsUser }

func TestMinimalResourcesStartWhereRestrictedIsEnforced(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ level, withheld string }{
		"by a label":                     {level: "restricted"},
		"by the API server's default":    {},
		"by a label that cannot be read": {level: "restricted", withheld: "namespaces"},
	} {
		t.Run("a cluster, "+name, func(t *testing.T) {
			s := newSite(t, c.level, c.withheld)
			for _, pod := range s.run(t, "") {
				assert.Equal(t, new(int64(185)), userOf(&pod))
			}
			s.staysQuiet(t)
		})
		t.Run("an application, "+name, func(t *testing.T) {
			s := newSite(t, c.level, c.withheld)
			assert.Equal(t, new(int64(185)), userOf(s.launch(t, "configMapSpecs: [{name: extra}]")))
			assert.NoError(t, s.Get("extra", &corev1.ConfigMap{}))
			s.createExecutor(t)
		})
		t.Run("the executors of a compliant driver, "+name, func(t *testing.T) {
			s := newSite(t, c.level, c.withheld)
			s.launch(t, compliantDriver)
			s.createExecutor(t)
		})
	}
}

func TestElsewherePodsMayRunAsRoot(t *testing.T) {
	s := newSite(t, "baseline")
	for _, pod := range append(s.run(t, ""), *s.launch(t, "")) {
		assert.Empty(t, pod.Spec.SecurityContext, pod.Name)
		assert.Equal(t, &corev1.SecurityContext{AllowPrivilegeEscalation: new(false)}, pod.Spec.Containers[0].SecurityContext, pod.Name)
	}
	assert.Error(t, s.Get("pi-0-driver-podspec-conf-map", &corev1.ConfigMap{}))
}

func TestTheUserIsLeftToAPlatformThatAssignsIt(t *testing.T) {
	s := newSite(t, "restricted")
	plane.Kubectl(t, "annotate", "namespace", s.Name, "openshift.io/sa.scc.uid-range=1000680000/10000")
	pods := append(s.run(t, ""), *s.launch(t, ""))
	for _, pod := range append(pods, *s.createExecutor(t)) {
		assert.Nil(t, userOf(&pod), pod.Name)
		assert.Nil(t, pod.Spec.SecurityContext.RunAsUser, pod.Name)
	}
	s.staysQuiet(t)
}

func TestANewLevelReplacesNoPodAndHardensThoseThatAreRefused(t *testing.T) {
	s := newSite(t, "baseline")
	s.run(t, "")
	master := s.uid(t, "etl-master-0")
	s.enforce(t, "restricted")
	s.staysQuiet(t)

	s.Kubectl(t, "delete", "pod", "etl-worker-0")
	worker := &corev1.Pod{}
	s.WaitFor(t, "etl-worker-0", worker, func() bool { return userOf(worker) != nil })
	assert.Equal(t, master, s.uid(t, "etl-master-0"))
	var set appsv1.StatefulSet
	require.NoError(t, s.Get("etl-master", &set))
	assert.EqualValues(t, 1, set.Generation)
}
