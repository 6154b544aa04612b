package registry_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
)

func TestEachKindAgreesWithItsCRD(t *testing.T) {
	labels := map[string]bool{}
	for _, kind := range registry.Kinds {
		var crd struct {
			Metadata struct{ Name string }
			Spec     struct{ Names struct{ Kind string } }
		}
		require.NoError(t, yaml.Unmarshal(kind.CRD, &crd))
		assert.Equal(t, kind.Plural()+"."+kind.Group, crd.Metadata.Name)
		assert.Equal(t, kind.Kind, crd.Spec.Names.Kind)
		assert.Empty(t, validation.IsQualifiedName(kind.NameLabel), kind.Kind)
		assert.False(t, labels[kind.NameLabel], "%s shares its NameLabel", kind.Kind)
		labels[kind.NameLabel] = true

		_, isApplication := kind.New().(kinds.Application)
		_, isCluster := kind.New().(kinds.Cluster)
		assert.NotEqual(t, isApplication, isCluster, "%s must be a kinds.Application or a kinds.Cluster", kind.Kind)
		assert.IsType(t, kind.New(), kind.New().DeepCopyObject())
	}
}

func TestTheFinalizersAreThoseThatAreStored(t *testing.T) {
	assert.Equal(t, v1.ApplicationFinalizer, apache.Applications.Finalizer())
	assert.Equal(t, v1.ClusterFinalizer, apache.Clusters.Finalizer())
}
