package render

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Job is one Spark job, whichever API it was written in. Each part names the
// field that it came from, so that a problem points at what the user wrote.
type Job struct {
	// Kind and ObjectMeta are those of the resource, which owns the driver.
	Kind schema.GroupVersionKind
	metav1.ObjectMeta
	// NameLabel is the label by which the job's objects name the resource.
	NameLabel string
	// Spec is the resource's spec as JSON, which the limits are measured on.
	Spec json.RawMessage
	// Unreadable says what had to be dropped from a spec that did not fit its type.
	Unreadable string

	SparkVersion Field
	Entry        submit.Entry
	// Arguments is the field of the entry's arguments.
	Arguments problem.Path
	// EntryFields are the spec's fields that can name what to run, the class first.
	EntryFields []string
	// Conf is spec.sparkConf. It wins over Implied, the settings that other fields stand for.
	Conf    map[string]string
	Implied map[string]Field
	// Origins names the fields of the entries of Conf that are not from sparkConf.
	Origins map[string]problem.Path
	// Files is a comma-separated list to add to spark.files.
	Files Field

	DriverTemplate, ExecutorTemplate Embedded
	ConfigMaps                       []ConfigMap
	Endpoints                        []Endpoint

	// DisruptionBudget keeps drains from evicting the driver.
	DisruptionBudget bool
	// Restarts says that the job may have further attempts.
	Restarts bool
	// NeededExecutors is how many it needs to count as started and healthy.
	NeededExecutors int64
	// ReserveMax says that its quota cannot grow, whatever its annotations say.
	ReserveMax bool
	// Launched says that it has been launched before.
	Launched bool

	// Submission is set for a job that runs as spark-submit would launch it.
	Submission *Submission

	// Check adds the findings of the API's own rules. Optional.
	Check func(*problem.Report)
	// Reword puts a finding in the API's own terms. It is optional, unless there are Origins.
	Reword func(problem.Problem) problem.Problem
}

// Field is a text and its place in the resource.
type Field struct {
	Value string
	At    problem.Path
}

// Embedded is a Kubernetes type within a spec, not yet decoded. JSON is nil if it is absent.
type Embedded struct {
	JSON json.RawMessage
	At   problem.Path
}

// ConfigMap is created ahead of the driver, for the job's pods to mount.
type ConfigMap struct {
	Name                      string
	Labels, Annotations, Data map[string]string
	At                        problem.Path
}

// RouteKind is the kind of the object that sends traffic to an [Endpoint].
type RouteKind string

// The kinds of route.
const (
	Ingress   RouteKind = "Ingress"
	HTTPRoute RouteKind = "HTTPRoute"
	GRPCRoute RouteKind = "GRPCRoute"
)

// Endpoint is a Service in front of the driver, with a route to it.
type Endpoint struct {
	Route                        RouteKind
	ServiceMetadata, ServiceSpec Embedded
	RouteMetadata, RouteSpec     Embedded
	// List is the field that holds the endpoint.
	List problem.Path
}

func (j *Job) template(role string) Embedded {
	if role == quota.Driver {
		return j.DriverTemplate
	}
	return j.ExecutorTemplate
}

func (r *rendering) templateField(role string) problem.Path { return r.job.template(role).At }

func decode[T any](embedded Embedded, report *problem.Report) T {
	value, _ := specjson.Decode[T](embedded.JSON, embedded.At, report)
	return value
}
