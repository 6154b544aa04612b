package v1_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
)

type schema = apiextensions.JSONSchemaProps

var plurals = []string{"sparkapplications", "sparkclusters"}

func readCRD(t *testing.T, path string) (crd apiextensions.CustomResourceDefinition) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &crd))
	return crd
}

func ourCRD(t *testing.T, plural string) apiextensions.CustomResourceDefinition {
	t.Helper()
	return readCRD(t, "../../../../deploy/helm/firesteel/crds/spark.apache.org_"+plural+".yaml")
}

func TestAllVersionsShareOneDescribedSchema(t *testing.T) {
	for _, plural := range plurals {
		versions := ourCRD(t, plural).Spec.Versions
		require.Len(t, versions, 3)
		assert.Equal(t, versions[0].Schema, versions[1].Schema)
		assert.Equal(t, versions[0].Schema, versions[2].Schema)
		assert.Empty(t, undescribed(plural, versions[0].Schema.OpenAPIV3Schema))
	}
}

func undescribed(path string, s *schema) (paths []string) {
	for name, field := range s.Properties {
		if field.Description == "" && name != "metadata" {
			paths = append(paths, path+"."+name)
		}
		paths = append(paths, undescribed(path+"."+name, &field)...)
	}
	if element := elementOf(s); element != nil {
		paths = append(paths, undescribed(path+"[*]", element)...)
	}
	return paths
}

func elementOf(s *schema) *schema {
	switch {
	case s.Items != nil:
		return s.Items.Schema
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.Schema
	}
	return nil
}

func TestTheCRDsFitTheAnnotationOfAClientSideApply(t *testing.T) {
	for _, plural := range plurals {
		annotation, err := json.Marshal(ourCRD(t, plural))
		require.NoError(t, err)
		assert.Less(t, len(annotation), validation.TotalAnnotationSizeLimitB)
	}
}

func TestTheCRDsAcceptAllThatTheJavaCRDsAccept(t *testing.T) {
	folder := os.Getenv("JAVA_OPERATOR_FILES")
	if folder == "" {
		t.Skip("set JAVA_OPERATOR_FILES to a folder with the Java operator's crds/ to compare against them")
	}
	for _, plural := range plurals {
		ours, theirs := ourCRD(t, plural), readCRD(t, filepath.Join(folder, "crds", plural+".spark.apache.org-v1.yaml"))
		assert.Equal(t, theirs.Name, ours.Name)
		assert.Equal(t, theirs.Spec.Scope, ours.Spec.Scope)
		theirs.Spec.Names.ListKind = ours.Spec.Names.ListKind
		assert.Equal(t, theirs.Spec.Names, ours.Spec.Names)

		versions := map[string]apiextensions.CustomResourceDefinitionVersion{}
		for _, version := range ours.Spec.Versions {
			versions[version.Name] = version
		}
		for _, java := range theirs.Spec.Versions {
			version := versions[java.Name]
			require.True(t, version.Served, java.Name)
			assert.Equal(t, java.Storage, version.Storage)
			assert.Equal(t, java.Subresources, version.Subresources)
			assert.Equal(t, java.AdditionalPrinterColumns, version.AdditionalPrinterColumns[:len(java.AdditionalPrinterColumns)])
			assertNoStricter(t, plural+"/"+java.Name, version.Schema.OpenAPIV3Schema, java.Schema.OpenAPIV3Schema)
		}
	}
}

func assertNoStricter(t *testing.T, path string, ours, theirs *schema) {
	t.Helper()
	assert.Equal(t, theirs.Type, ours.Type, path)
	assert.Equal(t, theirs.Default, ours.Default, path)
	assert.Equal(t, theirs.Nullable, ours.Nullable, path)
	assert.Subset(t, theirs.Required, ours.Required, path)
	assert.Contains(t, []string{"", "int64"}, ours.Format, path)
	if ours.Enum != nil {
		assert.NotEmpty(t, theirs.Enum, path)
		assert.Subset(t, ours.Enum, theirs.Enum, path)
	}
	rest := *ours
	rest.Type, rest.Default, rest.Required, rest.Format, rest.Enum, rest.Description = "", nil, nil, "", nil, ""
	rest.Properties, rest.Items, rest.AdditionalProperties, rest.XPreserveUnknownFields = nil, nil, nil, nil
	if strings.HasSuffix(path, ".status") {
		rest.XMapType = nil // it changes who owns a field, not what is accepted
	}
	// This rule holds for every resource without managedBy, a field that their schema prunes.
	const managedByStays = "(has(self.spec) && has(self.spec.managedBy)) == (has(oldSelf.spec) && has(oldSelf.spec.managedBy))"
	if len(rest.XValidations) == 1 && rest.XValidations[0].Rule == managedByStays {
		rest.XValidations = nil
	}
	assert.Zero(t, rest, "%s has a constraint of its own", path)

	if ptr.Deref(ours.XPreserveUnknownFields, false) && ours.Properties == nil {
		return
	}
	for name, field := range theirs.Properties {
		if kept, found := ours.Properties[name]; assert.True(t, found, "%s.%s would be pruned", path, name) {
			assertNoStricter(t, path+"."+name, &kept, &field)
		}
	}
	if element := elementOf(theirs); element != nil {
		require.NotNil(t, elementOf(ours), path)
		assertNoStricter(t, path+"[*]", elementOf(ours), element)
	}
}

func TestNoAdmittedValueFailsTheDecodingOfAList(t *testing.T) {
	var applications v1.SparkApplicationList
	require.NoError(t, json.Unmarshal([]byte(`{"items": [
		{"metadata": {"name": "no-spec"}},
		{"spec": {
			"applicationTolerations": {"instanceConfig": {"maxExecutors": 9223372036854775807}},
			"driverSpec": {"podTemplateSpec": {
				"metadata": {"creationTimestamp": "soon"},
				"spec": {"priority": 99999999999, "containers": [{"resources": {"limits": {"memory": "2g"}}}]}}}}},
		{"status": {
			"currentState": {"lastTransitionTime": "noon", "lastObservedDriverStatus": {"startTime": "dawn"}},
			"stateTransitionHistory": {"first": {}},
			"conditions": [{"type": "Ready", "lastTransitionTime": "dusk"}]}}
	]}`), &applications))
	assert.Len(t, applications.Items, 3)

	var clusters v1.SparkClusterList
	require.NoError(t, json.Unmarshal([]byte(`{"items": [{}, {"spec": {
		"clusterTolerations": {"instanceConfig": {"initWorkers": -9223372036854775808}},
		"workerSpec": {"statefulSetSpec": {"replicas": 99999999999}}}}]}`), &clusters))
	assert.Len(t, clusters.Items, 2)
}
