//go:build cluster

package upgrade_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// recordedKinds lists owners before what they own. Among pods, a driver sorts before its executors.
var recordedKinds = []metav1.TypeMeta{
	{APIVersion: "spark.apache.org/v1", Kind: string(app)},
	{APIVersion: "spark.apache.org/v1", Kind: string(sparkCluster)},
	{APIVersion: "kueue.x-k8s.io/v1beta2", Kind: "Workload"},
	{APIVersion: "v1", Kind: "Pod"},
	{APIVersion: "v1", Kind: "ConfigMap"},
	{APIVersion: "v1", Kind: "Service"},
	{APIVersion: "v1", Kind: "PersistentVolumeClaim"},
	{APIVersion: "apps/v1", Kind: "StatefulSet"},
	{APIVersion: "networking.k8s.io/v1", Kind: "Ingress"},
	{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"},
	{APIVersion: "autoscaling/v2", Kind: "HorizontalPodAutoscaler"},
	{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
}

// header is the first line of a recording. Each other line is an object.
type header struct {
	RecordedAt time.Time `json:"recordedAt"`
}

// record writes the namespace's objects to a file.
func (q tenant) record(path string) {
	t := q.t
	t.Helper()
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	require.NoError(t, encoder.Encode(header{RecordedAt: time.Now().UTC().Truncate(time.Second)}))
	for _, kind := range recordedKinds {
		list := &unstructured.UnstructuredList{}
		list.SetAPIVersion(kind.APIVersion)
		list.SetKind(kind.Kind + "List")
		require.NoError(t, plane.Client.List(t.Context(), list, client.InNamespace(q.Name)))
		for _, object := range list.Items {
			if madeByKubernetes(&object) {
				continue
			}
			require.Nil(t, object.GetDeletionTimestamp(), "%s %s is being deleted, which cannot be loaded", kind.Kind, object.GetName())
			for _, field := range []string{"creationTimestamp", "generation", "managedFields", "resourceVersion"} {
				unstructured.RemoveNestedField(object.Object, "metadata", field)
			}
			if kind.Kind == "StatefulSet" {
				delete(object.Object, "status") // It tells of pods that are not recorded.
			}
			require.NoError(t, encoder.Encode(object.Object))
		}
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(t, os.WriteFile(path, lines.Bytes(), 0o600))
}

// madeByKubernetes reports whether a controller makes the object again by itself.
func madeByKubernetes(object *unstructured.Unstructured) bool {
	owner := metav1.GetControllerOf(object)
	return object.GetName() == "kube-root-ca.crt" || owner != nil && owner.Kind == "StatefulSet"
}
