package v1beta2_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"
)

type (
	definition = apiextensions.CustomResourceDefinition
	schema     = apiextensions.JSONSchemaProps
)

// definitionsIn returns a folder's CRDs by name.
func definitionsIn(t *testing.T, folder string) map[string]definition {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "sparkoperator.k8s.io_*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	all := map[string]definition{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		var crd definition
		require.NoError(t, yaml.Unmarshal(text, &crd))
		all[crd.Name] = crd
	}
	return all
}

const ourFolder = "../../../../../deploy/kubeflow/crds"

func TestTheCRDsCanBeAppliedPlainly(t *testing.T) {
	for name, crd := range definitionsIn(t, ourFolder) {
		annotation, err := json.Marshal(crd)
		require.NoError(t, err)
		assert.Less(t, len(annotation), validation.TotalAnnotationSizeLimitB, name)
		assert.NotEmpty(t, crd.Annotations[apiextensions.KubeAPIApprovedAnnotation], name)
	}
}

func TestTheCRDHasWhatClientsLookFor(t *testing.T) {
	spec := definitionsIn(t, ourFolder)["sparkapplications.sparkoperator.k8s.io"].Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
	assert.JSONEq(t, `"cluster"`, string(spec.Properties["mode"].Default.Raw), "for Kueue")
	assert.Contains(t, spec.Properties["driver"].Properties, "template", "for Flyte")
}

func TestTheCRDsAcceptAndKeepAllThatKubeflowsDo(t *testing.T) {
	folder := os.Getenv("JAVA_OPERATOR_FILES")
	if folder == "" {
		t.Skip("set JAVA_OPERATOR_FILES to a folder with Kubeflow's CRDs in kubeflow/crds to compare against them")
	}
	upstream := definitionsIn(t, filepath.Join(folder, "kubeflow", "crds"))
	for name, ours := range definitionsIn(t, ourFolder) {
		theirs := upstream[name]
		assert.Equal(t, theirs.Spec.Scope, ours.Spec.Scope, name)
		assert.Equal(t, theirs.Spec.Names, ours.Spec.Names)
		require.Len(t, ours.Spec.Versions, len(theirs.Spec.Versions), name)
		for i, expected := range theirs.Spec.Versions {
			version := ours.Spec.Versions[i]
			assertNoStricter(t, ours.Spec.Names.Kind, version.Schema.OpenAPIV3Schema, expected.Schema.OpenAPIV3Schema)
			version.Schema, expected.Schema = nil, nil
			columns := version.AdditionalPrinterColumns // Further ones come last, where they move none.
			version.AdditionalPrinterColumns = columns[:min(len(columns), len(expected.AdditionalPrinterColumns))]
			for _, field := range expected.SelectableFields {
				assert.Contains(t, version.SelectableFields, field, name)
			}
			version.SelectableFields, expected.SelectableFields = nil, nil
			assert.Equal(t, expected, version, name)
		}
	}
}

func assertNoStricter(t *testing.T, path string, ours, theirs *schema) {
	t.Helper()
	assert.Equal(t, theirs.Type, ours.Type, path)
	assert.True(t, ours.Nullable || !theirs.Nullable, "%s would lose a null", path)
	assert.Subset(t, theirs.Required, ours.Required, path)
	assert.Contains(t, []string{"", "int64", theirs.Format}, ours.Format, path)
	assert.Contains(t, []*float64{nil, theirs.Minimum}, ours.Minimum, path)
	assert.Contains(t, []*float64{nil, theirs.Maximum}, ours.Maximum, path)
	if filepath.Ext(path) != ".mode" {
		assert.Equal(t, theirs.Default, ours.Default, path)
	}
	if ours.Enum != nil {
		assert.True(t, theirs.Enum != nil || theirs.XValidations != nil, "%s is free text there", path)
		assert.Subset(t, ours.Enum, theirs.Enum, path)
	}
	var rules []string
	for _, rule := range theirs.XValidations {
		rules = append(rules, rule.Rule)
	}
	for _, rule := range ours.XValidations {
		assert.Contains(t, rules, rule.Rule, path)
	}
	rest := *ours
	rest.Type, rest.Nullable, rest.Required, rest.Format, rest.Minimum, rest.Maximum, rest.Default, rest.Enum = "", false, nil, "", nil, nil, nil, nil
	rest.Description, rest.XValidations, rest.XMapType = "", nil, nil
	rest.Properties, rest.Items, rest.AdditionalProperties, rest.XPreserveUnknownFields = nil, nil, nil, nil
	assert.Zero(t, rest, "%s has a constraint of its own", path)

	if ptr.Deref(ours.XPreserveUnknownFields, false) && ours.Properties == nil {
		return
	}
	assert.False(t, ptr.Deref(theirs.XPreserveUnknownFields, false), "%s would lose unknown fields", path)
	for name, field := range theirs.Properties {
		if kept, found := ours.Properties[name]; assert.True(t, found, "%s.%s would be pruned", path, name) {
			assertNoStricter(t, path+"."+name, &kept, &field)
		}
	}
	switch {
	case theirs.Items != nil && assert.NotNil(t, ours.Items, path):
		assertNoStricter(t, path+"[*]", ours.Items.Schema, theirs.Items.Schema)
	case theirs.AdditionalProperties != nil && assert.NotNil(t, ours.AdditionalProperties, path):
		assertNoStricter(t, path+"[*]", ours.AdditionalProperties.Schema, theirs.AdditionalProperties.Schema)
	}
}
