package connect

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/platform"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// heir is a SparkConnect with its defaults in it.
type heir struct {
	*SparkConnect

	written *SparkConnect
}

// Job implements [kinds.Application].
func (h heir) Job(options kinds.Options) render.Job {
	return translate(h.SparkConnect, h.written, options)
}

// Inherit returns a copy that has the settings and templates that it leaves out from the defaults. They merge as for an application.
func (c *SparkConnect) Inherit(defaults *platform.DefaultsSpec, report *problem.Report) kinds.Application {
	under := *defaults
	under.SparkConf = maps.Clone(under.SparkConf)
	// The server's template sizes it.
	resources := writtenContainer(c, server).Resources
	for setting, list := range map[string]corev1.ResourceList{"request.cores": resources.Requests, "limit.cores": resources.Limits} {
		if _, written := list[corev1.ResourceCPU]; written {
			delete(under.SparkConf, server.key(setting))
		}
	}

	app, merged := &kubeflow.SparkApplication{}, *c
	app.Spec.SparkConf, app.Spec.DynamicAllocation = c.Spec.SparkConf, c.Spec.DynamicAllocation
	app.Spec.Driver.Template, app.Spec.Executor.Template = c.Spec.Server.Template, c.Spec.Executor.Template
	var merging problem.Report
	spec := app.Inherit(&under, &merging).(*kubeflow.SparkApplication).Spec
	for _, p := range merging.Problems {
		r := executor
		if p.Field[1] == quota.Driver {
			r = server
		}
		report.Refuse(r.at("template"), p.Value, p.Reason, p.Fix)
	}
	merged.Spec.SparkConf, merged.Spec.Server.Template, merged.Spec.Executor.Template = spec.SparkConf, spec.Driver.Template, spec.Executor.Template
	return heir{&merged, c}
}
