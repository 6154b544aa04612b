//go:build cluster

package kubeflow_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1alpha1"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const serverPod = "shared-server"

// server is the SparkConnect named shared.
type server struct {
	*cluster.Namespace
	t *testing.T
}

func newServer(t *testing.T, more string) server {
	t.Helper()
	t.Parallel()
	s := server{plane.Namespace(t), t}
	s.Apply(t, `
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkConnect
metadata: {name: shared}
spec:
  sparkVersion: 4.1.2
  image: spark
  server: {template: {spec: {serviceAccountName: spark}}}
  executor: {}`)
	if more != "" {
		s.edit(more)
	}
	return s
}

func (s server) edit(spec string) {
	s.Patch(s.t, cluster.KubeflowConnect, "shared", `{"spec":`+spec+`}`)
}

func (s server) await(what string, check func(v1alpha1.SparkConnectStatus) bool) v1alpha1.SparkConnectStatus {
	s.t.Helper()
	var typed v1alpha1.SparkConnect
	cluster.Eventually(s.t, what, func() error {
		object := s.Object(cluster.KubeflowConnect, "shared")
		typed = v1alpha1.SparkConnect{}
		err := errors.Join(s.Get("shared", object), runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed))
		if err == nil && (typed.Status.ObservedGeneration != typed.Generation || !check(typed.Status)) {
			err = fmt.Errorf("it is %s, with %+v", typed.Status.State, typed.Status.Conditions)
		}
		return err
	})
	return typed.Status
}

func conditionOf(status v1alpha1.SparkConnectStatus, kind string) v1.Condition {
	if at := slices.IndexFunc(status.Conditions, func(c v1.Condition) bool { return c.Type == kind }); at >= 0 {
		return status.Conditions[at]
	}
	return v1.Condition{}
}

// is waits for a state whose cause holds a text.
func (s server) is(state, cause string) v1alpha1.SparkConnectStatus {
	s.t.Helper()
	return s.await(state+" "+cause, func(status v1alpha1.SparkConnectStatus) bool {
		return status.State == state && strings.Contains(conditionOf(status, "ServerPodReady").Message, cause)
	})
}

func (s server) podAfter(former *corev1.Pod) *corev1.Pod {
	s.t.Helper()
	pod := &corev1.Pod{}
	s.WaitFor(s.t, serverPod, pod, func() bool { return pod.UID != former.UID })
	return pod
}

func (s server) service() *corev1.Service {
	s.t.Helper()
	service := &corev1.Service{}
	s.WaitFor(s.t, serverPod, service, nil)
	return service
}

func (s server) keeps(pods ...*corev1.Pod) {
	s.t.Helper()
	for _, pod := range pods {
		now := s.WaitForPod(s.t, pod.Name)
		assert.Equal(s.t, pod.UID, now.UID, pod.Name)
		assert.Nil(s.t, now.DeletionTimestamp, pod.Name)
	}
}

func atAddress(pod *corev1.Pod) {
	pod.Status.PodIP, pod.Status.PodIPs = "10.1.2.3", []corev1.PodIP{{IP: "10.1.2.3"}}
}

