package stores

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/ports"
)

const endedApplication = `{"type": "ADDED", "object": {
	"metadata": {"namespace": "jobs", "name": "job%d", "uid": "1", "generation": 1, "resourceVersion": "10", "annotations": {%q: "Succeeded"}},
	"spec": {"mainClass": "Main", "jars": "local:///a.jar", "driverArgs": [%q], "runtimeVersions": {"sparkVersion": "4.1.2"},
		"sparkConf": {"spark.kubernetes.container.image": "spark", "spark.executor.instances": "2", "spark.kubernetes.authenticate.driver.serviceAccountName": "spark"}},
	"status": {"observedGeneration": 1, "outcome": "Succeeded", "currentState": {"currentStateSummary": "ResourceReleased"}}}}`

// BenchmarkEndedApplications reports the memory that each ended application takes at a start:
// to list it, to read it in its first reconcile, and for good.
func BenchmarkEndedApplications(b *testing.B) {
	const count = 10_000
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for i := 0; i < count && strings.HasSuffix(r.URL.Path, "/sparkapplications"); i++ {
			fmt.Fprintf(w, endedApplication, i, application.EndAnnotation, strings.Repeat("a", 200))
		}
		fmt.Fprint(w, `{"type": "BOOKMARK", "object": {"metadata": {"resourceVersion": "10", "annotations": {"k8s.io/initial-events-end": "true"}}}}`)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	memory := func() (stats runtime.MemStats) {
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats
	}
	for b.Loop() {
		store, informers := storeOn(b, apache.Applications, server.URL)
		start := memory()
		informers.SetNamespaces([]string{"jobs"})
		require.NoError(b, informers.AwaitWatches(b.Context()))
		listed := memory()
		for i := range count {
			key := ports.Key{Namespace: "jobs", Name: fmt.Sprint("job", i)}
			_, end := store.Begin(b.Context(), key)
			_, dormant := Applications{Store: store}.Dormant(key)
			end(nil)
			require.True(b, dormant)
		}
		passed := memory()
		informers.SetNamespaces(nil)
		b.ReportMetric(float64(listed.TotalAlloc-start.TotalAlloc)/count, "list-B")
		b.ReportMetric(float64(passed.TotalAlloc-listed.TotalAlloc)/count, "pass-B")
		b.ReportMetric((float64(passed.HeapAlloc)-float64(start.HeapAlloc))/count, "kept-B")
		b.ReportMetric(0, "ns/op")
	}
}
