package kubeflow

import (
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/domain/application"
)

// Policy implements [kinds.Application].
func (app *SparkApplication) Policy(kinds.Options) application.Policy {
	policy := application.DefaultPolicy()
	policy.Suspend = app.Spec.Suspend
	return policy
}