func TestAServerKeepsItsAddressThroughADeletionAnEditAndASuspension(t *testing.T) {
	s := newServer(t, `{"server":{"service":{"metadata":{"annotations":{"a":"b"}},"spec":{"type":"NodePort"}}}}`)
	operate(t, s.Namespace, nil)
	first, service := s.WaitForPod(t, serverPod), s.service()
	started := s.is("NotReady", "Waiting for the driver to start")
	assert.Equal(t, "ServerPodNotReady", conditionOf(started, "ServerPodReady").Reason)

	s.Set(t, serverPod, cluster.Ready, atAddress)
	leaving := s.AddExecutor(t, first, 1, cluster.Ready)
	s.AddExecutor(t, first, 2)
	status := s.await("two executors", func(status v1alpha1.SparkConnectStatus) bool {
		return status.Executors["running"] == 1 && status.Executors["pending"] == 1
	})
	assert.Equal(t, "Ready", status.State)
	assert.Equal(t, v1alpha1.ServerStatus{PodName: serverPod, PodIP: "10.1.2.3", ServiceName: serverPod}, status.Server)
	s.Kubectl(t, "wait", "sparkconn/shared", "--for=condition=ServerPodReady")
	require.NoError(t, plane.Client.Delete(context.Background(), leaving))
	s.await("one executor", func(status v1alpha1.SparkConnectStatus) bool { return len(status.Executors) == 1 })

	require.NoError(t, plane.Client.Delete(context.Background(), first))
	second := s.podAfter(first)
	assert.Empty(t, s.Pods(t, "spark-role=executor"), "the next ones have the same names")
	assert.Empty(t, s.is("NotReady", "Waiting for the driver to start").Server.PodIP)
	assert.Equal(t, service.ResourceVersion, s.service().ResourceVersion)
	s.Set(t, serverPod, cluster.Ready)
	s.is("Ready", "")

	s.edit(`{"executor":{"memory":"1.5g"}}`)
	status = s.await("the bad edit", func(status v1alpha1.SparkConnectStatus) bool {
		return conditionOf(status, "UpToDate").Status == "False"
	})
	assert.Equal(t, "Ready", status.State)
	assert.Contains(t, conditionOf(status, "UpToDate").Message, "spec.executor.memory")
	s.keeps(second)

	s.edit(`{"sparkVersion":"4.1.3","executor":{"memory":"2g"},"server":{"service":{"metadata":{"annotations":null}}}}`)
	third, edited := s.podAfter(second), s.service()
	assert.Subset(t, third.Labels, edited.Spec.Selector)
	assert.Equal(t, "4.1.3", edited.Spec.Selector["spark-version"])
	assert.NotContains(t, edited.Annotations, "a")
	assert.Equal(t, []any{service.UID, service.Spec.ClusterIP, service.Spec.Ports}, []any{edited.UID, edited.Spec.ClusterIP, edited.Spec.Ports})

	s.edit(`{"suspend":true}`)
	s.WaitUntilGone(t, serverPod, &corev1.Pod{})
	status = s.is("NotReady", "")
	assert.Equal(t, []string{serverPod, started.StartTime}, []string{status.Server.ServiceName, status.StartTime})
	assert.Equal(t, service.UID, s.service().UID)
	s.edit(`{"suspend":false}`)
	s.podAfter(third)

	// The next look at the server brings a deleted Service back.
	require.NoError(t, plane.Client.Delete(context.Background(), edited))
	s.Set(t, serverPod, cluster.Ready)
	assert.NotEqual(t, service.UID, s.service().UID)

	s.Delete(t, cluster.KubeflowConnect, "shared")
	s.WaitUntilGone(t, "shared", s.Object(cluster.KubeflowConnect, "shared"))
	s.WaitUntilGone(t, serverPod, &corev1.Service{})
	s.WaitUntilGone(t, "shared-conf", &corev1.ConfigMap{})
	assert.Empty(t, s.Pods(t, ""))
}

func TestRenamingAServersServiceClosesTheOldWayIn(t *testing.T) {
	s := newServer(t, "")
	operate(t, s.Namespace, nil)
	s.await("its Service", func(status v1alpha1.SparkConnectStatus) bool { return status.Server.ServiceName == serverPod })
	s.edit(`{"server":{"service":{"metadata":{"name":"other"}}}}`)
	s.await("the other Service", func(status v1alpha1.SparkConnectStatus) bool { return status.Server.ServiceName == "other" })
	require.NoError(t, s.Get("other", &corev1.Service{}))
	s.WaitUntilGone(t, serverPod, &corev1.Service{})
}

func TestAServerThatCannotRunIsFailedWithTheCauseUntilThatIsMended(t *testing.T) {
	s := newServer(t, `{"executor":{"gpu":{"name":"nvidia.com/gpu","quantity":1}}}`)
	s.Apply(t, `{apiVersion: v1, kind: Service, metadata: {name: shared-server}, spec: {ports: [{port: 80}]}}`)
	operate(t, s.Namespace, nil)
	s.is("Failed", "spark.executor.resource.gpu.discoveryScript")
	s.edit(`{"executor":{"gpu":null,"memory":"lots"}}`)
	s.is("Failed", "spec.executor.memory")

	s.edit(`{"executor":{"memory":null}}`)
	s.is("Failed", "Service shared-server: one of that name exists")
	strangers := s.service()
	assert.EqualValues(t, 80, strangers.Spec.Ports[0].Port)
	assert.Empty(t, s.Pods(t, ""))
	require.NoError(t, plane.Client.Delete(context.Background(), strangers))

	first := s.WaitForPod(t, serverPod)
	s.Set(t, serverPod, cluster.Waiting("ImagePullBackOff", "no such image"))
	s.is("Failed", "no such image")
	s.edit(`{"image":"spark:other"}`)
	second := s.podAfter(first)
	s.is("NotReady", "")

	s.Set(t, serverPod, cluster.Fail, cluster.TerminationMessage("java.net.BindException: taken"))
	s.is("Failed", "BindException")
	s.podAfter(second)
	s.Set(t, serverPod, cluster.Running)
	s.await("the next start", func(status v1alpha1.SparkConnectStatus) bool {
		return conditionOf(status, "Ready").Reason == "DriverRequested"
	})
	s.is("Failed", "BindException")
	s.Set(t, serverPod, cluster.Ready)
	assert.Empty(t, conditionOf(s.is("Ready", ""), "Stalled"))
}

