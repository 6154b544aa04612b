package apache

import (
	"encoding/json"
	"reflect"
	"regexp"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/deploy"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/schedule"
)

// Applications is the kind SparkApplication.
var Applications = &kinds.Kind{
	GroupVersionKind: v1.GroupVersion.WithKind(v1.ApplicationKind),
	CRD:              deploy.ApplicationCRD,
	NameLabel:        wellknown.LabelApplicationName,
	ScheduleLabel:    schedule.Label,
	Unended:          "status.currentState.currentStateSummary!=ResourceReleased,status.currentState.currentStateSummary!=TerminatedWithoutReleaseResources",
	New:              func() kinds.Resource { return &SparkApplication{} },
	Salvage: func(raw []byte) (_ kinds.Resource, err error) {
		app := &SparkApplication{}
		app.Spec.Unreadable, err = kinds.Salvage(raw, &app.ObjectMeta, &app.Spec, &app.Status)
		return app, err
	},
}

// SparkApplication is the API's type with the methods of a [kinds.Application].
type SparkApplication v1.SparkApplication

var _ kinds.Application = (*SparkApplication)(nil)

func (app *SparkApplication) api() *v1.SparkApplication { return (*v1.SparkApplication)(app) }

// DeepCopyObject implements runtime.Object.
func (app *SparkApplication) DeepCopyObject() runtime.Object {
	return (*SparkApplication)(app.api().DeepCopy())
}

// Summary implements [kinds.Resource].
func (app *SparkApplication) Summary() kinds.Summary {
	summary := Summary(&app.Status.Status)
	if defaults := app.Status.Defaults; defaults != nil && defaults.Confidential {
		summary.SecretDefaults = defaults.Digest
	}
	return summary
}

// ReadStatus implements [kinds.Resource].
func (app *SparkApplication) ReadStatus() lifecycle.Status {
	return ReadApplicationStatus(&app.Status, app.CreationTimestamp)
}

// EncodeStatus implements [kinds.Resource].
func (app *SparkApplication) EncodeStatus(status lifecycle.Status) json.RawMessage {
	return specjson.Encode(ApplicationStatus(status, &app.Status))
}

// EncodeSpec implements [kinds.Resource].
func (app *SparkApplication) EncodeSpec() json.RawMessage { return specjson.Encode(&app.Spec) }

// SpecDigest implements [kinds.Resource].
func (app *SparkApplication) SpecDigest() string { return ApplicationDigest(app.api()) }

// Job implements [kinds.Application].
func (app *SparkApplication) Job(kinds.Options) render.Job { return Job(app.api()) }

// Trim implements [kinds.Trimmer]. An application that has ended is never rendered again, and a takeover
// may find tens of thousands that are not yet dormant. Its secrets stay, since an error may still quote them.
func (app *SparkApplication) Trim(secretKeys *regexp.Regexp) {
	kept := v1.ApplicationSpec{ApplicationTolerations: app.Spec.ApplicationTolerations, Suspend: app.Spec.Suspend, ManagedBy: app.Spec.ManagedBy}
	if !kinds.Ended(app) || reflect.DeepEqual(&app.Spec, &kept) {
		return
	}
	if secrets, ok := redact.Condense(&app.Spec, secretKeys); ok {
		kept.SparkConf = secrets
		app.Spec = kept
	}
}
