package commands

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/firesteel-operator/firesteel/domain/explain"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// manualRun is a run as the operator makes it, but confirmed, and with the spec as it is stored.
func manualRun(o *Object, now time.Time) *unstructured.Unstructured {
	kind := o.Type.schedules
	timed := kind.NewRun(o.schedule, "", now.Truncate(time.Second), o.schedule.Shard())
	spec, _, _ := unstructured.NestedMap(o.Object, kind.RunSpec...)
	run := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	run.SetGroupVersionKind(kind.Runs.GroupVersionKind)
	run.SetNamespace(o.GetNamespace())
	run.SetGenerateName(stem(o.GetName(), "-manual-"))
	run.SetLabels(timed.GetLabels())
	run.SetAnnotations(withoutBookkeeping(timed.GetAnnotations()))
	owners := timed.GetOwnerReferences()
	owners[0].BlockOwnerDeletion = nil // It would take a permission on the schedule's finalizers.
	run.SetOwnerReferences(owners)
	return run
}

// ExplainSchedule says what a schedule waits for.
func (o *Object) ExplainSchedule(now time.Time) explain.Report {
	report := explain.Schedule(explain.Facts{Namespace: o.GetNamespace(), Name: o.GetName(), Redact: o.safe, Now: now}, o.schedule.ReadStatus(), o.GetGeneration())
	report.APIVersion, report.Kind, report.State = o.GetAPIVersion(), lifecycle.Kind(o.Type.Kind), lifecycle.State(o.item(now).State)
	return report
}

func (o *Object) describeSchedule(item *Item) {
	status := o.schedule.ReadStatus()
	expression, zone := o.schedule.Timetable()
	item.Schedule = &Schedule{Cron: o.safe(expression), TimeZone: o.safe(zone), Last: cmp.Or(status.Last.Due, status.LastStart), Next: status.Next}
	for _, name := range status.Active {
		item.Schedule.Active = append(item.Schedule.Active, safe(nil, name))
	}
	item.Reason = unseen
	if ready := status.Ready; ready.Type != "" {
		item.State, item.Reason, item.Message = "NotReady", o.safe(ready.Reason), o.safe(ready.Message)
		if ready.True {
			item.State = "Ready"
		}
	}
	if o.suspended() {
		item.State = string(lifecycle.Suspended)
	}
}
