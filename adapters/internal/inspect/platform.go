package inspect

import (
	"cmp"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "sigs.k8s.io/json"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/platform"
	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
	"github.com/firesteel-operator/firesteel/adapters/internal/scheduled"
	api "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/platform"
)

// IsDefaults reports whether a document is a SparkDefaults.
func IsDefaults(document manifest.Document) bool {
	return document.Kind == api.DefaultsKind && document.APIVersion == api.GroupVersion.String()
}

// Learn makes a SparkDefaults apply to all that is inspected afterwards. It passes over any other document.
func (i *Inspector) Learn(document manifest.Document) {
	if IsDefaults(document) {
		i.LearnDefaults(document.JSON)
	}
}

// LearnDefaults is Learn for what is known to be one.
func (i *Inspector) LearnDefaults(object json.RawMessage) {
	defaults := &platform.Defaults{}
	defaults.SparkDefaults, _ = specjson.Decode[api.SparkDefaults](object, nil, &problem.Report{}) // Inspect reports its problems.
	defaults.Namespace = cmp.Or(defaults.Namespace, i.Namespace)
	_ = defaults.Prepare(i.Settings.Logging.Redaction)
	i.Defaults().Add(defaults)
}

// Defaults returns those of the settings, and those that were learnt.
func (i *Inspector) Defaults() *platform.Listed {
	if i.defaults == nil {
		i.defaults = &platform.Listed{OfOperator: platform.OperatorDefaults(i.Settings)}
	}
	return i.defaults
}

// render checks what the schema has let through.
func (i *Inspector) render(kind *kinds.Kind, object json.RawMessage, report *problem.Report) (kinds.Rendering, error) {
	options := kinds.OptionsFor(i.Settings)
	options.Preview, options.Defaults = i.Preview, i.Defaults()
	var own problem.Report
	var rendering kinds.Rendering
	switch at := slices.IndexFunc(registry.Schedules, func(s *scheduled.Kind) bool { return s.Kind == kind }); {
	case kind == platform.DefaultsKind:
		defaults := &platform.Defaults{}
		defaults.SparkDefaults, _ = specjson.Decode[api.SparkDefaults](object, nil, &own)
		if own.Problems = append(own.Problems, defaults.Prepare(i.Settings.Logging.Redaction)...); len(own.Problems) == 0 {
			defaults.Probe(i.Defaults(), options, &own)
		}
	case at >= 0:
		schedule := registry.Schedules[at].New()
		if decode(object, schedule, report) {
			_, rendering = registry.Schedules[at].Inspect(schedule, labels.Everything(), options, &own)
		}
	default:
		resource := kind.New()
		if !decode(object, resource, report) {
			return rendering, nil
		}
		return kinds.Render(resource, options)
	}
	rendering.Warnings = own.Warnings
	return rendering, own.Err()
}

func decode(object json.RawMessage, into runtime.Object, report *problem.Report) bool {
	err := kubejson.UnmarshalCaseSensitivePreserveInts(object, into)
	if err != nil {
		report.Refuse(problem.At("spec"), "", "cannot be read: "+err.Error(), "")
	}
	return err == nil
}
