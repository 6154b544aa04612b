package inspect

import (
	"cmp"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
)

// recognize returns the kind and the schema of a resource of ours. For anything else
// it returns nil, and reports what was probably meant to be ours.
func recognize(document manifest.Document, report *problem.Report) (*kinds.Kind, *schema) {
	group, version, _ := strings.Cut(document.APIVersion, "/")
	var namesake *kinds.Kind
	var inGroup []string
	for _, kind := range known {
		if kind.Group == group {
			inGroup = append(inGroup, kind.Kind)
		}
		if kind.Kind == document.Kind && (namesake == nil || problem.Closest(group, []string{kind.Group}) != "" || kind.Group == group) {
			namesake = kind
		}
	}
	apiVersion, ours := problem.At("apiVersion"), cmp.Or(namesake, registry.Kinds[0]).GroupVersion().String()
	switch {
	case document.Kind == "":
		report.Refuse(problem.At("kind"), "", "is required", "add it, or leave out this file if it is no Kubernetes manifest")
	case namesake == nil && inGroup != nil:
		report.Refuse(problem.At("kind"), document.Kind, "not a kind of this API", problem.DidYouMean(document.Kind, inGroup, "use "+problem.OneOf(inGroup)))
	case namesake == nil:
	case group == namesake.Group && schemas()[namesake][version] != nil:
		if version != namesake.Version {
			report.Warn(apiVersion, document.APIVersion, "deprecated", "write "+ours)
		}
		return namesake, schemas()[namesake][version]
	case !strings.Contains(group, ".") || problem.Closest(group, []string{namesake.Group}) != "":
		report.Refuse(apiVersion, document.APIVersion, "not an API version of "+document.Kind, "write "+ours)
	default:
		report.Warn(apiVersion, document.APIVersion, "belongs to another operator, so it is passed over", "for Firesteel, write "+ours)
	}
	return nil, nil
}
