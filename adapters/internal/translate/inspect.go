package translate

import (
	"errors"

	"github.com/firesteel-operator/firesteel/adapters/internal/clusterrender"
	"github.com/firesteel-operator/firesteel/adapters/internal/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/render"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// InspectApplication renders the application's current attempt, and keeps what the rules need of it.
func InspectApplication(app *v1.SparkApplication, options render.Options) Findings {
	attempt, err := render.Application(app, readAttempt(app.Status.CurrentAttemptSummary).ID, nil, options)
	shaping := app.Spec
	shaping.Suspend, shaping.ApplicationTolerations = false, nil

	findings := newFindings(shaping, attempt.Warnings, err)
	findings.Demand = attempt.Demand
	findings.DynamicAllocation = attempt.DynamicAllocation
	if problems, _ := errors.AsType[problem.List](err); problems.Failed() {
		findings.InvalidState = lifecycle.Failed
	}
	return findings
}

// InspectCluster renders the cluster, and keeps what the rules need of it.
func InspectCluster(cluster *v1.SparkCluster, options clusterrender.Options) Findings {
	rendering, err := clusterrender.Cluster(cluster, nil, options)
	shaping := cluster.Spec
	shaping.Suspend = false

	findings := newFindings(shaping, rendering.Warnings, err)
	findings.Demand = rendering.Demand
	return findings
}

func newFindings[Spec v1.ApplicationSpec | v1.ClusterSpec](shaping Spec, warnings problem.List, invalid error) Findings {
	findings := Findings{Digest: render.Digest(shaping), Warnings: each(warnings, problem.Problem.String)}
	if invalid != nil {
		findings.Invalid = invalid.Error()
	}
	return findings
}
