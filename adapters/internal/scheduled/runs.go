package scheduled

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/schedule"
)

// NewRun returns the application of a due time, unconfirmed.
func (k *Kind) NewRun(s Schedule, name string, due time.Time, shard labels.Selector) kinds.Application {
	run := s.Template(shard)
	run.GetObjectKind().SetGroupVersionKind(k.Runs.GroupVersionKind)
	run.SetNamespace(s.GetNamespace())
	run.SetName(name)
	run.SetLabels(labels.Merge(run.GetLabels(), labels.Set{k.Runs.ScheduleLabel: s.GetName()}))
	annotations := labels.Merge(run.GetAnnotations(), labels.Set{schedule.DueAnnotation: WriteTime(due), application.UnconfirmedAnnotation: "true"})
	// A template may have been copied from an application that has ended.
	delete(annotations, application.EndAnnotation)
	delete(annotations, application.KillAnnotation)
	run.SetAnnotations(annotations)
	run.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(s, k.GroupVersionKind)})
	return run
}

// DescribeRun returns the facts about an application that carries a schedule's name.
func (k *Kind) DescribeRun(app kinds.Resource, scheduleUID string) schedule.Run {
	summary := app.Summary()
	run := schedule.Run{
		Name: app.GetName(), UID: string(app.GetUID()), Version: app.GetResourceVersion(), CreatedAt: app.GetCreationTimestamp().UTC(),
		Due: ReadTime(app.GetAnnotations()[schedule.DueAnnotation]), Deleting: app.GetDeletionTimestamp() != nil,
		// Kubeflow's operator does not mark itself as the controller.
		Owned:     slices.ContainsFunc(app.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return string(owner.UID) == scheduleUID }),
		Unguarded: summary.State.Running() && !slices.Contains(app.GetFinalizers(), k.Runs.Finalizer()),
	}
	if _, run.Unconfirmed = app.GetAnnotations()[application.UnconfirmedAnnotation]; run.Unconfirmed {
		run.Launched = app.ReadStatus().EverLaunched()
	}
	recorded, failed := kinds.RecordedEnd(app)
	switch {
	case kinds.Ended(app):
		if status := app.ReadStatus(); !mayRerun(app, status) {
			run.EndedAt, run.Succeeded = cmp.Or(summary.Since, run.CreatedAt).Truncate(time.Second), status.Verdict() == lifecycle.Succeeded
		}
	// A restore from a backup has taken its status, and it will never run.
	case recorded && (summary.State == "" || summary.State.Waiting()):
		run.EndedAt, run.Succeeded = run.CreatedAt, !failed
	}
	return run
}

// mayRerun reports whether an ended application has an edit that would run it again, and that the operator has yet to answer.
func mayRerun(app kinds.Resource, status lifecycle.Status) bool {
	unanswered := status.SpecDigest != "" && status.ObservedGeneration < app.GetGeneration()
	return unanswered && !app.(kinds.Application).Policy(kinds.Options{}).Delegated
}
