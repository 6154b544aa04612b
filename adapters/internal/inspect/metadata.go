package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
)

func (i *Inspector) metadata(document manifest.Document, raw []byte, report *problem.Report) metav1.ObjectMeta {
	var decoding problem.Report
	meta, _ := specjson.Decode[metav1.ObjectMeta](raw, problem.At("metadata"), &decoding)
	report.Problems = append(report.Problems, decoding.Problems...)
	for _, unknown := range decoding.Warnings {
		report.Refuse(unknown.Field, "", "unknown field", unknown.Fix)
	}
	meta.Namespace = cmp.Or(meta.Namespace, i.Namespace)
	if meta.Name != "" {
		i.noteName(document, meta, report)
	} else if meta.GenerateName != "" {
		meta.Name = fmt.Sprintf("%.58sxxxxx", meta.GenerateName) // as long as the name that the server makes
	}
	checkMetadata(meta, report)
	return meta
}

func (i *Inspector) noteName(document manifest.Document, meta metav1.ObjectMeta, report *problem.Report) {
	group, _, _ := strings.Cut(document.APIVersion, "/")
	identity := group + "/" + document.Kind + "/" + meta.Namespace + "/" + meta.Name
	if first, seen := i.places[identity]; seen {
		report.Warn(problem.At("metadata", "name"), meta.Name, "also defined at "+first+", and the later one wins", "rename one of them")
		return
	}
	if i.places == nil {
		i.places = map[string]string{}
	}
	i.places[identity] = fmt.Sprintf("%s:%d", document.File, document.Line(""))
}

// checkMetadata applies the API server's own rules, one entry at a time so that each gets its line.
func checkMetadata(meta metav1.ObjectMeta, report *problem.Report) {
	check := func(at problem.Path, value, fix string, part metav1.ObjectMeta) {
		part.Name, part.Namespace = cmp.Or(part.Name, "a"), cmp.Or(part.Namespace, "a")
		if errs := apivalidation.ValidateObjectMeta(&part, true, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata")); len(errs) > 0 {
			report.Refuse(problem.At("metadata").Child(at...), value, "not valid in Kubernetes", fix)
		}
	}
	const word = `at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`
	if meta.Name == "" {
		report.Refuse(problem.At("metadata", "name"), "", "is required", "add it, or generateName")
	}
	check(problem.At("name"), meta.Name, `use at most 63 lower-case letters, digits and "-"`, metav1.ObjectMeta{Name: meta.Name})
	check(problem.At("namespace"), meta.Namespace, `use at most 63 lower-case letters, digits and "-"`, metav1.ObjectMeta{Namespace: meta.Namespace})
	for _, key := range slices.Sorted(maps.Keys(meta.Labels)) {
		check(problem.At("labels", key), meta.Labels[key], "give key and value "+word, metav1.ObjectMeta{Labels: map[string]string{key: meta.Labels[key]}})
	}
	for _, key := range slices.Sorted(maps.Keys(meta.Annotations)) {
		check(problem.At("annotations", key), "", "give the key "+word, metav1.ObjectMeta{Annotations: map[string]string{key: ""}})
	}
	if err := apivalidation.ValidateAnnotationsSize(meta.Annotations); err != nil {
		report.Refuse(problem.At("metadata", "annotations"), "", err.Error(), "shorten them")
	}
}
