//go:build cluster

package hardening_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func TestTheCleanUpRoleTakesFinalizersOffAndChangesNoSpec(t *testing.T) {
	t.Parallel()
	home, other := plane.Namespace(t), site{Namespace: plane.Namespace(t)}
	other.enforce(t, "baseline")
	plane.Apply(t, plane.Helm(t, "operatorRbac: {serviceAccount: {name: default}}",
		"template", cluster.Chart(), "--namespace", home.Name, "--show-only", "templates/cleanup-rbac.yaml"))
	other.Apply(t, "{apiVersion: v1, kind: Pod, metadata: {name: web, finalizers: [example.com/held]}, spec: {containers: [{name: web, image: web}]}}")
	other.submit(t, "")

	operator, err := client.New(plane.ServiceAccount(t, home.Name, "default").Config, client.Options{})
	require.NoError(t, err)
	patch := func(object client.Object, change string) error {
		return operator.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(change)), client.DryRunAll)
	}
	const refusal = "may change no spec and no label"
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: other.Name, Name: "web"}}
	cluster.Eventually(t, "the policy to be in force", func() error {
		if err := patch(pod, `{"spec":{"activeDeadlineSeconds":1}}`); err == nil || !strings.Contains(err.Error(), refusal) {
			return errors.Join(errors.New("it did not refuse"), err)
		}
		return nil
	})
	assert.ErrorContains(t, patch(pod, `{"metadata":{"labels":{"a":"b"}}}`), refusal)
	assert.ErrorContains(t, patch(other.Object(kind, "etl"), `{"spec":{"suspend":true}}`), refusal)
	assert.NoError(t, patch(pod, `{"metadata":{"finalizers":null}}`))
	assert.NoError(t, patch(other.Object(kind, "etl"), `{"metadata":{"finalizers":null}}`))
}
