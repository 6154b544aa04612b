//go:build cluster

package spark_test

import (
	"encoding/json"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const standalone = `
apiVersion: spark.apache.org/v1
kind: SparkCluster
metadata: {name: standalone}
spec:
  runtimeVersions: {sparkVersion: 4.1.2}
  clusterTolerations:
    instanceConfig: {initWorkers: 1, minWorkers: 1, maxWorkers: 1}
  sparkConf:
    spark.kubernetes.container.image: apache/spark:4.1.2
    spark.worker.timeout: "600"`

func TestClusterRunsApplicationsBeforeAndAfterASuspension(t *testing.T) {
	ns, pods := newNamespace(t)
	ns.Apply(t, standalone)
	runPiOnCluster(t, ns, pods, "before")

	ns.Patch(t, cluster.SparkCluster, "standalone", `{"spec":{"suspend":true}}`)
	ns.WaitForCondition(t, cluster.SparkCluster, "standalone", "Suspended", metav1.ConditionTrue)
	ns.WaitForPods(t, "", 0)

	ns.Patch(t, cluster.SparkCluster, "standalone", `{"spec":{"suspend":false}}`)
	runPiOnCluster(t, ns, pods, "after")
}

func runPiOnCluster(t *testing.T, ns *cluster.Namespace, pods *cluster.Recorder, name string) {
	t.Helper()
	ns.WaitForCondition(t, cluster.SparkCluster, "standalone", "Ready", metav1.ConditionTrue)
	waitForMaster(t, ns, "its worker", func(m masterReport) bool { return m.AliveWorkers == 1 })

	ns.Apply(t, application(t, name, `
  mainClass: org.apache.spark.examples.SparkPi
  jars: `+jobsJar, map[string]string{"spark.master": "spark://standalone-master-svc:7077", "spark.cores.max": "1"}))
	requireSuccess(t, ns, name)

	requirePi(t, pods.Logs(t, "spark.operator/spark-app-name="+name)[0])
	require.Empty(t, pods.Logs(t, executors), "the executor must run in the worker, not in a pod")
	waitForMaster(t, ns, "the finished application", func(m masterReport) bool { return len(m.CompletedApps) == 1 })
}

type masterReport struct {
	AliveWorkers, Cores, Memory int
	CompletedApps               []struct{ ID string }
}

func waitForMaster(t *testing.T, ns *cluster.Namespace, what string, check func(masterReport) bool) {
	t.Helper()
	cluster.EventuallyWithin(t, 8*time.Minute, "the master to report "+what, func() error {
		var master corev1.Pod
		if err := ns.Get("standalone-master-0", &master); err != nil {
			return err
		}
		body, err := cluster.Fetch("http://" + net.JoinHostPort(master.Status.PodIP, "8080") + "/json/")
		if err != nil {
			return err
		}
		var report masterReport
		if err := json.Unmarshal([]byte(body), &report); err != nil || check(report) {
			return err
		}
		return fmt.Errorf("it reports %+v", report)
	})
}
