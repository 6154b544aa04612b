package inspect

import (
	"cmp"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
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
	if meta.Name == "" {
		report.Refuse(problem.At("metadata", "name"), "", "is required", "add it, or generateName")
	}
	kinds.CheckMetadata(meta, problem.At("metadata"), report)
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
