package kinds

import (
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Findings are what the rules learn from rendering a spec. That is the costly
// part of a policy, so callers may keep them. The zero value serves a resource
// that has ended.
type Findings struct {
	Digest       string
	Invalid      string
	InvalidState lifecycle.State
	Warnings     []string
	Demand       quota.Demand

	Inherited      lifecycle.Inherited
	AwaitsDefaults bool

	DynamicAllocation                 bool
	RequestedExecutors, KeptExecutors int32
	Companions                        []lifecycle.Companion
	Exposes                           bool
}

// Inspect renders a resource, and keeps what the rules need of it.
func Inspect(resource Resource, options Options) Findings {
	rendering, err := Render(resource, options)
	findings := Findings{Digest: resource.SpecDigest(), Demand: rendering.Demand, DynamicAllocation: rendering.DynamicAllocation}
	findings.RequestedExecutors, findings.KeptExecutors = rendering.RequestedExecutors, rendering.KeptExecutors
	findings.Companions, findings.Exposes = rendering.Companions, rendering.Exposes
	for _, warning := range rendering.Warnings {
		findings.Warnings = append(findings.Warnings, warning.String())
	}
	if err != nil {
		findings.Invalid = err.Error()
	}
	findings.Inherited, findings.AwaitsDefaults = rendering.Inherited, rendering.AwaitsDefaults
	if problems, _ := errors.AsType[problem.List](err); problems.Failed() {
		findings.InvalidState = lifecycle.Failed
	}
	return findings
}

// InspectEnded returns all that the rules need of a resource that has ended, unless an edit may rerun it.
func InspectEnded(resource Resource, options Options) (_ Findings, suffices bool) {
	if app, is := resource.(Application); !is || !app.Policy(options).RerunsOnEdit {
		return Findings{}, true
	}
	about, digest := resource.Summary().AboutSpec, resource.SpecDigest()
	return Findings{Digest: digest}, about == "" || about == digest
}

// Redacted returns the findings as status and events may hold them.
func (f Findings) Redacted(r *redact.Redactor) Findings {
	f.Invalid = r.Text(f.Invalid)
	if len(f.Warnings) > 0 {
		// As one text, which bounds the work.
		f.Warnings = strings.Split(r.Text(strings.Join(f.Warnings, "\n")), "\n")
	}
	return f
}

// ApplicationPolicy returns an application's whole policy, with the default settings.
func (k *Kind) ApplicationPolicy(app Application, findings Findings, options Options) application.Policy {
	policy := app.Policy(options)
	policy.Spec = k.spec(app, findings, policy.Suspend)
	policy.InvalidState, policy.Executors.Dynamic = findings.InvalidState, findings.DynamicAllocation
	policy.Executors.Requested, policy.Executors.Kept = findings.RequestedExecutors, findings.KeptExecutors
	_, policy.Scheduled = app.GetLabels()[k.ScheduleLabel]
	policy.Companions, policy.Exposes = findings.Companions, findings.Exposes
	_, policy.Unconfirmed = app.GetAnnotations()[application.UnconfirmedAnnotation]
	_, policy.Killed = app.GetAnnotations()[application.KillAnnotation]
	policy.EndRecorded, policy.FailureRecorded = RecordedEnd(app)
	return policy
}

// RecordedEnd reads what an application's metadata says of its end.
func RecordedEnd(app metav1.Object) (recorded, failed bool) {
	outcome, recorded := app.GetAnnotations()[application.EndAnnotation]
	return recorded, recorded && outcome != string(lifecycle.Succeeded)
}

// ClusterPolicy returns a cluster's policy, with the default settings.
func (k *Kind) ClusterPolicy(c Cluster, findings Findings) cluster.Policy {
	return cluster.Policy{Spec: k.spec(c, findings, c.Suspended()), Settings: plan.DefaultSettings()}
}

func (k *Kind) spec(resource Resource, f Findings, suspend bool) plan.Spec {
	deleting := resource.GetDeletionTimestamp() != nil
	return plan.Spec{
		CreatedAt: resource.GetCreationTimestamp().UTC(), Generation: resource.GetGeneration(), Deleting: deleting,
		Orphaning: deleting && slices.Contains(resource.GetFinalizers(), metav1.FinalizerOrphanDependents),
		Finalizer: slices.Contains(resource.GetFinalizers(), k.Finalizer()), Suspend: suspend,
		Sentinel: IsSentinel(resource, false), Managed: Managed(resource), Copy: IsCopy(resource),
		Digest: f.Digest, Invalid: f.Invalid, Warnings: f.Warnings, Demand: f.Demand, Inherited: f.Inherited, AwaitsDefaults: f.AwaitsDefaults,
	}
}
