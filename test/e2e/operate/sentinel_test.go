//go:build cluster

package operate_test

import (
	"net/http"
	"strconv"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

var quickSentinels = map[string]string{"health.sentinelResourceReconciliationDelaySeconds": "1"}

func waitForRounds(t *testing.T, ns *cluster.Namespace, kind cluster.Kind, name string, rounds int) {
	t.Helper()
	object := ns.Object(kind, name)
	ns.WaitFor(t, name, object, func() bool {
		text, _, _ := unstructured.NestedString(object.Object, "spec", "sparkConf", "sentinel.dummy.number")
		number, err := strconv.Atoi(text)
		return err == nil && number >= rounds
	})
}

func waitUntilHealthy(t *testing.T, operator *cluster.Operator) {
	t.Helper()
	cluster.Eventually(t, "liveness to pass", func() error {
		_, err := cluster.Fetch(operator.HealthURL + "/healthz")
		return err
	})
}

func TestTheChartsSentinelsAreEditedAndNeverRun(t *testing.T) {
	t.Parallel()
	namespaces := []*cluster.Namespace{plane.Namespace(t), plane.Namespace(t)}
	r := install(t, `workloadResources: {sparkApplicationSentinel: {create: true}, sparkClusterSentinel: {create: true}}`, namespaces...)
	operator := r.start(t, quickSentinels)
	for _, ns := range namespaces {
		for kind, name := range map[cluster.Kind]string{cluster.Application: "spark-app-sentinel", cluster.SparkCluster: "spark-cluster-sentinel"} {
			waitForRounds(t, ns, kind, name, 3)
			requireUntouched(t, ns, kind, name)
		}
	}
	waitUntilHealthy(t, operator)
}

// stalledStream passes nothing on while stall is locked, and stays open.
type stalledStream struct {
	http.ResponseWriter
	stall *sync.RWMutex
}

func (s stalledStream) Write(p []byte) (int, error) {
	s.stall.RLock()
	defer s.stall.RUnlock()
	return s.ResponseWriter.Write(p)
}

// Unwrap lets the proxy flush each event.
func (s stalledStream) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func TestAStalledWatchFailsLivenessAndAGoneSentinelDoesNot(t *testing.T) {
	t.Parallel()
	ns, stall := plane.Namespace(t), new(sync.RWMutex)
	ns.Apply(t, application("canary", `spark.operator/sentinel: "true"`))
	stalling := plane.Admin.Through(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Query().Has("watch") {
			w = stalledStream{w, stall}
		}
		server.ServeHTTP(w, r)
	})
	operator := plane.StartOperator(t, cluster.OperatorOptions{Identity: stalling, Namespaces: []string{ns.Name}, Settings: quickSentinels})
	waitForRounds(t, ns, cluster.Application, "canary", 1)

	stall.Lock()
	resume := sync.OnceFunc(stall.Unlock)
	defer resume()
	cluster.Eventually(t, "liveness to fail", func() error {
		body, _ := cluster.Fetch(operator.HealthURL + "/healthz")
		return holds(body, ns.Name+"/canary did not reach a worker")
	})
	ns.Delete(t, cluster.Application, "canary")
	resume()
	runs(t, ns, "after")
	requireHealthy(t, operator)
}
