package inspect

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
)

func TestTheCRDsHaveNoRuleThatIsNotChecked(t *testing.T) {
	for _, kind := range registry.Kinds {
		var crd map[string]any
		require.NoError(t, yaml.Unmarshal(kind.CRD, &crd))
		versions, _, _ := unstructured.NestedSlice(crd, "spec", "versions")
		require.NotEmpty(t, versions)
		for _, version := range versions {
			spec, _, _ := unstructured.NestedMap(version.(map[string]any), "schema", "openAPIV3Schema", "properties", "spec")
			assertUnderstood(t, spec)
		}
	}
}

func assertUnderstood(t *testing.T, node map[string]any) {
	if kind, typed := node["type"]; typed || node["x-kubernetes-preserve-unknown-fields"] != true {
		assert.Contains(t, []string{"object", "array", "string", "integer", "boolean"}, kind)
	}
	for keyword, value := range node {
		switch keyword {
		case "properties":
			for _, field := range value.(map[string]any) {
				assertUnderstood(t, field.(map[string]any))
			}
		case "items", "additionalProperties":
			assertUnderstood(t, value.(map[string]any))
		case "format":
			assert.Contains(t, []string{"int32", "int64"}, value)
		case "x-kubernetes-validations":
			for _, rule := range value.([]any) {
				assert.Contains(t, rule.(map[string]any)["rule"], "oldSelf", "only a rule about edits can go unchecked")
			}
		case "type", "required", "enum", "minimum", "maximum", "x-kubernetes-preserve-unknown-fields", "description", "default":
		default:
			t.Errorf("validate ignores the schema keyword %q", keyword)
		}
	}
}
