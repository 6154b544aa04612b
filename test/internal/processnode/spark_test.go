//go:build cluster

package processnode_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

// Clusters that the Java operator made start their daemons this way.
func TestStartScriptsRunAMasterAndAWorkerInTheBackground(t *testing.T) {
	ns := start(t, `
  restartPolicy: Never
  containers:
  - name: main
    image: apache/spark:4.1.2
    command:
    - bash
    - -ec
    - |
      /opt/spark/sbin/start-master.sh
      until grep -qs 'elected leader' /opt/spark/logs/*; do sleep 0.5; done
      /opt/spark/sbin/start-worker.sh spark://$HOSTNAME:7077
      until grep -qs 'Successfully registered' /opt/spark/logs/*; do sleep 0.5; done
      /opt/spark/sbin/spark-daemon.sh status org.apache.spark.deploy.worker.Worker 1`)
	require.Contains(t, ns.WaitForLog(t, "one", "", "Worker is running"), "starting org.apache.spark.deploy.master.Master")
	await(t, ns, inPhase(corev1.PodSucceeded))
}
