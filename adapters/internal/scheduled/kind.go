// Package scheduled says what a kind of schedule must tell about itself, and derives the rest: its runs and its checks.
package scheduled

import (
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/domain/schedule"
)

// Kind is a custom resource that creates applications at due times.
type Kind struct {
	// Kind has only the names and the CRD.
	*kinds.Kind
	// Runs is the kind of those applications. A schedule is served where that is.
	Runs *kinds.Kind
	New  func() Schedule
	// RunSpec is where a schedule has the spec of its runs, and RunMetadata where their labels and annotations come from.
	RunSpec, RunMetadata problem.Path
	// MaxName is the length that a schedule's name may have, and WhyMaxName the reason.
	MaxName    int
	WhyMaxName string
}

// Schedule is a stored schedule of any kind. No method changes it.
type Schedule interface {
	client.Object
	// Policy holds what the spec asks for, and reports what is wrong with that outside the runs' spec.
	Policy(kinds.Options, *problem.Report) schedule.Policy
	// Timetable returns the expression and the zone that it is read in.
	Timetable() (expression, zone string)
	// Template returns an application with the runs' spec, and its own copy of their labels and annotations.
	// Whoever selects the schedule by the shard's selector selects it too.
	Template(shard labels.Selector) kinds.Application
	// Shard returns the selector of the operator that serves it, as far as the schedule tells.
	Shard() labels.Selector
	ReadStatus() schedule.Status
	EncodeStatus(status schedule.Status, shard labels.Selector) json.RawMessage
}

// Secrets finds those that a schedule holds.
func Secrets(s Schedule, keys *regexp.Regexp) []redact.Secrets {
	run := s.Template(s.Shard())
	return []redact.Secrets{
		redact.Find(run.EncodeSpec(), keys), redact.Find(metav1.ObjectMeta{Labels: run.GetLabels(), Annotations: run.GetAnnotations()}, keys),
	}
}

// Count reads a field of the spec that must not be negative.
func Count(name string, written *int64, unset int64, report *problem.Report) int64 {
	if written == nil {
		return unset
	}
	if *written < 0 {
		report.Refuse(problem.At("spec", name), strconv.FormatInt(*written, 10), "is negative", "write 0 or more, or leave it out")
	}
	return min(max(*written, 0), math.MaxInt32)
}

var sampleTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// SampleRun stands for every run where its name does not matter.
func (k *Kind) SampleRun(s Schedule, shard labels.Selector) kinds.Application {
	return k.NewRun(s, s.GetName(), sampleTime, shard)
}

// Inspect checks a schedule, and renders a run of it. The policy lacks what the report gets.
func (k *Kind) Inspect(s Schedule, shard labels.Selector, options kinds.Options, report *problem.Report) (schedule.Policy, kinds.Rendering) {
	policy := s.Policy(options, report)
	policy.Name, policy.CreatedAt, policy.Generation = s.GetName(), s.GetCreationTimestamp().UTC(), s.GetGeneration()
	if length := len(s.GetName()); length > k.MaxName {
		report.Refuse(problem.At("metadata", "name"), s.GetName(),
			"has "+strconv.Itoa(length)+" characters, and the limit is "+strconv.Itoa(k.MaxName)+", because "+k.WhyMaxName, "shorten it")
		return policy, kinds.Rendering{}
	}
	due := sampleTime
	if policy.NameUnit != 0 {
		due = time.Unix(1e9, 0) // The first with as many digits as today's.
	}
	run := k.NewRun(s, policy.RunName(due), due, shard)
	if run.Policy(options).Suspend {
		report.Warn(k.RunSpec.Child("suspend"), "true", "holds each run until someone resumes it", "to pause the schedule, set spec.suspend")
	}
	rendering, err := kinds.Render(run, options)
	problems, _ := errors.AsType[problem.List](err)
	report.Problems, report.Warnings = append(report.Problems, k.within(problems)...), append(report.Warnings, k.within(rendering.Warnings)...)
	return policy, rendering
}

// within moves a run's problems to the schedule's fields that they come from.
func (k *Kind) within(list problem.List) (moved problem.List) {
	for _, p := range list {
		switch {
		case len(p.Field) == 0 || slices.Equal(p.Field, problem.At("metadata", "name")):
		case p.Field[0] == "metadata":
			p.Field = k.RunMetadata.Child(p.Field[1:]...)
		default:
			p.Field = k.RunSpec.Child(p.Field[1:]...)
		}
		moved = append(moved, p)
	}
	return moved
}
