package kinds

import (
	"encoding/json"
	"slices"
	"time"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// Dormant is all that a cache keeps of an application that [application.Dormant] finds so. It is no
// [Application], and has no spec and no status: [Served.Whole] reads those again.
type Dormant struct {
	metav1.ObjectMeta
	application.Dormancy

	state unique.Handle[lifecycle.State]
	since time.Time
}

// abridger returns what makes a [Dormant] of a resource, if it is one.
func (k *Kind) abridger(options Options) func(Resource) (Resource, bool) {
	ours := []string{k.Finalizer()}
	return func(resource Resource) (Resource, bool) {
		app, is := resource.(Application)
		// A schedule reads its runs, and keeps few of them.
		if _, scheduled := resource.GetLabels()[k.ScheduleLabel]; !is || scheduled || !Ended(app) {
			return nil, false
		}
		findings, suffices := InspectEnded(app, options)
		if !suffices {
			return nil, false
		}
		dormancy, dormant := application.Dormant(k.ApplicationPolicy(app, findings, options), app.ReadStatus())
		if !dormant {
			return nil, false
		}
		summary := app.Summary()
		kept := &Dormant{Dormancy: dormancy, state: unique.Make(summary.State), since: summary.Since, ObjectMeta: metav1.ObjectMeta{
			Namespace: app.GetNamespace(), Name: app.GetName(), UID: app.GetUID(),
			ResourceVersion: app.GetResourceVersion(), CreationTimestamp: app.GetCreationTimestamp(),
		}}
		if slices.Contains(app.GetFinalizers(), ours[0]) {
			kept.Finalizers = ours
		}
		return kept, true
	}
}

// Abridged implements [kube.Abridged].
func (*Dormant) Abridged() {}

// Summary implements [Resource].
func (d *Dormant) Summary() Summary { return Summary{State: d.state.Value(), Since: d.since} }

// ReadStatus implements [Resource], with the last state alone.
func (d *Dormant) ReadStatus() lifecycle.Status {
	return lifecycle.Status{History: lifecycle.History{{State: d.state.Value(), At: d.since}}}
}

// EncodeStatus implements [Resource]. No request takes its result, so the stored status cannot be lost.
func (*Dormant) EncodeStatus(lifecycle.Status) json.RawMessage { return nil }

// EncodeSpec implements [Resource].
func (*Dormant) EncodeSpec() json.RawMessage { return nil }

// SpecDigest implements [Resource].
func (*Dormant) SpecDigest() string { return "" }

// GetObjectKind implements [runtime.Object].
func (*Dormant) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject implements [runtime.Object].
func (d *Dormant) DeepCopyObject() runtime.Object {
	clone := *d
	clone.ObjectMeta = *d.DeepCopy()
	return &clone
}
