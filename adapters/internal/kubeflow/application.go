// Package kubeflow serves Kubeflow's API: it says what its resources mean as jobs, policies and statuses.
package kubeflow

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/deploy"
)

// Applications is Kubeflow's kind SparkApplication.
var Applications = &kinds.Kind{
	GroupVersionKind: v1beta2.GroupVersion.WithKind(v1beta2.ApplicationKind),
	CRD:              deploy.KubeflowApplicationCRD,
	NameLabel:        v1beta2.LabelAppName,
	ScheduleLabel:    v1beta2.LabelSchedule,
	WorkloadPrefix:   "kubeflow",
	Unended:          "status.applicationState.state!=COMPLETED,status.applicationState.state!=FAILED",
	New:              func() kinds.Resource { return &SparkApplication{} },
	Enabled:          func(settings config.Settings) bool { return settings.Kubeflow.Enabled },
	Salvage: func(raw []byte) (_ kinds.Resource, err error) {
		app := &SparkApplication{}
		app.Spec.Unreadable, err = kinds.Salvage(raw, &app.ObjectMeta, &app.Spec, &app.Status)
		return app, err
	},
}

// SparkApplication is the API's type with the methods of a [kinds.Application].
type SparkApplication v1beta2.SparkApplication

var _ kinds.Application = (*SparkApplication)(nil)

// DeepCopyObject implements runtime.Object.
func (app *SparkApplication) DeepCopyObject() runtime.Object {
	return (*SparkApplication)((*v1beta2.SparkApplication)(app).DeepCopy())
}

// EncodeSpec implements [kinds.Resource].
func (app *SparkApplication) EncodeSpec() json.RawMessage { return specjson.Encode(&app.Spec) }
