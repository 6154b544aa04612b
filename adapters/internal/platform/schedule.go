package platform

import (
	"encoding/json"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/scheduled"
	api "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/platform"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/deploy"
	"github.com/firesteel-operator/firesteel/domain/schedule"
)

var templateMetadata = problem.At("spec", "template", "metadata")

// Schedules is the kind SparkSchedule.
var Schedules = &scheduled.Kind{
	Kind:    &kinds.Kind{GroupVersionKind: api.GroupVersion.WithKind(api.ScheduleKind), CRD: deploy.ScheduleCRD},
	Runs:    apache.Applications,
	New:     func() scheduled.Schedule { return &Schedule{} },
	RunSpec: problem.At("spec", "template", "spec"), RunMetadata: templateMetadata,
	MaxName: schedule.MaxNameLength, WhyMaxName: "a run's name adds its time",
}

// Schedule is the API's type with the methods of a [scheduled.Schedule].
type Schedule api.SparkSchedule

// DeepCopyObject implements runtime.Object.
func (s *Schedule) DeepCopyObject() runtime.Object {
	return (*Schedule)((*api.SparkSchedule)(s).DeepCopy())
}

// Policy implements [scheduled.Schedule].
func (s *Schedule) Policy(_ kinds.Options, report *problem.Report) schedule.Policy {
	spec, metadata := &s.Spec, s.Spec.Template.Metadata
	zone, err := time.LoadLocation(spec.TimeZone)
	if err != nil || spec.TimeZone == "Local" {
		report.Refuse(problem.At("spec", "timeZone"), spec.TimeZone, "not a time zone", "write a name such as Europe/Berlin, or leave it out for UTC")
		zone = nil
	}
	policy := schedule.Policy{
		Suspend: spec.Suspend, Concurrency: schedule.Concurrency(spec.ConcurrencyPolicy),
		Times:         scheduled.Cron{Written: spec.Schedule, Expression: spec.Schedule, Zone: zone, Origin: s.CreationTimestamp.UTC()}.Times(report),
		Timetable:     scheduled.Timetable(spec.Schedule, spec.TimeZone),
		KeepSucceeded: int(scheduled.Count("successfulJobsHistoryLimit", spec.SuccessfulJobsHistoryLimit, 3, report)),
		KeepFailed:    int(scheduled.Count("failedJobsHistoryLimit", spec.FailedJobsHistoryLimit, 1, report)),
	}
	if seconds := scheduled.Count("startingDeadlineSeconds", spec.StartingDeadlineSeconds, -1, report); seconds >= 0 {
		policy.StartingDeadline = new(time.Duration(seconds) * time.Second)
	}
	if queue := s.Labels[wellknown.LabelQueue]; queue != "" && metadata.Labels[wellknown.LabelQueue] == "" {
		report.Refuse(problem.At("metadata", "labels", wellknown.LabelQueue), queue, "does not reach the runs, so they would not be queued", "move it to spec.template.metadata.labels")
	}
	kinds.CheckMetadata(metav1.ObjectMeta{Labels: metadata.Labels, Annotations: metadata.Annotations}, templateMetadata, report)
	return policy
}

// Timetable implements [scheduled.Schedule].
func (s *Schedule) Timetable() (expression, zone string) { return s.Spec.Schedule, s.Spec.TimeZone }

// Template implements [scheduled.Schedule]. Of the schedule's own labels it has only those that the shard selects by.
func (s *Schedule) Template(shard labels.Selector) kinds.Application {
	run := &apache.SparkApplication{Spec: s.Spec.Template.Spec}
	run.Labels, run.Annotations = maps.Clone(s.Spec.Template.Metadata.Labels), maps.Clone(s.Spec.Template.Metadata.Annotations)
	requirements, _ := shard.Requirements()
	for _, requirement := range requirements {
		delete(run.Labels, requirement.Key())
		if value, has := s.Labels[requirement.Key()]; has {
			metav1.SetMetaDataLabel(&run.ObjectMeta, requirement.Key(), value)
		}
	}
	return run
}

// Shard implements [scheduled.Schedule]. Until an operator has said, any label that the template leaves open may count.
func (s *Schedule) Shard() labels.Selector {
	if shard, err := labels.Parse(ptr.Deref(s.Status.Shard, "")); s.Status.Shard != nil && err == nil {
		return shard
	}
	open := maps.Clone(s.Labels)
	maps.DeleteFunc(open, func(key, _ string) bool { return s.Spec.Template.Metadata.Labels[key] != "" })
	return labels.SelectorFromSet(open)
}

// ReadStatus implements [scheduled.Schedule].
func (s *Schedule) ReadStatus() schedule.Status { return scheduled.ReadStatus(&s.Status) }

// EncodeStatus implements [scheduled.Schedule].
func (s *Schedule) EncodeStatus(status schedule.Status, shard labels.Selector) json.RawMessage {
	stored := scheduled.WriteStatus(status)
	stored.Shard = new(shard.String())
	return specjson.Encode(stored)
}
