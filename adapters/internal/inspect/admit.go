package inspect

import (
	"maps"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
)

// admit does to an object what the API server does with its CRD's schema, and leaves in it what fits.
func admit(object map[string]any, document manifest.Document, root *schema, report *problem.Report) {
	sieve := specjson.Sieve{Report: report, Manifest: source{document, root}}
	sieve.Keep(object, root, nil)
}

// source implements specjson.Manifest.
type source struct {
	document manifest.Document
	root     *schema
}

func (s source) Written(at problem.Path) string { return s.document.Written(at.String()) }

func (s source) AdviceOnUnknown(name string, parent *schema) string {
	if strings.HasPrefix(name, "spark.") {
		return "move it under spec.sparkConf"
	}
	if home := homeOf(name, s.root.Properties["spec"], problem.At("spec")); home != nil {
		return "move it under " + home.String()
	}
	fields := slices.Sorted(maps.Keys(parent.Properties))
	return problem.DidYouMean(name, fields, "the fields here are "+strings.Join(fields, ", "))
}

// AdviceOnList follows how Spark splits each field. It never splits the name of the main file.
func (s source) AdviceOnList(at problem.Path) string {
	const commas = "write one value, or join several with commas"
	switch field := at.String(); {
	case field == "spec.jars":
		return "write the main jar here, and join the others with commas in sparkConf's spark.jars"
	case field == "spec.pyFiles":
		return "write the main file here, and join the others with commas in sparkConf's spark.submit.pyFiles"
	case field == "spec.sparkRFiles":
		return "write the main file here, and join the others with commas in spec.files"
	case field == "spec.files":
		return commas
	case field == "spec.mainApplicationFile":
		return "write the main file here, and list the others in spec.deps"
	case strings.HasSuffix(field, ".javaOptions"):
		return "join the options with spaces"
	case !strings.HasPrefix(field, "spec.sparkConf"):
		return ""
	case strings.HasSuffix(field, "JavaOptions]"):
		return "join the options with spaces"
	case strings.HasSuffix(field, "ClassPath]") || strings.HasSuffix(field, "LibraryPath]") || strings.HasSuffix(field, "PATH]"):
		return "join the paths with colons"
	}
	return commas
}

// homeOf finds the shallowest place below s where a field of this name belongs.
func homeOf(name string, s *schema, at problem.Path) problem.Path {
	if s.Properties[name] != nil {
		return at
	}
	var home problem.Path
	for _, field := range slices.Sorted(maps.Keys(s.Properties)) {
		if found := homeOf(name, s.Properties[field], at.Child(field)); found != nil && (home == nil || len(found) < len(home)) {
			home = found
		}
	}
	return home
}