func TestATakeoverKeepsAServerItsExecutorsAndItsService(t *testing.T) {
	s := newServer(t, "")
	resource := s.Object(cluster.KubeflowConnect, "shared")
	require.NoError(t, s.Get("shared", resource))
	const labels = `{sparkoperator.k8s.io/connect-name: shared, sparkoperator.k8s.io/launched-by-spark-operator: "true", spark-role: connect-server, spark-version: 4.1.2}`
	s.Apply(t, fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: shared-server, labels: %s, ownerReferences: %s}
spec:
  serviceAccountName: spark
  containers: [{name: spark-kubernetes-driver, image: spark, env: [{name: SPARK_NO_DAEMONIZE, value: "true"}]}, {name: proxy, image: proxy}]
---
apiVersion: v1
kind: Service
metadata: {name: shared-server, ownerReferences: %[2]s}
spec: {selector: %[1]s, ports: [{name: spark-connect-server, port: 15002}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shared-conf, ownerReferences: %[2]s}
data: {executor-pod-template.yaml: theirs}`,
		labels, fmt.Sprintf(`[{apiVersion: sparkoperator.k8s.io/v1alpha1, kind: SparkConnect, name: shared, uid: %s, controller: true}]`, resource.GetUID())))
	// Under that operator, the kubelet restarts the container in its pod.
	pod := s.Set(t, serverPod, cluster.Ready, atAddress, func(pod *corev1.Pod) {
		for i := range pod.Status.ContainerStatuses {
			pod.Status.ContainerStatuses[i].RestartCount = 3
		}
	})
	executor, service, since := s.AddExecutor(t, pod, 1, cluster.Ready), s.service(), time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)
	s.Kubectl(t, "patch", "sparkconn/shared", "--subresource=status", "--type=merge", "-p", fmt.Sprintf(`{"status":{"state":"Ready","startTime":%q,"executors":{"running":1},
		"server":{"podName":"shared-server","podIp":"10.1.2.3","serviceName":"shared-server"},
		"conditions":[{"type":"ServerPodReady","status":"True","reason":"ServerPodReady","message":"theirs","lastTransitionTime":%[1]q}]}}`, since))

	operate(t, s.Namespace, nil)
	status := s.await("its adoption", func(status v1alpha1.SparkConnectStatus) bool {
		return status.Firesteel != nil && status.Firesteel.Exposed
	})
	s.keeps(pod, executor)
	assert.Equal(t, []any{"Ready", since, since, map[string]int64{"running": 1}},
		[]any{status.State, status.StartTime, conditionOf(status, "ServerPodReady").LastTransitionTime, status.Executors}, "it was never anything but ready")
	assert.Equal(t, v1alpha1.ServerStatus{PodName: serverPod, PodIP: "10.1.2.3", ServiceName: serverPod}, status.Server)
	var template corev1.ConfigMap
	require.NoError(t, s.Get("shared-conf", &template))
	assert.Equal(t, "theirs", template.Data["executor-pod-template.yaml"])

	s.edit(`{"executor":{"instances":3}}`)
	s.podAfter(pod)
	assert.Empty(t, s.Pods(t, "spark-role=executor"))
	assert.Equal(t, []any{service.UID, service.Spec.ClusterIP}, []any{s.service().UID, s.service().Spec.ClusterIP})
	require.NoError(t, s.Get("shared-conf", &template))
	assert.Contains(t, template.Data["executor-pod-template.yaml"], "spark-kubernetes-executor")
}
