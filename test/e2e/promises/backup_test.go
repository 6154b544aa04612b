//go:build cluster

package promises_test

import (
	"encoding/json"
	"slices"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// backup holds objects in the order in which Velero restores them, with the resource last.
type backup []unstructured.Unstructured

// backUpAndLose copies a resource and the objects of some kinds that carry the operator's label,
// and then deletes them all.
func (q tenant) backUpAndLose(kind cluster.Kind, with ...string) backup {
	t := q.t
	t.Helper()
	var saved backup
	for _, dependent := range with {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(dependent + "List"))
		require.NoError(t, plane.Client.List(t.Context(), list, client.InNamespace(q.Name), client.HasLabels{"spark.operator/name"}))
		require.NotEmpty(t, list.Items, dependent)
		saved = append(saved, list.Items...)
	}
	resource := q.Object(kind, name)
	require.NoError(t, q.Get(name, resource))
	saved = append(saved, *resource)

	q.Delete(t, kind, name)
	for _, object := range saved {
		q.WaitUntilGone(t, object.GetName(), object.DeepCopy())
	}
	q.WaitForPods(t, "", 0)
	return saved
}

// split parts the resource from the other objects.
func (b backup) split() (dependents backup, resource unstructured.Unstructured) {
	return b[:len(b)-1], b[len(b)-1]
}

// restore creates objects as Velero does: with their labels, annotations and finalizers, and
// without UID, owners and status.
func (q tenant) restore(objects ...unstructured.Unstructured) (created backup) {
	q.t.Helper()
	for _, saved := range objects {
		object := saved.DeepCopy()
		delete(object.Object, "status")
		delete(object.Object, "metadata")
		unstructured.RemoveNestedField(object.Object, "spec", "nodeName")
		object.SetNamespace(saved.GetNamespace())
		object.SetName(saved.GetName())
		object.SetLabels(saved.GetLabels())
		object.SetAnnotations(saved.GetAnnotations())
		object.SetFinalizers(saved.GetFinalizers())
		require.NoError(q.t, plane.Client.Create(q.t.Context(), object))
		created = append(created, *object)
	}
	return created
}

// restoreStatus replaces whatever status the resource has got since it was restored.
func (q tenant) restoreStatus(saved unstructured.Unstructured) {
	q.t.Helper()
	status, err := json.Marshal(saved.Object["status"])
	require.NoError(q.t, err)
	patch := slices.Concat([]byte(`[{"op":"add","path":"/status","value":`), status, []byte(`}]`))
	require.NoError(q.t, plane.Client.Status().Patch(q.t.Context(), saved.DeepCopy(), client.RawPatch(types.JSONPatchType, patch)))
}

// adopted waits until a restored object has an owner of that kind, and is still the same object.
func (q tenant) adopted(restored unstructured.Unstructured, ownerKind string) {
	q.t.Helper()
	object := restored.DeepCopy()
	q.WaitFor(q.t, object.GetName(), object, func() bool {
		owner := metav1.GetControllerOf(object)
		return owner != nil && owner.Kind == ownerKind
	})
	require.Equal(q.t, restored.GetUID(), object.GetUID(), "%s %s was replaced", object.GetKind(), object.GetName())
}
