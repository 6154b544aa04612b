package kubeflow

import (
	"encoding/json"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

func (app *SparkApplication) record() *v1.ApplicationStatus {
	if app.Status.Firesteel == nil {
		return &v1.ApplicationStatus{}
	}
	return app.Status.Firesteel
}

// Summary implements [kinds.Resource].
func (app *SparkApplication) Summary() kinds.Summary { return apache.Summary(&app.record().Status) }

// ReadStatus implements [kinds.Resource].
func (app *SparkApplication) ReadStatus() lifecycle.Status {
	return apache.ReadApplicationStatus(app.record(), app.CreationTimestamp)
}

// EncodeStatus implements [kinds.Resource].
func (app *SparkApplication) EncodeStatus(status lifecycle.Status) json.RawMessage {
	return specjson.Encode(v1beta2.SparkApplicationStatus{Firesteel: new(apache.ApplicationStatus(status, app.record()))})
}
