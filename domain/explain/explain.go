// Package explain says why a resource is where it is. The reason is the rules' own, from a
// preview of the reconcile that the operator would make. app.Explainer gathers the Facts.
package explain

import (
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/ownership"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Facts is what was read about a resource of either kind.
type Facts struct {
	Namespace, Name, UID string
	Status               lifecycle.Status
	// Claim is nil unless the status names a queue, and there is one to ask.
	Claim  *quota.Claim
	Events []Event
	// These say why the pods, the claim or the events could not be read.
	PodsErr, ClaimErr, EventsErr error
	// Redact hides the resource's secrets in a text. Nil hides nothing.
	Redact func(string) string
	Now    time.Time
}

// view is a resource with what the operator would do about it next.
type view struct {
	Facts
	kind lifecycle.Kind
	spec plan.Spec
	// pods are the resource's own, and podsName is what a note calls them.
	pods     []lifecycle.Pod
	podsName string
	next     plan.Plan
	// applying says what makes an edit of an application take effect.
	applying string
	fields   plan.Fields
	// foreignQueue is the queue that it names, if the operator leaves that to another controller.
	foreignQueue            string
	delegated, rerunsOnEdit bool
}

// Application reports on an application, given the pods that carry its name.
func Application(facts Facts, policy application.Policy, pods []lifecycle.Pod) Report {
	policy.Spec, policy.Settings = facts.asOperatorSees(policy.Spec)
	if policy.RerunsOnEdit {
		policy.LeavesQueueing = facts.Status.Queue == ""
		if edit, _ := facts.Status.Condition(lifecycle.ConditionUpToDate); edit.Reason == plan.InvalidSpec && facts.Status.ObservedGeneration == policy.Generation {
			policy.Invalid = edit.Message
		}
	}
	policy.SparingFinalizer = false
	v := view{Facts: facts, kind: lifecycle.Application, spec: policy.Spec, podsName: "its pods", applying: application.Applying(policy, facts.Status)}
	v.fields, v.delegated, v.rerunsOnEdit = policy.Fields, policy.Delegated, policy.RerunsOnEdit
	if policy.LeavesQueueing {
		v.foreignQueue = policy.Demand.Queue
	}
	v.pods, _ = ownership.Application{Name: facts.Name, UID: facts.UID}.Pods(facts.Status, pods)
	v.next = facts.preview(func(results plan.Results, claim quota.Claim) plan.Plan {
		return application.Decide(policy, facts.Status, application.Observed{Results: results, Claim: claim, Pods: pods}, facts.Now)
	})
	return v.report()
}

// Cluster reports on a cluster.
func Cluster(facts Facts, policy cluster.Policy, objects cluster.Objects) Report {
	policy.Spec, policy.Settings = facts.asOperatorSees(policy.Spec)
	// Only the operator knows when it last compared them in full.
	objects.InShape = objects.Master && objects.Worker
	v := view{Facts: facts, kind: lifecycle.Cluster, spec: policy.Spec, pods: objects.Pods, podsName: "its StatefulSets and pods"}
	v.next = facts.preview(func(results plan.Results, claim quota.Claim) plan.Plan {
		return cluster.Decide(policy, facts.Status, cluster.Observed{Results: results, Claim: claim, Objects: objects}, facts.Now)
	})
	return v.report()
}

// asOperatorSees stands in for the operator's settings, which are not known here. What they decide is taken
// from what the operator did: it stores that a spec is invalid, it stores the queue, and its claim holds the demand.
func (f Facts) asOperatorSees(spec plan.Spec) (plan.Spec, plan.Settings) {
	spec.Name, spec.UID, spec.Invalid = f.Name, f.UID, ""
	ready, _ := f.Status.Condition(lifecycle.ConditionReady)
	spec.Inherited, spec.AwaitsDefaults, spec.Draining = f.Status.Inherited, ready.Reason == plan.InvalidDefaults, ready.Reason == plan.NamespaceDraining
	if ready.Reason == plan.InvalidSpec || spec.AwaitsDefaults {
		spec.Invalid = ready.Message
	}
	settings := plan.DefaultSettings()
	if settings.Queueing = f.Claim != nil; settings.Queueing && f.Claim.Exists {
		spec.Demand = f.Claim.Demand
	}
	return spec, settings
}

// preview serves the look-ups from the facts, and returns the first plan that would change anything, or the last.
func (f Facts) preview(decide func(plan.Results, quota.Claim) plan.Plan) plan.Plan {
	var claim quota.Claim
	if f.Claim != nil {
		claim = *f.Claim
	}
	// The placement stays empty: it shapes pods, not decisions, and reading flavors takes cluster-wide permissions.
	failures := plan.Results{plan.LookAtPods: f.PodsErr, plan.ConfirmPods: f.PodsErr, plan.LookAtClaim: f.ClaimErr, plan.ConfirmClaim: f.ClaimErr}
	// Finalizers and companions explain nothing.
	results := plan.Results{
		plan.AddFinalizer: nil, plan.DropPodFinalizers: nil, plan.LiftGates: nil, plan.Expose: nil, plan.Withdraw: nil, plan.ForgetEnd: nil,
	}
	for {
		next := decide(results, claim)
		if len(next.Stage) == 0 || !next.Stage[0].Action.ReadOnly() {
			return next
		}
		results[next.Stage[0].Action] = failures[next.Stage[0].Action]
	}
}

func (v view) report() Report {
	why := v.cause()
	report := Report{
		Kind: v.kind, Namespace: v.Namespace, Name: v.Name,
		State: v.Status.Current().State, Since: v.Status.Current().At.UTC(), Outcome: v.Status.Outcome,
		Reason: why.Reason, Message: strings.TrimSpace(why.Message), Next: why.Next, NextAt: why.NextAt.UTC(), Advice: why.Advice,
	}
	if report.Outcome == "" && v.Status.Ended(v.kind) {
		report.Outcome = v.Status.Verdict() // Other operators store none.
	}
	if why.Reason == plan.Sentinel {
		return report
	}
	report.Attempts, report.Warnings, report.Notes = attemptsOf(v.Status), v.warnings(), v.notes(why)
	if v.Redact != nil {
		report.redact(v.Redact)
	}
	report.dropRepeats()
	return report
}
