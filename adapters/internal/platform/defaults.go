// Package platform holds the kinds that run no pods of their own: SparkDefaults and SparkSchedule. It talks to no cluster.
package platform

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/digest"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	api "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/platform"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/deploy"
)

// DefaultsKind has only its names and its CRD.
var DefaultsKind = &kinds.Kind{GroupVersionKind: api.GroupVersion.WithKind(api.DefaultsKind), CRD: deploy.DefaultsCRD}

const (
	// OperatorsName stands for the operator's own defaults. No object can have it.
	OperatorsName = "(operator)"
	// maxLayers is the most defaults that may select one application.
	maxLayers = 16
)

// Defaults is a SparkDefaults with what [Defaults.Prepare] has worked out.
type Defaults struct {
	api.SparkDefaults

	// selector is nil until then.
	selector labels.Selector
	problems problem.List
	digest   string
	size     int
	secrets  redact.Secrets
}

// DeepCopyObject implements runtime.Object.
func (d *Defaults) DeepCopyObject() runtime.Object {
	next := *d
	next.SparkDefaults = *d.DeepCopy()
	return &next
}

// Prepare must come before any use. It returns what is wrong whatever the application is.
func (d *Defaults) Prepare(secretKeys *regexp.Regexp) problem.List {
	var report problem.Report
	d.selector = labels.Everything()
	if d.Spec.Selector != nil {
		if selector, err := metav1.LabelSelectorAsSelector(d.Spec.Selector); err != nil {
			report.Refuse(problem.At("spec", "selector"), "", err.Error(), "write matchLabels or matchExpressions as for a Deployment")
		} else {
			d.selector = selector
		}
	}
	spec := specjson.Encode(&d.Spec)
	if d.size = len(spec); render.WithinLimits(spec, render.Field{}, d.Spec.SparkConf, &report) {
		d.digest, d.secrets = digest.Of(d.Spec), redact.Find(&d.Spec, secretKeys)
		render.CheckDurations(spec, false, &report)
	}
	for i, key := range d.Spec.PropagateLabels {
		switch at := problem.At("spec", "propagateLabels").Index(i); {
		case len(validation.IsQualifiedName(key)) > 0:
			report.Refuse(at, key, "not the key of a label", "write a key such as team, without its value")
		case strings.HasPrefix(key, "kueue.x-k8s.io/"):
			report.Refuse(at, key, "would make Kueue queue the pods a second time", "remove it")
		}
	}
	d.problems = report.Problems
	return d.problems
}

// OperatorDefaults returns those in the settings, if there are any. Bad ones stop no operator: the jobs wait, and say why.
func OperatorDefaults(settings config.Settings) []*Defaults {
	if settings.SparkDefaults == "" {
		return nil
	}
	var report problem.Report
	d := &Defaults{}
	spec, err := yaml.YAMLToJSON([]byte(settings.SparkDefaults))
	if err != nil {
		report.Refuse(problem.At("spec"), "", "is neither JSON nor YAML", "set it through the chart's value sparkDefaults")
	}
	d.Name = OperatorsName
	d.Spec, _ = specjson.Decode[api.DefaultsSpec](spec, problem.At("spec"), &report)
	// No CRD has checked them.
	if rules := d.Spec.ApplicationTolerations; rules != nil {
		oneOf(rules.ResourceRetainPolicy, []string{"Always", "Never", "OnFailure"}, &report, "resourceRetainPolicy")
		if rules.RestartConfig != nil {
			oneOf(rules.RestartConfig.RestartPolicy, []string{"Always", "Never", "OnFailure", "OnInfrastructureFailure"}, &report, "restartConfig", "restartPolicy")
		}
	}
	d.problems = slices.Concat(d.Prepare(settings.Logging.Redaction), report.Problems, report.Warnings)
	return []*Defaults{d}
}

func oneOf(value string, allowed []string, report *problem.Report, field ...string) {
	if value != "" && !slices.Contains(allowed, value) {
		report.Refuse(problem.At("spec", "applicationTolerations").Child(field...), value, "not a policy", "use "+problem.OneOf(allowed))
	}
}

// Heir is an application that takes defaults.
type Heir interface {
	// Inherit returns a copy that has what it leaves out from the defaults.
	Inherit(*api.DefaultsSpec, *problem.Report) kinds.Application
}

