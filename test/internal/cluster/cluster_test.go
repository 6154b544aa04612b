//go:build cluster

package cluster_test

import (
	"context"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

var plane *cluster.Cluster

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) { plane = cluster.Start(t, cluster.Options{WithoutSparkCRDs: true}) })
}

func pod(name string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {restartPolicy: Never, containers: [{name: main, image: none}]}}", name)
}

func TestOnlyLoopbackIsUp(t *testing.T) {
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, each := range interfaces {
		require.Equal(t, each.Name == "lo", each.Flags&net.FlagUp != 0, each.Name)
	}
}

func TestPolicyRunsPodsUntilATestTakesOver(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Apply(t, pod("one"))
	ns.SetPolicy(cluster.Always(cluster.Ready))
	var one corev1.Pod
	ns.WaitFor(t, "one", &one, func() bool { return one.Status.Phase == corev1.PodRunning })
	require.True(t, one.Status.ContainerStatuses[0].Ready)

	ns.Set(t, "one", cluster.ExitContainer("main", 137, "OOMKilled"))
	require.Equal(t, "Failed OOMKilled", ns.Kubectl(t, "get", "pod", "one", "-o", "jsonpath={.status.phase} {..terminated.reason}"))
}

func TestSlowPodStaysUntilReleased(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Apply(t, pod("slow"))
	slow := ns.Set(t, "slow", cluster.Ready)
	release := ns.SlowToStop(nil)
	require.NoError(t, plane.Client.Delete(context.Background(), slow))
	cluster.Consistently(t, time.Second, "the pod to stay", func() error { return ns.Get("slow", slow) })
	release()
	ns.WaitUntilGone(t, "slow", slow)
}

func TestRightsComeAndGoAndRequestsAreCounted(t *testing.T) {
	t.Parallel()
	ns, who := plane.Namespace(t), plane.User(t, "visitor")
	create := func(name string) error {
		object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}
		_, err := kubernetes.NewForConfigOrDie(who.Config).CoreV1().ConfigMaps(ns.Name).Create(context.Background(), object, metav1.CreateOptions{})
		return err
	}
	revoke := plane.Grant(t, who, ns.Name, cluster.Rule("", "configmaps", "create"))
	require.NoError(t, create("allowed"))
	revoke()
	require.True(t, apierrors.IsForbidden(create("refused")))
	cluster.Eventually(t, "both requests in the audit log", func() error {
		writes := plane.Requests(t, who).In(ns.Name).Writes()
		if len(writes) != 2 || writes[0].Code != 201 || writes[1].Code != 403 {
			return fmt.Errorf("it has:\n%s", writes)
		}
		return nil
	})
}

func TestObjectsAndTokensOutliveARestart(t *testing.T) {
	ns := plane.Namespace(t)
	ns.Apply(t, pod("kept"))
	workload := kubernetes.NewForConfigOrDie(plane.ServiceAccount(t, ns.Name, cluster.WorkloadAccount).Config)

	plane.StopAPIServer(t)
	require.Error(t, ns.Get("kept", &corev1.Pod{}))
	plane.StopEtcd(t)
	plane.StartEtcd(t)
	plane.StartAPIServer(t)

	_, err := workload.CoreV1().Pods(ns.Name).Get(context.Background(), "kept", metav1.GetOptions{})
	require.NoError(t, err)
}
