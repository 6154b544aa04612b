package apache

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache/standalone"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/deploy"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/ports"
)

// Clusters is the kind SparkCluster.
var Clusters = &kinds.Kind{
	GroupVersionKind: v1.GroupVersion.WithKind(v1.ClusterKind),
	CRD:              deploy.ClusterCRD,
	NameLabel:        wellknown.LabelClusterName,
	New:              func() kinds.Resource { return &SparkCluster{} },
	Salvage: func(raw []byte) (_ kinds.Resource, err error) {
		c := &SparkCluster{}
		c.Spec.Unreadable, err = kinds.Salvage(raw, &c.ObjectMeta, &c.Spec, &c.Status)
		return c, err
	},
}

// SparkCluster is the API's type with the methods of a [kinds.Cluster].
type SparkCluster v1.SparkCluster

var _ kinds.Cluster = (*SparkCluster)(nil)

// API returns the same object as the API's type.
func (c *SparkCluster) API() *v1.SparkCluster { return (*v1.SparkCluster)(c) }

// DeepCopyObject implements runtime.Object.
func (c *SparkCluster) DeepCopyObject() runtime.Object { return (*SparkCluster)(c.API().DeepCopy()) }

// Summary implements [kinds.Resource].
func (c *SparkCluster) Summary() kinds.Summary { return Summary(&c.Status.Status) }

// ReadStatus implements [kinds.Resource].
func (c *SparkCluster) ReadStatus() lifecycle.Status {
	status := readStatus(&c.Status.Status, c.CreationTimestamp.UTC())
	status.FirstDefaults = lifecycle.Defaults(c.Status.FirstDefaults)
	if workers := c.Status.Workers; workers != nil {
		status.Workers = lifecycle.Workers{Ready: workers.Ready, Wanted: workers.Wanted}
	}
	return status
}

// EncodeStatus implements [kinds.Resource].
func (c *SparkCluster) EncodeStatus(status lifecycle.Status) json.RawMessage {
	return specjson.Encode(ClusterStatus(status, &c.Status))
}

// EncodeSpec implements [kinds.Resource].
func (c *SparkCluster) EncodeSpec() json.RawMessage { return specjson.Encode(&c.Spec) }

// SpecDigest implements [kinds.Resource].
func (c *SparkCluster) SpecDigest() string { return ClusterDigest(c.API()) }

// Suspended implements [kinds.Cluster].
func (c *SparkCluster) Suspended() bool { return c.Spec.Suspend }

// Render implements [kinds.Cluster].
func (c *SparkCluster) Render(options kinds.Options) (kinds.Rendering, error) {
	own := standalone.Options{OperatorName: options.OperatorName, ClusterDomain: options.ClusterDomain, Unqueued: options.Unqueued}
	r, err := standalone.Cluster(c.API(), nil, own.For(c.ReadStatus()))
	rendering := kinds.Rendering{Templates: r.Templates, Demand: r.Demand, Warnings: r.Warnings, Parts: partsOf(r)}
	if err == nil {
		rendering.Objects = r.Objects()
	}
	return rendering, err
}

func partsOf(r *standalone.Rendering) []ports.Part {
	parts := []ports.Part{ports.StatefulSets, ports.Services}
	if r.MasterPolicy != nil || r.WorkerPolicy != nil {
		parts = append(parts, ports.NetworkPolicy)
	}
	if r.Autoscaler != nil {
		parts = append(parts, ports.Autoscaler)
	}
	if r.DisruptionBudget != nil {
		parts = append(parts, ports.DisruptionBudget)
	}
	return parts
}
