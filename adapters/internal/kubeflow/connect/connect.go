// Package connect serves Kubeflow's SparkConnect, as an application whose driver is a server.
package connect

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/digest"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1alpha1"
	"github.com/firesteel-operator/firesteel/deploy"
	"github.com/firesteel-operator/firesteel/domain/application"
)

// Servers is the kind SparkConnect.
var Servers = &kinds.Kind{
	GroupVersionKind: v1alpha1.GroupVersion.WithKind(v1alpha1.ConnectKind),
	CRD:              deploy.KubeflowConnectCRD,
	NameLabel:        v1alpha1.LabelConnectName,
	New:              func() kinds.Resource { return &SparkConnect{} },
	Enabled:          func(settings config.Settings) bool { return settings.Kubeflow.Enabled },
	Salvage: func(raw []byte) (_ kinds.Resource, err error) {
		c := &SparkConnect{}
		c.Spec.Unreadable, err = kinds.Salvage(raw, &c.ObjectMeta, &c.Spec, &c.Status)
		return c, err
	},
}

// SparkConnect is the API's type with the methods of a [kinds.Application].
type SparkConnect v1alpha1.SparkConnect

var _ kinds.Application = (*SparkConnect)(nil)

// DeepCopyObject implements runtime.Object.
func (c *SparkConnect) DeepCopyObject() runtime.Object {
	return (*SparkConnect)((*v1alpha1.SparkConnect)(c).DeepCopy())
}

// EncodeSpec implements [kinds.Resource].
func (c *SparkConnect) EncodeSpec() json.RawMessage { return specjson.Encode(&c.Spec) }

// SpecDigest implements [kinds.Resource]. A change of it ends the server's sessions, so it must
// survive a new release, and a client that writes the same spec back in other words.
func (c *SparkConnect) SpecDigest() string {
	spec := c.Spec.DeepCopy()
	if spec.Suspend = false; len(specjson.Encode(spec)) > kubeflow.LargestDecoded {
		return digest.Of(spec)
	}
	for _, pod := range []*v1alpha1.PodFields{&spec.Server.PodFields, &spec.Executor.PodFields} {
		kubeflow.DigestTemplate(pod.Template)
		for _, cpu := range []*runtime.RawExtension{pod.CoreRequest, pod.CoreLimit} {
			if quantity, ok := specjson.Quantity(scalar(cpu)); ok {
				cpu.Raw = specjson.Encode(quantity)
			}
		}
	}
	if raw := spec.Server.Service; raw != nil {
		service, _ := specjson.Decode[corev1.Service](raw.Raw, nil, &problem.Report{})
		for i := range service.Spec.Ports {
			kubeflow.DropDefault(&service.Spec.Ports[i].Protocol, corev1.ProtocolTCP)
		}
		raw.Raw = specjson.Encode(digest.OfLive(service.ObjectMeta) + digest.OfLive(service.Spec))
	}
	return digest.Of(spec)
}

// Policy implements [kinds.Application]. A SparkDefaults' deadline and time to live are for jobs, and do not apply.
func (c *SparkConnect) Policy(options kinds.Options) application.Policy {
	policy := application.ServerPolicy()
	policy.Suspend, policy.LeavesQueueing, policy.Timeouts.DriverStart = c.Spec.Suspend, !options.Kubeflow.Queueing, options.Kubeflow.DriverStartTimeout
	return policy
}

func (c *SparkConnect) podName() string { return c.Name + "-server" }
