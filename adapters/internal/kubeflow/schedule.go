package kubeflow

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/scheduled"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/deploy"
	"github.com/firesteel-operator/firesteel/domain/schedule"
)

const operatorsZone = "Local"

// Schedules is the kind ScheduledSparkApplication.
var Schedules = &scheduled.Kind{
	Kind:    &kinds.Kind{GroupVersionKind: v1beta2.GroupVersion.WithKind(v1beta2.ScheduleKind), CRD: deploy.KubeflowScheduleCRD},
	Runs:    Applications,
	New:     func() scheduled.Schedule { return &Schedule{} },
	RunSpec: problem.At("spec", "template"), RunMetadata: problem.At("metadata"),
	MaxName: validation.LabelValueMaxLength, WhyMaxName: "each run has it in a label",
}

// Schedule is the API's type with the methods of a [scheduled.Schedule].
type Schedule v1beta2.ScheduledSparkApplication

// DeepCopyObject implements runtime.Object.
func (s *Schedule) DeepCopyObject() runtime.Object {
	return (*Schedule)((*v1beta2.ScheduledSparkApplication)(s).DeepCopy())
}

// Policy implements [scheduled.Schedule].
func (s *Schedule) Policy(options kinds.Options, report *problem.Report) schedule.Policy {
	limit := func(name string, written *int32) int {
		if written == nil {
			return 1
		}
		return int(scheduled.Count(name, new(int64(*written)), 0, report))
	}
	policy := schedule.Policy{
		Suspend: s.Spec.Suspend, Concurrency: cmp.Or(schedule.Concurrency(s.Spec.ConcurrencyPolicy), schedule.Allow),
		KeepSucceeded: limit("successfulRunHistoryLimit", s.Spec.SuccessfulRunHistoryLimit), KeepFailed: limit("failedRunHistoryLimit", s.Spec.FailedRunHistoryLimit),
		NameUnit: options.Kubeflow.TimestampPrecision(), Drifts: true, CountsOnceScheduled: true, PrunesAtStart: true, Portable: true,
	}
	policy.Times, policy.Timetable = s.times(report)
	if !slices.Contains([]schedule.Concurrency{schedule.Allow, schedule.Forbid, schedule.Replace}, policy.Concurrency) {
		report.Refuse(problem.At("spec", "concurrencyPolicy"), s.Spec.ConcurrencyPolicy, "not a concurrency policy", "write Allow, Forbid or Replace")
	}
	const shared = "every run's driver gets this name, so a run fails while an earlier one is kept"
	if at, name := problem.At("spec", "template"), s.Spec.Template.Driver.PodName; name != "" {
		report.Warn(at.Child("driver", "podName"), name, shared, "remove it")
	} else if name := s.Spec.Template.SparkConf[submit.KeyPodName]; name != "" {
		report.Warn(at.Child("sparkConf", submit.KeyPodName), name, shared, "remove it")
	}
	return policy
}

func (s *Schedule) times(report *problem.Report) (_ schedule.Times, timetable string) {
	expression, name := s.Timetable()
	at, written := problem.At("spec", "timeZone"), s.Spec.TimeZone
	if expression != strings.TrimSpace(s.Spec.Schedule) {
		if written != "" && written != name {
			report.Warn(at, written, "has no effect, because spec.schedule names a zone", "keep one of them")
		}
		at, written = problem.At("spec", "schedule"), s.Spec.Schedule
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		report.Refuse(at, written, "names no time zone", "write a name such as Europe/Berlin, or leave it out for the operator's zone")
	}
	times := scheduled.Cron{Written: s.Spec.Schedule, Expression: expression, Zone: zone, Lenient: true}.Times(report)
	if err != nil {
		return nil, ""
	}
	if _, isInterval := times.(schedule.Every); isInterval {
		return times, scheduled.Timetable(expression, "")
	}
	// The operator's zone has its real name here, so that a change of it makes no past time due.
	return times, scheduled.Timetable(expression, zone.String())
}

// Timetable implements [scheduled.Schedule].
func (s *Schedule) Timetable() (expression, zone string) {
	expression = strings.TrimSpace(s.Spec.Schedule)
	if rest, named := strings.CutPrefix(strings.TrimPrefix(expression, "CRON_"), "TZ="); named {
		zone, expression, _ = strings.Cut(rest, " ")
		return expression, cmp.Or(zone, "UTC")
	}
	return expression, cmp.Or(s.Spec.TimeZone, operatorsZone)
}

// Template implements [scheduled.Schedule]. It has all of the schedule's labels.
func (s *Schedule) Template(labels.Selector) kinds.Application {
	run := &SparkApplication{Spec: s.Spec.Template}
	run.Labels = maps.Clone(s.Labels)
	return run
}

// Shard implements [scheduled.Schedule]. No run depends on it.
func (s *Schedule) Shard() labels.Selector { return labels.Everything() }
