//go:build cluster

package takeover_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// begin has the running operator start two jobs and a cluster whose names end in
// suffix. One job then fails, and waits for a retry.
func begin(t *testing.T, ns *cluster.Namespace, suffix string) {
	t.Helper()
	apply := func(kind cluster.Kind, name, spec string) {
		ns.Apply(t, "{apiVersion: spark.apache.org/v1, kind: "+string(kind)+", metadata: {name: "+name+"}, spec: {"+spec+"}}")
		ns.WaitForState(t, kind, name, "RunningHealthy")
	}
	apply(app, "job"+suffix, applicationSpec(""))
	apply(app, "retry"+suffix, applicationSpec("restartConfig: {restartPolicy: OnFailure, maxRestartAttempts: 1, restartBackoffMillis: 3600000}"))
	apply(cluster.SparkCluster, "cluster"+suffix, clusterSpec)
	ns.Set(t, "retry"+suffix+"-0-driver", cluster.Fail)
	ns.WaitForCurrentState(t, app, "retry"+suffix, "ScheduledToRestart")
	ns.WaitForPods(t, "spark.operator/spark-cluster-name=cluster"+suffix, 3)
}

// finish swaps operators, and has the new one see through what begin started.
func finish(t *testing.T, ns *cluster.Namespace, suffix string, swap func()) {
	t.Helper()
	job, retry, standalone := "job"+suffix, "retry"+suffix, "cluster"+suffix
	pods, templates := podsByName(t, ns, ""), revisions(t, ns, standalone)
	running, waiting := storedStatus(t, ns, app, job), storedStatus(t, ns, app, retry)
	swap()

	ns.Patch(t, app, retry, `{"spec":{"applicationTolerations":{"restartConfig":{"restartBackoffMillis":1}}}}`)
	ns.WaitForCurrentState(t, app, retry, "RunningHealthy")
	ns.Set(t, retry+"-1-driver", cluster.Fail)
	ns.WaitForCurrentState(t, app, retry, "ResourceReleased")
	retried := storedStatus(t, ns, app, retry)
	assert.Equal(t, waiting.Attempt, retried.Attempt)
	assertHistoryKept(t, waiting.History, retried.History)

	assert.Equal(t, pods, podsByName(t, ns, ""))
	assert.Equal(t, templates, revisions(t, ns, standalone))

	ns.Set(t, job+"-0-driver", cluster.Succeed)
	assert.Equal(t, then(healthy, "Succeeded", "ResourceReleased"), ns.WaitForCurrentState(t, app, job, "ResourceReleased").States())
	assertHistoryKept(t, running.History, storedStatus(t, ns, app, job).History)
	ns.Delete(t, cluster.SparkCluster, standalone)
	ns.WaitUntilGone(t, standalone, ns.Object(cluster.SparkCluster, standalone))
	ns.WaitForPods(t, "", 0)
}

func TestWorkPassesFromTheJavaOperatorAndBack(t *testing.T) {
	javaCommand(t)
	javaCRDs := cluster.JavaOperatorFiles(t, "crds")
	shared := cluster.Start(t, cluster.Options{Controllers: true, WithoutSparkCRDs: true, CRDs: []string{javaCRDs}})
	ns := shared.Namespace(t)
	ns.SetPolicy(cluster.Always(cluster.Ready))

	java := startJava(t, shared, ns)
	begin(t, ns, "-a")
	var firesteel *cluster.Operator
	finish(t, ns, "-a", func() {
		java.Stop(t)
		shared.Kubectl(t, "apply", "-f", cluster.Path(ourCRDs))
		firesteel = startFiresteel(t, shared, ns)
		ns.WaitForCondition(t, cluster.SparkCluster, "cluster-a", "Ready", "True")
	})

	begin(t, ns, "-b")
	finish(t, ns, "-b", func() {
		firesteel.Stop(t)
		shared.Kubectl(t, "replace", "-f", javaCRDs)
		java.Start(t)
	})
}
