package kube

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
)

func queuedIn(queue, version string) *v1.SparkApplication {
	app := &v1.SparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: "jobs", Name: "pi", ResourceVersion: version, Generation: 1}}
	app.Spec.MainClass, app.Status.Queue = "Pi", queue
	return app
}

// patched moves an application from the queue "old" to "new", on a server that answers with
// version 11 and the given generation. It returns the application's store.
func patched(t *testing.T, generation int) *store[*v1.SparkApplication] {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata",
			"metadata": {"namespace": "jobs", "name": "pi", "resourceVersion": "11", "generation": %d}}`, generation)
	}))
	defer server.Close()
	hub := hubHolding(t, &rest.Config{Host: server.URL}, "10", queuedIn("old", "10"))
	version, err := hub.Applications.Patch(t.Context(), queuedIn("new", "10"), types.MergePatchType, []byte(`{}`))
	require.NoError(t, err)
	require.Equal(t, "11", version)
	return hub.Applications.stores["jobs"]
}

func TestAPatchIsCachedAsExpectedUntilTheWatchKnowsBetter(t *testing.T) {
	cache := patched(t, 1)
	assert.Equal(t, []*v1.SparkApplication{queuedIn("new", "11")}, cache.appendAll(nil))

	require.NoError(t, cache.Update(queuedIn("changed by a webhook", "11")))
	assert.Equal(t, []*v1.SparkApplication{queuedIn("changed by a webhook", "11")}, cache.appendAll(nil))
}

func TestAPatchThatChangedTheSpecIsLeftToTheWatch(t *testing.T) {
	assert.Equal(t, []*v1.SparkApplication{queuedIn("old", "10")}, patched(t, 2).appendAll(nil), "an old spec must not pass for the new generation")
}
