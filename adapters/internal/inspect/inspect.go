// Package inspect says what the API server and the operator would make of a
// manifest, without asking either.
package inspect

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	kubejson "sigs.k8s.io/json"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/platform"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Inspector inspects the documents of one run.
type Inspector struct {
	Settings config.Settings
	// Namespace is given to resources that name none.
	Namespace string
	// Preview is [render.Options.Preview].
	Preview bool

	// places holds where each resource was first seen.
	places   map[string]string
	defaults *platform.Listed
}

// Result is the verdict on one document.
type Result struct {
	// Ours is false for a document of another kind, and for a sentinel, which runs nothing.
	Ours bool
	// Findings are in the order of their lines.
	Findings []Finding
	// Objects and Demand mean something only if it is ours and not refused.
	Objects []render.Object
	Demand  quota.Demand
}

// Finding is a problem or a warning, with its line in the file.
type Finding struct {
	problem.Problem
	Line    int
	Warning bool
}

// Refused reports whether any finding is more than a warning.
func (r Result) Refused() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return !f.Warning })
}

// Inspect checks a document against the CRD's schema, then renders it as the operator would.
func (i *Inspector) Inspect(document manifest.Document) Result {
	var result Result
	var report problem.Report
	if kind, root := recognize(document, &report); kind != nil {
		result = i.inspect(document, kind, root, &report)
	}
	for _, found := range report.Problems {
		result.Findings = append(result.Findings, Finding{found, document.Line(found.Field.String()), false})
	}
	for _, found := range report.Warnings {
		result.Findings = append(result.Findings, Finding{found, document.Line(found.Field.String()), true})
	}
	if len(result.Findings) > 0 {
		pattern := i.Settings.Logging.Redaction
		redactor := redact.New(pattern, append(i.Defaults().Secrets(), redact.Find(json.RawMessage(document.JSON), pattern))...)
		for n := range result.Findings {
			result.Findings[n].Problem = result.Findings[n].Redacted(redactor)
		}
	}
	slices.SortStableFunc(result.Findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return result
}

func (i *Inspector) inspect(document manifest.Document, kind *kinds.Kind, root *schema, report *problem.Report) Result {
	result := Result{Ours: true}
	for _, lost := range document.Overwrites() {
		repeated := problem.New(lost.Path, "", fmt.Sprintf("has no effect, because line %d sets it too", lost.WinningLine), "keep one of them")
		result.Findings = append(result.Findings, Finding{repeated, lost.Line, true})
	}
	var object map[string]any
	if err := kubejson.UnmarshalCaseSensitivePreserveInts(document.JSON, &object); err != nil {
		report.Refuse(problem.At("spec"), "", "cannot be read: "+err.Error(), "put very large numbers in quotes")
		return result
	}
	meta := i.metadata(document, specjson.Encode(object["metadata"]), report)
	status, _ := object["status"].(map[string]any)
	result.Ours = !kinds.IsSentinel(&meta, status["currentState"] != nil)
	delete(object, "metadata")
	delete(object, "status") // The API server ignores it in a manifest.
	if object["spec"] == nil {
		report.Refuse(problem.At("spec"), "", "is required", "add it")
	}
	admit(object, document, root, report)
	if object["spec"] == nil || !result.Ours {
		return result
	}

	rendering, err := i.render(kind, specjson.Encode(map[string]json.RawMessage{"metadata": specjson.Encode(meta), "spec": specjson.Encode(object["spec"])}), report)
	result.Objects, result.Demand = rendering.Objects, rendering.Demand
	// Kueue's own integration reads the label on Kubeflow's applications.
	if result.Demand.Queue != "" && !i.Settings.KueueEnabled && kind.GroupVersion() != kubeflow.Applications.GroupVersion() {
		report.Warn(problem.At("metadata", "labels", wellknown.LabelQueue), result.Demand.Queue, "has no effect, because these settings leave Kueue off",
			"set spark.kubernetes.operator.kueue.enabled to true")
	}
	report.Warnings = append(report.Warnings, rendering.Warnings...)
	addNew(report, err)
	return result
}

// addNew adds a renderer's problems, but not those of a field that is refused
// already: they would only describe the gap that it left.
func addNew(report *problem.Report, err error) {
	var problems problem.List
	if err != nil && !errors.As(err, &problems) {
		report.Refuse(problem.At("spec"), "", err.Error(), "")
	}
	refused := map[string]bool{}
	for _, earlier := range report.Problems {
		refused[earlier.Field.String()] = true
	}
	for _, next := range problems {
		known := false
		for length := 1; length <= len(next.Field); length++ {
			known = known || refused[next.Field[:length].String()]
		}
		if !known {
			report.Problems = append(report.Problems, next)
		}
	}
}