// Inheritance returns what an application gets from the defaults of its namespace, in any order, and from the operator's.
func Inheritance(app kinds.Application, ofNamespace, ofOperator []*Defaults) (inheritance kinds.Inheritance) {
	if _, inherits := app.(Heir); !inherits || len(ofNamespace)+len(ofOperator) == 0 {
		return inheritance
	}
	layers := slices.SortedFunc(slices.Values(ofNamespace), func(a, b *Defaults) int { return strings.Compare(a.Name, b.Name) })
	layers = slices.DeleteFunc(append(layers, ofOperator...), func(d *Defaults) bool {
		return d.selector != nil && !d.selector.Matches(labels.Set(app.GetLabels()))
	})
	if len(layers) == 0 {
		return inheritance
	}
	if len(layers) > maxLayers {
		return kinds.Inheritance{Unusable: fmt.Sprintf("%d SparkDefaults select it, and the limit is %d; join some of them", len(layers), maxLayers)}
	}
	var names, digests []string
	for _, layer := range layers {
		inheritance.Secrets, inheritance.Size = append(inheritance.Secrets, layer.secrets), inheritance.Size+layer.size
		inheritance.Confidential = inheritance.Confidential || !layer.secrets.Empty()
		if layer.selector == nil {
			inheritance.Unusable = "SparkDefaults " + layer.Name + " cannot be decoded; check it with firesteel validate"
		} else if len(layer.problems) > 0 {
			inheritance.Unusable = "SparkDefaults " + layer.Name + " is invalid: " + layer.problems[0].String()
		}
		names, digests = append(names, layer.Name), append(digests, layer.Name, layer.digest)
	}
	var rules api.Rules
	for _, layer := range slices.Backward(layers) {
		rules = apache.MergeRules(layer.Spec.Rules, rules)
	}
	inheritance.Sources, inheritance.Digest = strings.Join(names, ","), digest.Of(digests)
	if inheritance.Deadline = apache.Seconds(rules.ActiveDeadlineSeconds); rules.ApplicationTolerations != nil {
		inheritance.Rules = string(specjson.Encode(rules.ApplicationTolerations))
	}
	inheritance.Merge = func(app kinds.Application) (kinds.Application, error) { return merge(app, layers) }
	inheritance.Bare = func(app kinds.Application) kinds.Application { return bare(app, layers) }
	return inheritance
}

// merge goes from the weakest layer up, so that a deletion in one reaches all below it.
func merge(own kinds.Application, layers []*Defaults) (kinds.Application, error) {
	var report problem.Report
	var all api.DefaultsSpec
	propagated := map[string]string{}
	for _, layer := range slices.Backward(layers) {
		all = apache.Overlay(layer.Spec, all, &report)
		for _, key := range layer.Spec.PropagateLabels {
			if value, has := own.GetLabels()[key]; has {
				propagated[key] = value
			}
		}
	}
	if len(propagated) > 0 {
		role := &v1.RoleSpec{PodTemplateSpec: &runtime.RawExtension{Raw: fmt.Appendf(nil, `{"metadata":{"labels":%s},"spec":{}}`, specjson.Encode(propagated))}}
		all = apache.Overlay(api.DefaultsSpec{DriverSpec: role, ExecutorSpec: role}, all, &report)
	}
	app := own.(Heir).Inherit(&all, &report)
	if err := report.Err(); err != nil {
		return own, err
	}
	return app, nil
}

func bare(own kinds.Application, layers []*Defaults) kinds.Application {
	images := map[string]string{}
	for _, layer := range layers {
		for key := range layer.Spec.SparkConf {
			if strings.HasSuffix(key, ".container.image") {
				images[key] = "spark"
			}
		}
	}
	return own.(Heir).Inherit(&api.DefaultsSpec{SparkConf: images}, &problem.Report{})
}

// Listed implements [kinds.Defaults] on those that were read from files. One without a namespace applies in all.
type Listed struct{ Objects, OfOperator []*Defaults }

// Add replaces an earlier namesake, as applying the files would.
func (l *Listed) Add(next *Defaults) {
	l.Objects = append(slices.DeleteFunc(l.Objects, func(d *Defaults) bool { return d.Namespace == next.Namespace && d.Name == next.Name }), next)
}

// For implements [kinds.Defaults].
func (l *Listed) For(app kinds.Application) kinds.Inheritance {
	elsewhere := func(d *Defaults) bool { return d.Namespace != "" && d.Namespace != app.GetNamespace() }
	return Inheritance(app, slices.DeleteFunc(slices.Clone(l.Objects), elsewhere), l.OfOperator)
}

// Secrets returns the secrets of them all.
func (l *Listed) Secrets() (all []redact.Secrets) {
	for _, d := range slices.Concat(l.Objects, l.OfOperator) {
		all = append(all, d.secrets)
	}
	return all
}
