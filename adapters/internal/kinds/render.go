package kinds

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// Options are the operator's settings that shape objects. The zero value gives the defaults.
type Options struct {
	render.Options
	// ClusterDomain is the DNS suffix of Services.
	ClusterDomain string
	// NoDefaultClass keeps the priority class named default from resources that name none.
	NoDefaultClass bool
	// Defaults is nil if applications inherit nothing.
	Defaults Defaults
	Kubeflow config.Kubeflow
}

// OptionsFor returns the options of an operator with these settings.
func OptionsFor(settings config.Settings) Options {
	return Options{
		Options: render.OptionsFor(settings), ClusterDomain: settings.ClusterDomain, NoDefaultClass: !settings.Kueue.DefaultPriorityClass,
		Kubeflow: settings.Kubeflow,
	}
}

// Rendering is what follows from a spec. After an error it has no objects, templates or pod sets.
type Rendering struct {
	// Objects are in the order of their creation.
	Objects []render.Object
	// Templates describes the pods of each pod set, without placement.
	Templates map[string]corev1.PodTemplateSpec
	Demand    quota.Demand
	Warnings  problem.List
	// Inherited describes an application's defaults, and AwaitsDefaults is set if an error is their fault.
	Inherited      lifecycle.Inherited
	AwaitsDefaults bool
	// These are for applications, and Parts for clusters.
	DynamicAllocation                 bool
	RequestedExecutors, KeptExecutors int32
	Companions                        []lifecycle.Companion
	Exposes                           bool
	Parts                             []ports.Part
}

// NewJob returns a job that has all that every kind gives in the same way.
func (k *Kind) NewJob(resource Resource) render.Job {
	return render.Job{
		Kind: k.GroupVersionKind, ObjectMeta: meta.AsPartialObjectMetadata(resource).ObjectMeta, NameLabel: k.NameLabel,
		Spec: resource.EncodeSpec(), Launched: resource.ReadStatus().EverLaunched(), ReserveMax: Managed(resource) || IsCopy(resource),
	}
}

// Render renders a cluster, or an application's current attempt. The error is a problem.List.
func Render(resource Resource, options Options) (Rendering, error) {
	inheritance := options.Inheritance(resource)
	defer TakeTurn(len(resource.EncodeSpec()) + inheritance.Size)()
	if inheritance.Key() == "" {
		return renderAlone(resource, options)
	}
	rendering, err := renderHeir(resource.(Application), inheritance, options)
	rendering.Inherited = inheritance.Inherited
	return rendering, err
}

func renderAlone(resource Resource, options Options) (Rendering, error) {
	rendering, err := renderSpec(resource, options)
	if leavesQueueing(resource, options) {
		rendering.Demand.Queue = resource.GetLabels()[wellknown.LabelQueue]
		return rendering, err
	}
	return withQueueing(resource, options, rendering, err)
}

func leavesQueueing(resource Resource, options Options) bool {
	app, is := resource.(Application)
	return is && app.Policy(options).LeavesQueueing
}

// JobOf returns an application's job. One that another controller queues is rendered as if it had no queue, since none of our rules for one apply.
func JobOf(app Application, options Options) render.Job {
	job := app.Job(options)
	if _, named := job.Labels[wellknown.LabelQueue]; named && leavesQueueing(app, options) {
		job.Labels = maps.Clone(job.Labels)
		delete(job.Labels, wellknown.LabelQueue)
	}
	return job
}

func renderSpec(resource Resource, options Options) (Rendering, error) {
	if cluster, is := resource.(Cluster); is {
		return cluster.Render(options)
	}
	attempt, err := render.Application(JobOf(resource.(Application), options), resource.ReadStatus().Attempt.ID, nil, options.Options)
	return Rendering{
		Objects: attempt.Objects(), Templates: attempt.Templates, Demand: attempt.Demand,
		Warnings: attempt.Warnings, DynamicAllocation: attempt.DynamicAllocation,
		RequestedExecutors: attempt.RequestedExecutors, KeptExecutors: attempt.KeptExecutors, Companions: attempt.Companions, Exposes: len(attempt.Beside) > 0 || attempt.Address != nil,
	}, err
}
