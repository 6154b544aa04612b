// Package render turns a job into the Kubernetes objects of one attempt. It talks to no cluster,
// knows no CRD, and gives the same objects for the same input.
package render

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Object is a Kubernetes object whose kind and API version are filled in.
type Object = submit.Object

// Options are the operator's settings that shape objects. The zero value gives the defaults.
type Options struct {
	OperatorName string
	// FileFolders are the only folders whose files a spec may name.
	FileFolders []string
	// SkipFiles leaves out the settings that name such files, for a job that is only measured.
	SkipFiles bool
	// Unqueued says that Kueue is off, so what a queue would refuse is only warned of.
	Unqueued bool
	// ReserveMax says that elastic quota is off, so a queued job needs a maximum.
	ReserveMax bool
	// Preview makes warnings of the faults that Spark's builder lets through and
	// that would stop the job later, so that the objects can be looked at.
	Preview bool
	// Security is what the namespace asks of pods.
	Security podspec.PodSecurity
	// Launched is the attempt's driver if that exists. Its volumes decide which objects it needs.
	Launched *corev1.Pod
}

// OptionsFor returns the options of an operator with these settings.
func OptionsFor(settings config.Settings) Options {
	return Options{
		OperatorName: settings.Name, FileFolders: settings.ReadableFolders, Unqueued: !settings.KueueEnabled,
		ReserveMax: !settings.Kueue.Gating || !settings.Kueue.Growth,
	}
}

// Attempt is one run of an application. When rendering fails, it has no objects or
// templates, and pod sets only if the job has been launched.
type Attempt struct {
	AppID, DriverName string
	DynamicAllocation bool
	// RequestedExecutors is how many pods the driver asks for at its start, and KeptExecutors how many when it is idle.
	RequestedExecutors, KeptExecutors int32

	// Claims are created if they are missing. They have no owner, and outlive the application.
	Claims []Object
	// Before is created ahead of the driver, and is owned by the application.
	Before []Object
	Driver *corev1.Pod
	// After is owned by the driver: call OwnBy before creating it.
	After []Object
	// Ahead is created before the driver, and Beside once that exists. The application owns both for good.
	Ahead, Beside []Object
	// Address is a Service that is created before the first driver, and then only changed in place.
	Address *corev1.Service
	// Companions names the objects of any of these lists that are deleted once the driver has stopped.
	Companions []lifecycle.Companion
	// Exposure describes the UI's objects in Beside. It lacks the address, which the API server chooses.
	Exposure lifecycle.Exposure

	// Templates describes the pods of each pod set, without the placement.
	Templates map[string]corev1.PodTemplateSpec
	Demand    quota.Demand
	Warnings  problem.List
}

// Objects returns all objects in the order of their creation.
func (a *Attempt) Objects() []Object {
	if a.Driver == nil {
		return nil
	}
	var address []Object
	if a.Address != nil {
		address = []Object{a.Address}
	}
	return slices.Concat(a.Claims, address, a.Ahead, a.Before, []Object{a.Driver}, a.After, a.Beside)
}

// Application renders an attempt. The Attempt is never nil, and the error is a
// problem.List of everything that is wrong. It does not change the job.
func Application(job Job, attempt int64, placement quota.Placement, options Options) (*Attempt, error) {
	return Launched(job, attempt, "", placement, options)
}

// Launched is Application for an attempt whose driver exists. Its other objects select pods by
// the Spark application ID, so they take the driver's, whoever chose it.
func Launched(job Job, attempt int64, appID string, placement quota.Placement, options Options) (*Attempt, error) {
	r := &rendering{job: &job, attempt: attempt, launchedID: appID, options: options, namespace: cmp.Or(job.Namespace, "default")}
	result := r.render(placement)
	result.Warnings = job.inOwnWords(r.report.Warnings, len(r.checked.Warnings))
	if len(r.report.Problems) > 0 {
		return result, job.inOwnWords(r.report.Problems, len(r.checked.Problems))
	}
	return result, nil
}

func (r *rendering) render(placement quota.Placement) *Attempt {
	job, options := r.job, r.options
	if !r.withinLimits() {
		return r.oversized()
	}
	if job.Check != nil {
		job.Check(&r.report)
		r.checked = r.report
	}
	in := r.input()
	built := submit.Build(in, &r.report)
	if !r.objectsFit(built) {
		return r.oversized()
	}
	r.lint(in, built)
	CheckDurations(job.Spec, job.Launched, &r.report)

	result := &Attempt{
		AppID: in.AppID, DriverName: built.Pod.Name,
		DynamicAllocation: DynamicAllocation(in.Conf), Demand: r.queue(in, built),
	}
	if executors := built.Executors; executors != nil {
		result.RequestedExecutors, result.KeptExecutors = executors.Initial, executors.Min
	}
	r.preflight(in, built)
	built = r.amend(&in, built)
	templates, sets := r.podSets(in, built)
	if result.Demand.Queue != "" && !options.Unqueued {
		CheckWorkloadSize(templates, r.templateField, &r.report)
	}

	restricted := r.restrictExecutors(&in, built)
	placed := r.placeExecutors(&in, built.Executors, placement)
	if r.keepExecutorLogTail(&in, built.Executors) || placed || restricted {
		built = r.rebuild(in)
	}
	keepDriverLogTail(built.Pod)
	r.claims, r.before, r.after = built.Claims, built.Before, built.After
	r.conceal(in, built.Pod)
	r.useClusterIPFamily(in.Conf)
	r.addConfigMaps()
	r.expose(built.Pod.Labels)
	r.protect(built.Pod)
	r.own(built.Pod)
	r.placeDriver(built.Pod, placement)
	r.surround(result, built, in.Driver)

	if len(r.report.Problems) > 0 {
		// An edit, or a newer operator, may refuse a job that runs. Its pod sets still say when it is ready.
		if job.Launched {
			result.Demand.PodSets = sets
		}
		return result
	}
	result.Ahead, result.Beside, result.Address = r.ahead, r.beside, r.address
	result.Claims, result.Before, result.Driver, result.After = r.claims, r.before, built.Pod, r.after
	result.Templates, result.Demand.PodSets = templates, sets
	return result
}

type rendering struct {
	job       *Job
	attempt   int64
	namespace string
	options   Options
	report    problem.Report
	// checked is the start of the report, which the job itself has found.
	checked problem.Report

	// launchedID is the application ID of the attempt's driver, if that exists.
	launchedID string
	// stem is what the objects' names are made from: the user's ID, or the name and the attempt.
	stem string

	// submissionID is set for a submission.
	submissionID string
	// sidecars counts the containers that the driver has from its amendment.
	sidecars int
	// writtenExecutor is the executors' template without their amendment.
	writtenExecutor *submit.Template

	claims, before, after, ahead, beside []Object
	address                              *corev1.Service
	// inRoute is set while a Gateway API route is rendered.
	inRoute bool
	// executorJSON is the executor template as a Pod in JSON, with the fields that our types lack.
	executorJSON []byte
}

func specField(segments ...string) problem.Path { return problem.At("spec").Child(segments...) }
