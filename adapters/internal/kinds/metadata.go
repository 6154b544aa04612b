package kinds

import (
	"cmp"
	"maps"
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
)

// CheckMetadata applies the API server's own rules, one entry at a time so that each gets its line.
func CheckMetadata(meta metav1.ObjectMeta, root problem.Path, report *problem.Report) {
	check := func(at problem.Path, value, fix string, part metav1.ObjectMeta) {
		part.Name, part.Namespace = cmp.Or(part.Name, "a"), cmp.Or(part.Namespace, "a")
		if errs := apivalidation.ValidateObjectMeta(&part, true, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata")); len(errs) > 0 {
			report.Refuse(root.Child(at...), value, "not valid in Kubernetes", fix)
		}
	}
	const word = `at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`
	check(problem.At("name"), meta.Name, `use at most 63 lower-case letters, digits and "-"`, metav1.ObjectMeta{Name: meta.Name})
	check(problem.At("namespace"), meta.Namespace, `use at most 63 lower-case letters, digits and "-"`, metav1.ObjectMeta{Namespace: meta.Namespace})
	for _, key := range slices.Sorted(maps.Keys(meta.Labels)) {
		check(problem.At("labels", key), meta.Labels[key], "give key and value "+word, metav1.ObjectMeta{Labels: map[string]string{key: meta.Labels[key]}})
	}
	for _, key := range slices.Sorted(maps.Keys(meta.Annotations)) {
		check(problem.At("annotations", key), "", "give the key "+word, metav1.ObjectMeta{Annotations: map[string]string{key: ""}})
	}
	if err := apivalidation.ValidateAnnotationsSize(meta.Annotations); err != nil {
		report.Refuse(root.Child("annotations"), "", err.Error(), "shorten them")
	}
}
