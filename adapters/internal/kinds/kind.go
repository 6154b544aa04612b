// Package kinds says what a kind of resource must tell about itself, and derives the rest:
// its objects, its policy, its cache. Package registry lists the kinds.
package kinds

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podfacts"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/ownership"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// Kind is a custom resource that the operator serves.
type Kind struct {
	schema.GroupVersionKind
	// CRD is the CustomResourceDefinition, in YAML. It gives the schema and the names.
	CRD []byte
	// NameLabel is the label by which pods name their resource. No two kinds share one.
	NameLabel string
	// ScheduleLabel is the label by which a run names its schedule. It is empty if the kind has no schedules.
	ScheduleLabel string
	// WorkloadPrefix starts the names of its Workloads, in place of the kind's name. A kind needs one if Kueue can queue it by itself.
	WorkloadPrefix string
	// Unended is a field selector that leaves out the bulk of what has ended, for a kind that may have many of those.
	Unended string
	// New returns an empty resource: an [Application] or a [Cluster].
	New func() Resource
	// Salvage reads a resource that does not fit its type. Without it, such a resource is left alone.
	Salvage func(raw []byte) (Resource, error)
	// Enabled says whether an operator with these settings serves the kind. Nil is always.
	Enabled func(config.Settings) bool
}

// Resource is a stored resource of any kind. No method changes it.
type Resource interface {
	client.Object
	// Summary is asked often, and must be cheap.
	Summary() Summary
	// ReadStatus returns the stored status, repaired if need be.
	ReadStatus() lifecycle.Status
	// EncodeStatus returns the JSON to store in its place.
	EncodeStatus(lifecycle.Status) json.RawMessage
	// EncodeSpec returns the spec's JSON.
	EncodeSpec() json.RawMessage
	// SpecDigest identifies the part of the spec that shapes the pods. It is stored.
	SpecDigest() string
}

// Summary is the little of a status that caches and metrics need.
type Summary struct {
	// State is empty until a status is stored. Since is zero if it is unknown.
	State lifecycle.State
	Since time.Time
	// LaunchedSpec is the digest in the launch marker, if there is one.
	LaunchedSpec string
	Queue        string
	Slots        lifecycle.SlotCounts
	// SecretDefaults is the digest of the attempt's defaults, if they hold a secret.
	SecretDefaults string
	// AboutSpec is the digest of the spec that the status is about, if an edit reruns the resource.
	AboutSpec string
}

// Application is a resource that runs one Spark job, by the rules of package application.
type Application interface {
	Resource
	// Job starts from [Kind.NewJob].
	Job(Options) render.Job
	// Policy holds what the spec asks for. Of its Spec, only Suspend is read.
	Policy(Options) application.Policy
}

// Cluster is a resource that runs until it is deleted, by the rules of package cluster.
type Cluster interface {
	Resource
	Render(Options) (Rendering, error)
	Suspended() bool
}

// Announcer is a resource whose API has its own events for changes of state.
type Announcer interface {
	// Announce returns those for the step from the version before.
	Announce(before Resource) []plan.Event
}

// Trimmer is a resource that can drop, in place, what a cache need not hold.
type Trimmer interface {
	Trim(secretKeys *regexp.Regexp)
}

// ServedWith reports whether an operator with these settings serves the kind.
func (k *Kind) ServedWith(settings config.Settings) bool {
	return k.Enabled == nil || k.Enabled(settings)
}

// Rules names the rules that run this kind.
func (k *Kind) Rules() lifecycle.Kind { return rulesOf(k.New()) }

func rulesOf(resource Resource) lifecycle.Kind {
	if _, is := resource.(Cluster); is {
		return lifecycle.Cluster
	}
	return lifecycle.Application
}

// Ended reports whether a resource will never run again.
func Ended(resource Resource) bool { return resource.Summary().State.Ends(rulesOf(resource)) }

// Plural is the kind's name in the API's paths.
func (k *Kind) Plural() string {
	plural, _ := meta.UnsafeGuessKindToResource(k.GroupVersionKind)
	return plural.Resource
}

// Title tells the kind from its namesakes in logs and metrics.
func (k *Kind) Title() string { return wellknown.Qualified(k.Kind, k.Group) }

// Finalizer keeps a resource until what it started is gone.
func (k *Kind) Finalizer() string { return k.Plural() + "." + k.Group + "/finalizer" }

// ShortName is the name that the CRD gives kubectl, or else the kind in lower case.
func (k *Kind) ShortName() string {
	var crd struct {
		Spec struct{ Names struct{ ShortNames []string } }
	}
	_ = yaml.Unmarshal(k.CRD, &crd) // The registry's tests read every CRD.
	return append(crd.Spec.Names.ShortNames, strings.ToLower(k.Kind))[0]
}

// Identify returns a resource's identity and status, as the ports take them.
func Identify(resource Resource) ports.Resource {
	return ports.Resource{
		Kind: rulesOf(resource), Key: ports.Key(client.ObjectKeyFromObject(resource)), UID: string(resource.GetUID()),
		Version: resource.GetResourceVersion(), Generation: resource.GetGeneration(), Status: resource.ReadStatus(),
	}
}

// Controller is the reference that makes a resource an object's owner.
func (k *Kind) Controller(resource ports.Resource) metav1.OwnerReference {
	return *metav1.NewControllerRef(&metav1.ObjectMeta{Name: resource.Key.Name, UID: types.UID(resource.UID)}, k.GroupVersionKind)
}

// Is reports whether a reference is to a resource of this kind, in any version.
func (k *Kind) Is(owner metav1.OwnerReference) bool {
	return owner.Kind == k.Kind && strings.HasPrefix(owner.APIVersion, k.Group+"/")
}

// Facts describes an object that holds a name which a resource of this kind needs.
func (k *Kind) Facts(object metav1.Object) ownership.Object {
	facts := podfacts.Object(object, k.NameLabel)
	for i, owner := range object.GetOwnerReferences() {
		if k.Is(owner) {
			facts.Owners[i].Kind = string(k.Rules())
		}
	}
	return facts
}
